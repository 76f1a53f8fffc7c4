description: How much does the luck of training matter? Deep-ELA at twice the 
  width of the bundled deep_ela, at two lengths and with two seeds each. It has 
  the runs and grouped folds of encoder_scaling.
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
  random:
    count: 500
    operators:
    - 4
    - 32
problems_per_partition: 552
samples:
  points: 50d
  repetitions: 10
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
encoders:
  deep_ela_medium:
    kind: deep_ela
    network: &id001
      stride: 2
      d_model: 64
      features: 24
    steps: 9600
    batch: 64
    learning_rate: 0.002
  deep_ela_medium_reseeded:
    kind: deep_ela
    network: *id001
    steps: 9600
    batch: 64
    learning_rate: 0.002
    seed: 1
  deep_ela_brief:
    kind: deep_ela
    network: *id001
    steps: 1920
    batch: 64
    learning_rate: 0.002
  deep_ela_brief_reseeded:
    kind: deep_ela
    network: *id001
    steps: 1920
    batch: 64
    learning_rate: 0.002
    seed: 1
features:
  deep_ela_medium_untrained:
    kind: deep_ela
    model: deep_ela_medium
    untrained: true
  deep_ela_brief:
    kind: deep_ela
    model: deep_ela_brief
  deep_ela_brief_reseeded:
    kind: deep_ela
    model: deep_ela_brief_reseeded
  deep_ela_medium:
    kind: deep_ela
    model: deep_ela_medium
  deep_ela_medium_reseeded:
    kind: deep_ela
    model: deep_ela_medium_reseeded
selection:
  selectors:
    forest_all:
      kind: light_forest
      trees: 250
  splits:
    grouped:
      k: 5
      suites:
      - affine
