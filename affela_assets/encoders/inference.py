"""Embeds many samples at one design, in bounded memory.

Every pass has the same shape, the last one padded, and uses one thread, so a sample's embedding
does not depend on what is computed with it.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from affela_assets.core.records import Floats, Ints, SampleBatch
from affela_assets.core.seeds import derive_seed
from affela_assets.encoders.deep_ela import DeepEla
from affela_assets.encoders.devices import one_thread
from affela_assets.encoders.shapes import Shape
from affela_assets.encoders.tokens import Neighbourhoods, in_cube, scaled_rows

# Samples × tokens × width in one pass: small enough for the activations to stay in the cache.
_ACTIVATIONS = 65_536
_BFLOAT16_ACTIVATIONS = 262_144
_MOST_SAMPLES = 16
# A GPU instead needs passes that are large enough to keep it busy.
_GPU_ACTIVATIONS = 2**23
_GPU_MOST_SAMPLES = 128

Pass = Callable[[Floats], Tensor]


def embed_all(
    network: nn.Module,
    shape: Shape,
    batch: SampleBatch,
    permutations: int = 0,
    bfloat16: bool = False,
) -> Floats:
    """Embeddings `[m, features]` of a finite batch, whose dimension the model covers."""
    X, Y, device = batch.X, batch.Y, next(network.parameters()).device
    if isinstance(network, DeepEla):
        embed, size = _deep_ela(network, in_cube(X, batch.lower, batch.upper), permutations, device)
    else:
        embed, size = _transopt(network, X, shape, device)
    room, most = _BFLOAT16_ACTIVATIONS if bfloat16 else _ACTIVATIONS, _MOST_SAMPLES
    if device.type == "cuda":
        room, most = _GPU_ACTIVATIONS, _GPU_MOST_SAMPLES
    chunk = min(max(room // size, 1), most)
    embeddings = np.empty((len(Y), shape.features))
    precision = torch.autocast(device.type, torch.bfloat16, enabled=bfloat16)
    with one_thread(), torch.inference_mode(), precision:
        for start in range(0, len(Y), chunk):
            part = Y[start : start + chunk]
            padded = np.zeros((chunk, len(X)))
            padded[: len(part)] = part
            embeddings[start : start + chunk] = embed(padded)[: len(part)].cpu().numpy()
    return embeddings


def slot_orders(slots: int, permutations: int) -> list[Ints]:
    """For each pass, the slot that each column goes to. Every sample gets the same passes."""
    if permutations == 0:
        return [np.arange(slots)]
    rng = np.random.default_rng(derive_seed("deep_ela slots"))
    return [np.argsort(rng.random(slots)) for _ in range(permutations)]


def _deep_ela(
    network: DeepEla, X: Floats, permutations: int, device: torch.device
) -> tuple[Pass, int]:
    shape = network.shape
    design = Neighbourhoods(X, shape.emb_k, shape.stride)
    orders = [
        torch.as_tensor(order[: X.shape[1] + 1], device=device)
        for order in slot_orders(shape.num_df, permutations)
    ]

    def embed(Y: Floats) -> Tensor:
        x, y = (torch.as_tensor(part, device=device) for part in design.tokens(Y))
        total = network(x, y, orders[0]).double()
        for slots in orders[1:]:
            total += network(x, y, slots)
        return total / len(orders)

    return embed, len(design.rows) * shape.d_model


def _transopt(
    network: nn.Module, X: Floats, shape: Shape, device: torch.device
) -> tuple[Pass, int]:
    def embed(Y: Floats) -> Tensor:
        return network(torch.as_tensor(scaled_rows(X, Y), device=device)).float()

    return embed, len(X) * shape.features
