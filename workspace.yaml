load_from:
  - python_module: affela_assets.definitions
