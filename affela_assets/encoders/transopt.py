"""TransOpt (Cenikj, Petelin and Eftimov): one transformer block over a sample's rows."""

from torch import Tensor, nn

from affela_assets.encoders.attention import attention
from affela_assets.encoders.shapes import TransOptShape


class Network(nn.Module):
    def __init__(self, shape: TransOptShape, dim: int) -> None:
        super().__init__()
        width, inner = shape.features, shape.heads * shape.key_size
        self.heads = shape.heads
        self.inputs = nn.Linear(dim + 1, width)
        self.in_proj = nn.Linear(width, 3 * inner, bias=False)
        self.out_proj = nn.Linear(inner, width, bias=False)
        self.norm1, self.norm2 = nn.BatchNorm1d(width), nn.BatchNorm1d(width)
        self.dropout = nn.Dropout(shape.dropout)
        self.ff = nn.Sequential(
            nn.Linear(width, shape.hidden), nn.GELU(), nn.Linear(shape.hidden, width)
        )
        self.head = nn.Sequential(
            nn.Linear(width, shape.head_size),
            nn.ReLU(),
            nn.Dropout(shape.dropout),
            nn.Linear(shape.head_size, shape.algorithms),
            nn.Sigmoid(),
        )

    def forward(self, rows: Tensor) -> Tensor:
        m, n, _ = rows.shape
        tokens = self.inputs(rows.flatten(0, 1))  # [m·n, w]: batch norm is over all the tokens.
        projected = self.in_proj(tokens).view(m, n, 3, self.heads, -1)
        query, key, value = (part.transpose(1, 2) for part in projected.unbind(2))
        attended = attention(query, key, value).transpose(1, 2)
        tokens = self.norm1(tokens + self.dropout(self.out_proj(attended.reshape(m * n, -1))))
        tokens = self.norm2(tokens + self.dropout(self.ff(tokens)))
        return tokens.view(m, n, -1).mean(1)


class TransOpt(nn.ModuleDict):
    """A network per dimension. Their keys in the weights file begin `d3.`, `d10.` and so on."""

    def __init__(self, shape: TransOptShape) -> None:
        super().__init__({f"d{dim}": Network(shape, dim) for dim in shape.dims})

    def forward(self, rows: Tensor) -> Tensor:
        """The embeddings `[m, features]` of `rows[m, n, d + 1]`."""
        return self[f"d{rows.shape[2] - 1}"](rows)

    def scores(self, embeddings: Tensor, dim: int) -> Tensor:
        """Each algorithm's predicted normalised score, `[m, algorithms]`."""
        return self.get_submodule(f"d{dim}.head")(embeddings)
