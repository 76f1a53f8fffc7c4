question: Does selection by features help on unseen families with constraints, residuals, integers or noise?
description: >-
  For each kind of problem, a selector learns from the open applied families which of the usual
  optimisers to take. It is scored on sealed families, most of them from other people's suites.

problems:
  open_constraints:
    kind: applied
    form: real
    families: [chemical_equilibrium, coil_spring, inverse_kinematics, radiotherapy, robot_path,
               stepped_cantilever, welded_beam]
    instances: [1, 2, 3]
    largest_dim: 12
  open_fits:
    kind: applied
    form: real
    families: [bioreactor, camera_pose, exponential_decay, four_bar_linkage, hysteresis,
               impedance_spectrum, lens_design, matrix_completion, neural_network, predator_prey,
               quantum_pulse, radial_velocity, sensor_localization, solar_cell]
    instances: [1, 2]
    largest_dim: 12
  open_mixed: {kind: applied, form: discretized, largest_dim: 10, dimensions_per_family: 1}
  open_noise: {kind: applied, form: noisy, largest_dim: 10, dimensions_per_family: 1}
  # The sealed suites are those of `minimize_beyond_boxes`, whose runs this study reuses.
  applied_constraints: {kind: applied, form: real, part: sealed, families: [reservoir_release, truss_sizing], largest_dim: 12}
  bbob-constrained: {count: 18, smallest_dim: 5, largest_dim: 5}
  cec2006: {largest_dim: 15}
  applied_fits:
    kind: applied
    form: real
    part: sealed
    families: [blind_equalizer, harmonic_elimination, rainfall_runoff, recursive_filter,
               spectral_peaks, spiking_neuron, volatility_smile]
    largest_dim: 12
  more_wild: {largest_dim: 12}
  applied_mixed: {kind: applied, form: discretized, part: sealed, largest_dim: 10, dimensions_per_family: 1}
  bbob-mixint: {largest_dim: 5}
  applied_noise: {kind: applied, form: noisy, part: sealed, largest_dim: 10, dimensions_per_family: 1}
  bbob-noisy: {smallest_dim: 3, largest_dim: 3}

algorithms:
  SLSQP:
    kind: scipy
    method: SLSQP
    only: {suites: &constraints [open_constraints, applied_constraints, bbob-constrained, cec2006]}
  COBYQA: {kind: scipy, method: COBYQA, only: {suites: *constraints}}
  COBYLA: {kind: nlopt, method: COBYLA, only: {suites: *constraints}}
  least_squares: {kind: scipy, method: least_squares, only: {suites: &fits [open_fits, applied_fits, more_wild]}}
  DFO-LS: {kind: dfols, only: {suites: *fits}}
  BOBYQA: {kind: nlopt, method: BOBYQA, only: {suites: *fits}}
  CatCMAwM: {kind: catcma, only: {suites: &mixed [open_mixed, applied_mixed, bbob-mixint]}}
  TPE: {kind: optuna, method: TPE, only: {suites: *mixed}}
  DE: {kind: scipy, method: differential_evolution, workarounds: [categories], only: {suites: *mixed}}
  BADS: {kind: pybads, only: {suites: &noise [open_noise, applied_noise, bbob-noisy]}}
  CMA-ES: {kind: pycma, method: CMA-ES, only: {suites: *noise}}
  CMA-ES×3: {kind: pycma, method: CMA-ES, popsize_factor: 3, only: {suites: *noise}}
runs:
  seeds: 3
  budgets:
    - 20d
    - {budget: 30d, suites: *constraints}
    - {budget: 100d, suites: [open_mixed, applied_mixed, bbob-mixint, open_noise, applied_noise, bbob-noisy]}
measures:
  scaled_log_precision: {digits: 4}

samples: {points: 30d}
features:
  ela:
    groups: [basic, disp, ela_distr, ela_level, ela_meta, ic, nbc, pca]
    scaling: minmax
  constraints: {}
checks: {max_missing: 0.5}  # Half of the features of constraints need a constraint.

selection:
  target: scaled_log_precision
  pool_dimensions: true
  feature_sets:
    ela: {columns: [basic.dim, disp.*, ela_*, ic.*, nbc.*, pca.*]}
    with_constraints:
      sets: [ela, constraints]
      columns: [basic.dim, disp.*, ela_*, ic.*, nbc.*, pca.*, constraints.*]
  selectors:
    forest: {}
  splits:
    constraints: {kind: across_suites, train: open_constraints, test: [applied_constraints, bbob-constrained, cec2006], suites: *constraints, budget: 30d}
    fits: {kind: across_suites, train: open_fits, test: [applied_fits, more_wild], suites: *fits, budget: 20d, feature_sets: [ela]}
    mixed: {kind: across_suites, train: open_mixed, test: [applied_mixed, bbob-mixint], suites: *mixed, budget: 100d, feature_sets: [ela]}
    noise: {kind: across_suites, train: open_noise, test: [applied_noise, bbob-noisy], suites: *noise, budget: 100d, feature_sets: [ela]}

headline:
  - {split: constraints, selector: forest, feature_set: with_constraints}
  - {split: mixed, selector: forest, feature_set: ela}
  - {split: noise, selector: forest, feature_set: ela}
titles:
  ela: classical ELA
  with_constraints: ELA and features of the constraints
  forest: a random forest
  constraints: sealed constrained problems at 30d
  fits: sealed fits at 20d
  mixed: sealed mixed problems at 100d
  noise: sealed noisy problems at 100d
