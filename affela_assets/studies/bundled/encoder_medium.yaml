description: >-
  How much does the luck of training matter? Deep-ELA at twice the width of the bundled deep_ela,
  at two lengths and with two seeds each. It has the runs and grouped folds of encoder_scaling.

extends: learned_vs_classical
without: [problems.ma_bbob, features, comparison, selection]

problems:
  random: {count: 500, operators: [4, 32]}  # The encoders are tested on these; no selector is.

encoders:
  deep_ela_medium: &medium
    kind: deep_ela
    network: {stride: 2, d_model: 64, features: 24}
    steps: 9600
    batch: 64
    learning_rate: 0.002
  deep_ela_medium_reseeded: {<<: *medium, seed: 1}
  deep_ela_brief: {<<: *medium, steps: 1920}
  deep_ela_brief_reseeded: {<<: *medium, steps: 1920, seed: 1}

features:
  deep_ela_medium_untrained: {kind: deep_ela, model: deep_ela_medium, untrained: true}
  deep_ela_brief: {kind: deep_ela, model: deep_ela_brief}
  deep_ela_brief_reseeded: {kind: deep_ela, model: deep_ela_brief_reseeded}
  deep_ela_medium: {kind: deep_ela, model: deep_ela_medium}
  deep_ela_medium_reseeded: {kind: deep_ela, model: deep_ela_medium_reseeded}

selection:
  selectors:
    forest_all: {kind: light_forest, trees: 250}
  splits:
    grouped: {k: 5, suites: [affine]}
