architecture: transopt
dims:
- 3
- 10
features: 100
heads: 2
key_size: 30
hidden: 256
head_size: 50
algorithms: 12
dropout: 0.1
