# A pair is [at 100d evaluations, at 1000d].
lineage:
  source: a short trial training
warm_starts: true
settings:
  sample_size: [3.97, 2.82]
  turn_length: [21.5, 5.32]
  population_turn: [6.24, 1.03]
  first_step: [0.55, 0.697]
  restart_sample: [4.56, 1.89]
  hop_sample: [0.91, 0.873]
  redrawn_share: [0.715, 0.616]
  adjacent_chance: [0.148, 0.363]
  other_base_chance: [0.112, 0.24]
  difference_chance: [0.124, 0.213]
  hop_distance: [0.343, 0.625]
  hop_step: [0.129, 0.314]
  polish_step: [0.00884, 0.00749]
  window: [5.29, 4.04]
  patience: [0.202, 0.0988]
  tolerance: [6.99e-10, 4.92e-10]
  basin_radius: [0.0137, 0.0118]
  bend: [0.936, 0.883]
  growth: [5.28, 5.75]
  evenness: [1.15, 0.614]
  backtrack: [0.237, 0.173]
  simplex_step: [0.105, 0.0926]
  cma_sigma: [0.126, 0.288]
  cma_population: [0.672, 1.11]
  cma_learning: [1.25, 1.02]
  cma_damping: [0.875, 1.39]
  mirrored_share: [1.12, 0.532]
  settling: [0.00279, 0.0675]
  lshade_population: [14.0, 12.1]
  lshade_exponent: [0.335, 0.355]
  lshade_share: [0.696, 0.547]
  lshade_f: [0.221, 0.694]
  lshade_cr: [0.653, 0.827]
  lshade_seeds: [0.221, 0.177]
weights:
  restart: {
    constant: [0.68, 0.27], clock: [-0.22, -0.07], share: [-0.67, -1.1], ending: 0.02,
    dimension: 0.07, underway: 0.99, rugged: -0.49, steep: -0.02,
    kinks: -0.25, noise: -0.65, plateaus: -0.79, agreement: 0.23,
    travel: 0.62, gain: 0.97, promise: 0.84, lag: 0.03,
    futility: -0.33, fresh: -0.11, holder: -0.01}
  redraw_hop: {
    constant: [0.08, 0.34], clock: [0.17, -0.27], share: [-0.62, -1.21], ending: 0.18,
    dimension: 0.07, underway: 0.71, rugged: -0.22, steep: -0.02,
    kinks: -0.39, noise: -0.66, plateaus: -1.06, agreement: -0.46,
    travel: 0.1, gain: 0.74, promise: 0.91, lag: 0.02,
    futility: -0.75, fresh: 0.11, holder: 0.27}
  near_hop: {
    constant: [-0.21, 0.17], clock: [-0.03, 0.14], share: [-0.68, -0.93], ending: 0.1,
    dimension: -0.11, underway: 0.65, rugged: -0.05, steep: 0.21,
    kinks: 0.07, noise: -0.56, plateaus: -0.99, agreement: 0.16,
    travel: 0.26, gain: 0.99, promise: 0.47, lag: 0.12,
    futility: -0.3, fresh: 0.05, holder: -0.01}
  population_descent: {
    constant: [-0.65, -0.44], clock: [-0.06, 0.2], share: [-1.92, -2.23], ending: 0.85,
    dimension: 0.3, underway: 1.07, rugged: -0.05, steep: 0.01,
    kinks: 0.13, noise: -0.38, plateaus: -1.02, agreement: 0.16,
    travel: -0.19, gain: 1.39, promise: 0.95, lag: 0.24,
    futility: -0.67, fresh: 0.93, holder: -0.02}
  bfgs: {
    constant: [-1.03, -1.08], clock: [-0.22, 0.28], share: [-1.87, -1.81], ending: 1.4,
    dimension: -0.29, underway: 0.33, rugged: 0.14, steep: -0.05,
    kinks: -0.27, noise: -0.72, plateaus: -0.88, agreement: -0.09,
    travel: 0.07, gain: 0.77, promise: -0.21, lag: -0.19,
    futility: -2.97, fresh: 0.82, holder: -0.02}
  nelder_mead: {
    constant: [-1.01, -0.97], clock: [-0.27, -0.17], share: [-1.69, -1.37], ending: 0.5,
    dimension: -1.12, underway: -0.03, rugged: -0.05, steep: 0.1,
    kinks: 0.61, noise: 0.56, plateaus: 0.03, agreement: -0.14,
    travel: -0.05, gain: 0.96, promise: -0.05, lag: -0.04,
    futility: -2.11, fresh: 0.53, holder: 0.31}
  cmaes: {
    constant: [-0.45, -0.07], clock: [-0.38, -0.37], share: [-0.12, -0.41], ending: 0.05,
    dimension: -0.04, underway: 0.3, rugged: 0.86, steep: -0.09,
    kinks: 0.23, noise: 0.4, plateaus: -0.32, agreement: -0.02,
    travel: -0.41, gain: 0.97, promise: 0.71, lag: 0.46,
    futility: -0.31, fresh: -0.12, holder: -0.09}
  lshade: {
    constant: [-0.83, -0.2], clock: [0.15, -0.14], share: [-0.31, -0.29], ending: 0.04,
    dimension: -0.02, underway: 0.31, rugged: 0.39, steep: -0.13,
    kinks: -0.13, noise: 0.17, plateaus: 0.18, agreement: -0.18,
    travel: -0.58, gain: 1.12, promise: 0.55, lag: 0.03,
    futility: -0.14, fresh: 0.2, holder: -0.14}
