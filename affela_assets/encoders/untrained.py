"""The control for a trained encoder: the same architecture, freshly initialised."""

from torch import nn

from affela_assets.encoders.shapes import DeepElaShape, Shape
from affela_assets.encoders.training import contrastive, supervised
from affela_assets.encoders.training.recipes import DeepElaRecipe, TransOptRecipe


def untrained_network(shape: Shape) -> nn.Module:
    """In evaluation mode, and the same at every call."""
    network = (
        contrastive.untrained(DeepElaRecipe(network=shape, points_per_dim=shape.emb_k))
        if isinstance(shape, DeepElaShape)
        else supervised.untrained(TransOptRecipe(), shape)
    )
    return network.eval().requires_grad_(False)
