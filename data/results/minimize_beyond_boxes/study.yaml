question: Does minimize beat the specialists on constraints, fits, integers, small budgets and noise?
description: >-
  `minimize` against the usual optimisers for each of five kinds of problem, in their own libraries,
  on sealed problems that nothing in it was designed or trained on.

problems:
  applied_constraints: {kind: applied, form: real, part: sealed, families: [reservoir_release, truss_sizing], largest_dim: 12}
  bbob-constrained: {count: 18, smallest_dim: 5, largest_dim: 5}
  cec2006: {largest_dim: 15}
  cutest_constrained: {count: 24, largest_dim: 6}
  applied_fits:
    kind: applied
    form: real
    part: sealed
    families: [blind_equalizer, harmonic_elimination, rainfall_runoff, recursive_filter,
               spectral_peaks, spiking_neuron, volatility_smile]
    largest_dim: 12
  more_wild: {largest_dim: 12}
  applied_integers: {kind: applied, form: real, part: sealed, families: [fixed_point_filter, gear_train], largest_dim: 6}
  applied_mixed: {kind: applied, form: discretized, part: sealed, largest_dim: 10, dimensions_per_family: 1}
  bbob-mixint: {largest_dim: 5}
  applied: {part: sealed, largest_dim: 10, dimensions_per_family: 1}
  cec2022: {largest_dim: 10}
  applied_simulation: {kind: applied, form: real, part: sealed, families: [appointments], largest_dim: 4}
  applied_noise: {kind: applied, form: noisy, part: sealed, largest_dim: 10, dimensions_per_family: 1}
  bbob-noisy: {smallest_dim: 3, largest_dim: 3}

against_peers:
  algorithm: minimize
  groups:
    constraints:
      suites: &constraints [applied_constraints, bbob-constrained, cec2006, cutest_constrained]
      budgets: [30d, 300d]
      measure: four_digits
    fits: {suites: &fits [applied_fits, more_wild], budgets: [20d, 100d], measure: six_digits}
    mixed: {suites: &mixed [applied_integers, applied_mixed, bbob-mixint], budgets: [20d, 100d]}
    small budgets: {suites: &small [applied, cec2022], budgets: [10d, 20d]}
    noise: {suites: &noise [applied_simulation, applied_noise, bbob-noisy], budgets: [100d, 1000d]}
measures:
  three_digits: {kind: scaled_log_precision, digits: 3}
  four_digits: {kind: scaled_log_precision, digits: 4}
  six_digits: {kind: scaled_log_precision, digits: 6}
portfolio: false

runs:
  seeds: 3
  budgets:
    - 20d
    - {budget: 10d, suites: *small}
    - {budget: 30d, suites: *constraints}
    - budget: 100d
      suites: [applied_fits, more_wild, applied_integers, applied_mixed, bbob-mixint,
               applied_simulation, applied_noise, bbob-noisy]
    # CUTEst takes milliseconds an evaluation.
    - {budget: 300d, suites: [applied_constraints, bbob-constrained, cec2006]}
    - {budget: 1000d, suites: *noise}

# A peer that takes milliseconds an evaluation runs `up_to` the smaller budget.
algorithms:
  minimize: {}
  SLSQP: {kind: scipy, method: SLSQP, only: {suites: *constraints}}
  COBYQA:
    kind: scipy
    method: COBYQA
    only:
      suites: [applied_constraints, bbob-constrained, cec2006, cutest_constrained, applied, cec2022]
      up_to: 30d
  COBYLA: {kind: nlopt, method: COBYLA, only: {suites: *constraints}}
  least_squares: {kind: scipy, method: least_squares, only: {suites: *fits}}
  DFO-LS: {kind: dfols, only: {suites: *fits}}
  BOBYQA: {kind: nlopt, method: BOBYQA, only: {suites: *small}}
  CatCMAwM: {kind: catcma, only: {suites: *mixed}}
  NOMAD: {kind: nomad, workarounds: [categories], only: {suites: *mixed}}
  GP: {kind: optuna, method: GP, deterministic_objective: true, only: {suites: *mixed, up_to: 20d}}
  TPE:
    kind: optuna
    method: TPE
    only: {suites: [applied_integers, applied_mixed, bbob-mixint, applied, cec2022]}
  DE:
    kind: scipy
    method: differential_evolution
    workarounds: [categories]
    only:
      suites: [applied_integers, applied_mixed, bbob-mixint, applied_constraints, bbob-constrained,
               cec2006]
  BADS:
    kind: pybads
    only:
      suites: [applied, cec2022, applied_simulation, applied_noise, bbob-noisy]
      up_to: 100d
  CMA-ES: {kind: pycma, method: CMA-ES, only: {suites: *noise}}
  CMA-ES×3: {kind: pycma, method: CMA-ES, popsize_factor: 3, only: {suites: *noise}}
