"""Where a network runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from affela_assets.core.errors import InputError, unknown

Device = Literal["auto", "cpu", "cuda"]


def resolve(device: Device) -> str:
    """`auto` is CUDA where torch finds it, else the CPU."""
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device not in ("cpu", "cuda"):
        raise unknown("device", device, ("auto", "cpu", "cuda"))
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device is cuda, but torch finds no CUDA device; use auto or cpu")
    return device


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums are split by thread count, so results are only repeatable with a fixed one."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
