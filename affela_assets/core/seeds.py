"""Seeds derived from what is computed, so that order and worker count never change a result."""

from hashlib import blake2b


def derive_seed(*parts: object) -> int:
    """A seed in [1, 2**31) that depends only on the text of `parts`.

    Never 0, which pycma reads as "use the clock"; small enough for NumPy, scikit-learn and torch.
    """
    digest = blake2b("\x1f".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") % (2**31 - 1) + 1
