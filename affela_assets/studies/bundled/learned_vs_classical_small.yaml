description: >-
  Seiler et al. (2024) in small: learned features against classical ELA on combinations of twelve
  BBOB functions. The split "paper" is their protocol; the others are stricter.

dimensions: [3, 10]
problems:
  affine:
    functions: [1, 3, 6, 8, 10, 12, 14, 15, 17, 20, 21, 23]
    instances: [1, 2]
    alphas: [0.25, 0.5, 0.75]
  ma_bbob: {}  # Only ever tested on, under the split `other_suite`.
problems_per_partition: 792
samples: {points: 50d, repetitions: 2}

features:
  ela:
    dialect: flacco
    groups: [basic, disp, ela_distr, ela_level, ela_meta, ic, nbc, pca]
    bounds: sample
    blocks: 1
  transopt: {}
  deep_ela_v10: {kind: deep_ela}
  deep_ela_v11: {kind: deep_ela, permutations: 10}

algorithms:
  ga: {population: 10d}
  de: {population: 10d}
  pso: {population: 10d}
  es: {population: 10d, offspring: 200}
runs:
  generations: 50
  # By generation 8 at d=3, and 25 at d=10, es has spent what the others do in 50.
  checkpoints: [8, 10, 25, 30]
  seeds: [100, 200, 300, 400, 500]

comparison:
  suites: [affine]
  prediction: {folds: 5}

selection:
  feature_sets:
    ela: {}
    transopt: {}
    deep_ela_v10: {}
    deep_ela_v11: {}
    learned_v10: {sets: [transopt, deep_ela_v10]}
    learned_v11: {sets: [transopt, deep_ela_v11]}
    hybrid_v10: {sets: [ela, transopt, deep_ela_v10]}
    hybrid_v11: {sets: [ela, transopt, deep_ela_v11]}
  selectors:
    knn:
      k: 15
      forward_selection: {max_features: 6}
      only: {splits: [paper]}
    forest:
      trees: 50
      forward_selection: {max_features: 6}
      only: {splits: [paper]}
    forest_nested:
      kind: forest
      trees: 50
      forward_selection: {nested: true, max_features: 4, inner_folds: 3}
      only: {splits: [grouped], feature_sets: &main [ela, transopt, deep_ela_v11, hybrid_v11]}
    forest_all:
      kind: forest
      trees: 50
      only: {feature_sets: *main}
  splits:
    paper: {kind: random, k: 10, suites: [affine]}
    grouped: {k: 3, suites: [affine]}
    equal_budget: {kind: grouped, k: 3, evaluations: 500d, suites: [affine]}
    leave_instance_out: {suites: [affine]}
    leave_function_out: {suites: [affine]}
    other_suite: {kind: across_suites, train: affine, test: ma_bbob}
  ranking: {resamples: 100000, alpha: 0.1}
