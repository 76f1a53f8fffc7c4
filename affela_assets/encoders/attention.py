"""Scaled dot-product attention, by the quickest route on each device."""

import torch
from torch import Tensor
from torch.nn import functional as F

CACHED_WEIGHTS = 2**20  # Attention weights in one product: what a CPU's cache holds.


def attention(query: Tensor, key: Tensor, value: Tensor, dropout: float = 0.0) -> Tensor:
    """All are `[m, heads, tokens, width]`.

    On a CPU, torch's fused backward pass is several times slower in bfloat16 than plain products.
    """
    if not (query.is_cpu and query.requires_grad and query.dtype == torch.bfloat16):
        return F.scaled_dot_product_attention(query, key, value, dropout_p=dropout)
    _, heads, tokens, width = query.shape
    together = max(CACHED_WEIGHTS // (heads * tokens**2), 1)
    parts = zip(*(whole.split(together) for whole in (query, key, value)), strict=True)
    return torch.cat(
        [F.dropout((q * width**-0.5 @ k.mT).softmax(-1), dropout) @ v for q, k, v in parts]
    )
