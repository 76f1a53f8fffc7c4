description: What did training earn? Deep-ELA and TransOpt against untrained 
  copies, on the 8,280 problems of learned_vs_classical, with pairs of functions
  held out.
dimensions:
- 3
- 10
problems:
  affine:
    instances:
    - 1
    - 2
    - 3
    - 4
    - 5
    alphas:
    - 0.25
    - 0.5
    - 0.75
problems_per_partition: 552
samples:
  points: 50d
  repetitions: 10
features:
  transopt: {}
  deep_ela_v10:
    kind: deep_ela
  transopt_untrained:
    kind: transopt
    untrained: true
  deep_ela_v10_untrained:
    kind: deep_ela
    untrained: true
algorithms:
  ga:
    population: 10d
  de:
    population: 10d
  pso:
    population: 10d
  es:
    population: 10d
    offspring: 200
runs:
  generations: 50
  checkpoints:
  - 8
  - 10
  - 25
  - 30
  seeds:
  - 100
  - 200
  - 300
  - 400
  - 500
  - 600
  - 700
  - 800
  - 900
  - 1000
selection:
  selectors:
    forest_all:
      kind: light_forest
      trees: 250
  splits:
    grouped:
      k: 5
