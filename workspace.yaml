load_from:
  - python_module:
      module_name: affela_assets.definitions
      location_name: affela
