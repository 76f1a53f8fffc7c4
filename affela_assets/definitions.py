"""The code location that `workspace.yaml` and `affela ui` load."""

from affela_assets.defs.repository import all_definitions
from affela_assets.warehouse.folder import DataFolder

defs = all_definitions(DataFolder.default())
