"""Users' names, made safe for the places that cannot hold arbitrary text."""

import re
from hashlib import sha256


def slug(name: str) -> str:
    """A name fit for a path or an asset key. Different names get different slugs."""
    if re.fullmatch(r"[a-z0-9_]{1,60}", name):
        return name
    plain = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40]
    return f"{plain or 'x'}_{sha256(name.encode()).hexdigest()[:6]}"


def identifier(*parts: str) -> str:
    """A quoted SQL name, such as `"schema"."table"`."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: str) -> str:
    """A SQL string, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"
