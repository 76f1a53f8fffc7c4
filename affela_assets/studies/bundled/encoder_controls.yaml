description: >-
  What did training earn? Deep-ELA and TransOpt against untrained copies, on the 8,280
  problems of learned_vs_classical, with pairs of functions held out.

extends: learned_vs_classical
without:
  - problems.ma_bbob
  - features.ela
  - features.deep_ela_v11
  - comparison
  - selection

features:
  transopt_untrained: {kind: transopt, untrained: true}
  deep_ela_v10_untrained: {kind: deep_ela, untrained: true}

selection:
  selectors:
    forest_all: {kind: light_forest, trees: 250}
  splits:
    grouped: {k: 5}
