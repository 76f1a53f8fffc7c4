description: >-
  The problems behind `affela recommend`: BBOB functions and their combinations, with features that
  do not depend on the units of x or y.
dimensions: [2, 3, 5, 10]
problems:
  bbob: {instances: [1, 2, 3, 4, 5]}
  affine: {instances: [1], alphas: [0.3]}
problems_per_partition: 600
samples: {points: 50d}
features:
  scaled:
    kind: ela
    dialect: pflacco
    groups: [disp, ela_distr, ela_level, ela_meta, ic, nbc, pca]
    scaling: minmax
  ranked:
    kind: ela
    dialect: pflacco
    groups: [ela_meta, ic]
    scaling: rank
algorithms:
  ga: {population: 20}
  de: {population: 20}
  pso: {population: 20}
  es: {population: 20}
  cmaes: {population: 20}
runs: {evaluations: 1000d, seeds: 5}
checks: {agreement: false}
selection:
  feature_sets:
    both: {sets: [scaled, ranked]}
  selectors: [forest, guarded]
  splits:
    grouped: {k: 5}
    leave_function_out: {}
