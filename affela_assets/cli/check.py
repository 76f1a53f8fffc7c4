"""`affela check`."""

from affela_assets.cli.output import print_table
from affela_assets.core import registry
from affela_assets.core.errors import AffelaError, InputError
from affela_assets.core.places import at
from affela_assets.core.yaml_text import load_yaml
from affela_assets.studies import contracts


def check(path: str, options: str, dim: int) -> None:
    with at("--options"):
        given = load_yaml(options)
    if not isinstance(given, dict) or ":" not in path:
        raise InputError("expected something like: affela check module:Name --options '{size: 10}'")
    with at(path):
        role = contracts.role_of(registry.load(path))
        kept = contracts.check(role, path, given, dim)
    rows = (["ok" if holds else "FAILED", promise] for promise, holds in kept.items())
    print_table(["", f"{path}, as a {role.replace('_', ' ')}"], rows)
    if not all(kept.values()):
        raise AffelaError(f"{path} breaks its contract")
