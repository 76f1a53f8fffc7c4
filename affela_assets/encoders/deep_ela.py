"""Deep-ELA (Seiler, Kerschke and Trautmann): a transformer over nearest-neighbour tokens.

Modules are named so that the state dict has the keys of the authors' checkpoints.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from affela_assets.encoders.attention import attention
from affela_assets.encoders.shapes import DeepElaShape


class Embedding(nn.Module):
    """The affine map from a token's k × 2ν numbers, then GLU.

    Of a point's 2ν numbers only d + 1 are not zero. So the inputs are never laid out in slots:
    `slots` picks the columns of the weight instead, and the coordinates' share of the product is
    computed once for all samples at the design.
    """

    def __init__(self, shape: DeepElaShape) -> None:
        super().__init__()
        self.shape = shape
        self.ff = nn.Sequential(nn.Linear(shape.emb_k * 2 * shape.num_df, 2 * shape.d_model))

    @property
    def weight(self) -> Tensor:
        """`[2w, k, 2, ν]`: for each neighbour, the slots as coordinates, then as objectives."""
        return self.ff[0].get_parameter("weight").unflatten(1, (self.shape.emb_k, 2, -1))

    def forward(self, x: Tensor, y: Tensor, slots: Tensor) -> Tensor:
        """`x[t, d, k]`, `y[m, t, k]` -> `[m, t, w]`; `slots[d + 1]` places x's columns, then y."""
        for_x = self.weight[:, :, 0, slots[:-1]].transpose(1, 2).flatten(1)
        for_y = self.weight[:, :, 1, slots[-1:]].flatten(1)
        shared = F.linear(x.flatten(1), for_x, self.ff[0].get_parameter("bias"))
        return F.glu(F.linear(y, for_y) + shared)


class FeedForward(nn.Module):
    def __init__(self, shape: DeepElaShape) -> None:
        super().__init__()
        hidden = shape.scaler * shape.d_model
        self.net = nn.Sequential(
            nn.Linear(shape.d_model, 2 * hidden, bias=False),
            nn.GLU(),
            nn.Dropout(shape.dropout),
            nn.Linear(hidden, shape.d_model, bias=False),
            nn.Dropout(shape.dropout),
        )

    def forward(self, tokens: Tensor) -> Tensor:
        return self.net(tokens)


class Block(nn.Module):
    """Pre-LayerNorm attention, with one extra all-zero key and value, then a feed-forward layer."""

    def __init__(self, shape: DeepElaShape) -> None:
        super().__init__()
        width = shape.d_model
        self.heads, self.dropout = shape.heads, shape.dropout
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.in_proj_weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(3 * width, width)))
        self.out_proj = nn.Linear(width, width, bias=False)
        self.ff = FeedForward(shape)

    def forward(self, tokens: Tensor) -> Tensor:
        padded = F.pad(self.norm1(tokens), (0, 0, 0, 1))  # With no bias, zeros project to zeros.
        projected = F.linear(padded, self.in_proj_weight).unflatten(2, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        attended = attention(query, key, value, self.dropout if self.training else 0.0)
        tokens = tokens + self.out_proj(attended.transpose(1, 2).flatten(2))[:, :-1]
        return tokens + self.ff(self.norm2(tokens))


class Pooling(nn.Module):
    def __init__(self, shape: DeepElaShape) -> None:
        super().__init__()
        self.layer = nn.Sequential(
            nn.Linear(shape.d_model, 2 * shape.features, bias=False),
            nn.GLU(),
            nn.Dropout(shape.dropout),
        )

    def forward(self, tokens: Tensor) -> Tensor:
        return self.layer(tokens).float().mean(1).tanh()


class DeepEla(nn.Module):
    def __init__(self, shape: DeepElaShape) -> None:
        super().__init__()
        self.shape = shape
        self.emb_layer = Embedding(shape)
        self.dropout = nn.Dropout(shape.dropout)
        self.layers = nn.Sequential(*(Block(shape) for _ in range(shape.num_layers)))
        self.out_norm = nn.LayerNorm(shape.d_model)
        self.feature_extractor = Pooling(shape)

    def forward(self, x: Tensor, y: Tensor, slots: Tensor) -> Tensor:
        """The features `[m, F]` of m samples at one design; the arguments are `Embedding`'s."""
        return self.encode(self.emb_layer(x, y, slots))

    def encode(self, tokens: Tensor) -> Tensor:
        """The features `[m, F]` of embedded tokens `[m, t, w]`."""
        return self.feature_extractor(self.out_norm(self.layers(self.dropout(tokens))))
