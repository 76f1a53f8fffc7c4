"""Digests of settings."""

import json
from hashlib import sha256

from pydantic_core import to_jsonable_python


def canonical(settings: object) -> str:
    """JSON with sorted keys, so that equal settings read the same."""
    return json.dumps(settings, sort_keys=True, separators=(",", ":"), default=to_jsonable_python)


def digest(settings: object) -> str:
    return sha256(canonical(settings).encode()).hexdigest()[:20]
