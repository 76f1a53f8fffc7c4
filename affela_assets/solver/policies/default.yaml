lineage: {source: set by hand}
settings:
  sample_size: 2
  turn_length: 10
  population_turn: 2
  first_step: 0.3
  restart_sample: 1.5
  hop_sample: 0.5
  redrawn_share: 0.3
  hop_distance: 0.25
  hop_step: 0.1
  patience: 0.1
  bend: 0.7
  growth: 3
  simplex_step: 0.1
  local_sigma: 0.03
  local_population: 1
  ridge: 0.01
  global_sigma: 0.2
  global_population: 1
  lshade_population: 6
  lshade_exponent: 0.6
  lshade_share: 0.6
  lshade_seeds: 0.3
  warm_hops: 0
  warm_starts: 1
  probes: 1
weights:
  restart: {constant: 0.3, share: -1, underway: 1, futility: -0.5, promise: 1, gain: 1, kinks: -0.3, noise: -1, plateaus: -1}
  redraw_hop: {constant: 0.2, share: -1, underway: 1, futility: -0.5, promise: 1, gain: 1, kinks: -0.3, noise: -1, plateaus: -1}
  near_hop: {constant: 0.1, share: -1, underway: 1, futility: -0.5, promise: 1, gain: 1, kinks: -0.3, noise: -1, plateaus: -1}
  bfgs: {constant: -1, fresh: 1.5, clock: 0.3, underway: 1, futility: -3, gain: 1, kinks: -0.3, noise: -1, plateaus: -1}
  kink_bfgs: {constant: -1, fresh: 1.5, clock: 0.3, underway: 1, futility: -3, gain: 1, kinks: 0.3, noise: -1, plateaus: -1}
  nelder_mead: {constant: -0.8, fresh: 0.5, clock: 0.3, dimension: -0.5, futility: -2, gain: 1, kinks: 0.5, noise: 0.3, share: -1}
  local_cmaes: {constant: -0.6, fresh: 0.3, clock: 0.3, futility: -1.5, gain: 1, kinks: 0.5, noise: 0.5, share: -1}
  global_cmaes: {constant: -0.3, budget: 0.4, share: -0.7, underway: 0.3, futility: -0.5, promise: 0.7, gain: 1, kinks: 0.2, noise: 0.4, agreement: -1}
  lshade: {constant: -0.3, budget: 0.5, share: -0.5, underway: 0.3, futility: -0.3, promise: 0.7, gain: 1, kinks: 0.2, noise: 0.4, agreement: -1}
  mutation: {constant: -0.5, share: -1.5, futility: -1, gain: 0.7, plateaus: 1}
