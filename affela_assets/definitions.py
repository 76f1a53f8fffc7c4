"""The code location that `workspace.yaml` and `affela ui` load."""

import gc

# Loading makes millions of lasting objects, and collections would keep going over them.
gc.disable()
try:
    from affela_assets.defs.instance import served_instance
    from affela_assets.defs.repository import all_definitions
    from affela_assets.warehouse.folder import DataFolder

    with served_instance(DataFolder.default()) as _instance:
        defs = all_definitions(DataFolder.default(), _instance)
finally:
    gc.enable()
