# A pair is [at 100d evaluations, at 1000d].
lineage:
  study: train_minimize
  start: start (0fb9173241593ea3)
  problems:
    applied: 357
    bbob: 96
    ma_bbob: 64
  runs: 400000
  steps: 1000
  pairs: 200
  rate: 0.12
  seed: 0
warm_starts: true
settings:
  sample_size: [4.34, 3.63]
  turn_length: [28.8, 13.2]
  population_turn: [0.605, 1.53]
  first_step: [0.367, 0.283]
  restart_sample: [2.66, 1.94]
  hop_sample: [0.378, 0.648]
  redrawn_share: [0.433, 0.211]
  adjacent_chance: [0.118, 0.188]
  other_base_chance: [0.14, 0.208]
  difference_chance: [0.46, 0.201]
  hop_distance: [0.451, 0.423]
  hop_step: [0.0432, 0.0881]
  polish_step: [0.0228, 0.0107]
  window: [5.64, 4.89]
  patience: [0.0535, 0.0601]
  tolerance: [9.6e-10, 1.7e-10]
  basin_radius: [0.00555, 0.00512]
  bend: [0.805, 0.866]
  growth: [3.09, 2.77]
  evenness: [0.972, 0.648]
  backtrack: [0.217, 0.211]
  simplex_step: [0.0925, 0.0897]
  cma_sigma: [0.219, 0.202]
  cma_population: [0.617, 0.903]
  cma_learning: [1.08, 1.19]
  cma_damping: [0.87, 2.82]
  mirrored_share: [1.42, 0.942]
  settling: [0.01, 0.0276]
  lshade_population: [18.8, 9.1]
  lshade_exponent: [0.617, 0.759]
  lshade_share: [0.229, 0.604]
  lshade_f: [0.399, 0.745]
  lshade_cr: [0.918, 0.779]
  lshade_seeds: [0.0742, 0.0922]
weights:
  restart: {
    constant: [0.46, 0.59], clock: [0.0, -0.08], share: [-0.73, -0.81], ending: 0.22,
    underway: 0.57, rugged: -0.71, steep: -0.31, kinks: -0.56,
    noise: -0.22, plateaus: -1.18, agreement: -0.27, travel: 0.25,
    gain: 1.48, promise: 1.0, lag: 0.19, futility: -0.45,
    fresh: 0.12, holder: 0.34}
  redraw_hop: {
    constant: [-0.34, 0.18], share: -1.16, ending: 0.51, dimension: 0.25,
    underway: 0.53, rugged: -0.45, steep: 0.1, kinks: -0.6,
    noise: -0.58, plateaus: -0.9, agreement: -0.15, travel: 0.19,
    gain: 1.13, promise: 0.85, lag: 0.28, futility: -0.8,
    fresh: -0.4, holder: 0.22}
  near_hop: {
    constant: [-0.23, -0.06], clock: [-0.23, -0.14], share: [-0.65, -0.59], ending: -0.09,
    dimension: -0.14, underway: 0.87, rugged: -0.19, kinks: -0.35,
    noise: -0.52, plateaus: -0.82, travel: 0.2, gain: 1.22,
    promise: 1.37, futility: -0.8, fresh: -0.36, holder: -0.22}
  population_descent: {
    constant: [0.81, 0.39], clock: [0.33, 0.42], share: [-1.99, -1.98], ending: 0.73,
    dimension: 0.36, underway: 0.83, rugged: -0.1, steep: -0.15,
    kinks: -0.15, noise: -0.26, plateaus: -0.8, agreement: 0.17,
    gain: 0.97, promise: 0.87, lag: 0.25, futility: -0.2,
    fresh: 1.05}
  bfgs: {
    constant: [-1.08, -0.63], clock: [0.44, 0.28], share: [-2.12, -2.32], ending: 1.51,
    dimension: -0.2, underway: 0.81, kinks: -0.27, noise: -0.18,
    plateaus: -0.91, gain: 1.12, promise: 0.2, lag: 0.27,
    futility: -3.05, fresh: 0.76}
  nelder_mead: {
    constant: [-1.1, -0.87], clock: [0.1, 0.04], share: [-0.75, -0.68], ending: 0.87,
    dimension: -0.32, rugged: 0.08, steep: 0.18, kinks: 0.58,
    noise: 0.09, plateaus: 0.49, agreement: 0.22, travel: -0.26,
    gain: 1.21, promise: 0.11, lag: 0.12, futility: -2.17,
    fresh: 0.44}
  cmaes: {
    constant: [-0.07, -0.15], clock: [0.05, -0.26], share: [-0.04, -0.32], dimension: 0.17,
    underway: 0.68, rugged: 1.07, steep: -0.15, kinks: -0.35,
    noise: 0.3, plateaus: -0.16, agreement: -0.18, travel: -0.48,
    gain: 0.84, promise: 0.58, futility: -1.04, fresh: 0.1,
    holder: 0.34}
  lshade: {
    constant: [-0.54, 0.16], share: [-0.84, -0.65], ending: -0.23, underway: 0.63,
    rugged: 0.28, steep: 0.13, kinks: 0.29, plateaus: 0.19,
    agreement: -0.13, travel: -0.43, gain: 0.71, promise: 0.58,
    futility: -0.63, holder: -0.24}
