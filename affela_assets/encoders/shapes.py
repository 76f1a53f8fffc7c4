"""A network's sizes, as its `hparams.yaml` states them. Reading them needs no torch."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from affela_assets.core.errors import InputError

# Attention takes time in the square of the number of points.
MOST_POINTS = 50_000
MOST_PERMUTATIONS = 1000

Size = Annotated[int, Field(ge=1, le=4096)]
Dropout = Annotated[float, Field(ge=0, lt=1)]


class DeepElaShape(BaseModel):
    """The keys are those of the authors' checkpoints. The defaults are the bundled model's."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    architecture: Literal["deep_ela"] = "deep_ela"
    num_df: Annotated[int, Field(ge=2, le=4096)] = 11  # Slots: the coordinates and the objective.
    emb_k: Size = 8  # Points in a token.
    stride: Size = 1
    d_model: Size = 32
    num_layers: Annotated[int, Field(ge=1, le=128)] = 2
    heads: Size = 1
    scaler: Size = 4  # The feed-forward layer's width, over d_model.
    features: Size = 24
    dropout: Dropout = 0.0
    # The authors' code has other variants, but no released model uses one.
    emb_p: Literal[2] = 2
    embedding_version: Literal["v1"] = "v1"
    tf_pre_norm: Literal[True] = True

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.d_model % self.heads:
            raise ValueError(f"d_model ({self.d_model}) must be a multiple of heads ({self.heads})")
        return self

    @property
    def fewest_points(self) -> int:
        return max(self.emb_k, 2)

    def check_dimension(self, dim: int) -> None:
        if not 1 <= dim < self.num_df:
            raise InputError(
                f"this Deep-ELA model has {self.num_df} slots, one of them for the objective, so "
                f"it covers dimensions 1 to {self.num_df - 1}, not {dim}"
            )


class TransOptShape(BaseModel):
    """One network for each of `dims`. The defaults are the sizes of the authors' weights."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    architecture: Literal["transopt"] = "transopt"
    dims: Annotated[tuple[Size, ...], Field(min_length=1)]
    features: Size = 100
    heads: Size = 2
    key_size: Size = 30
    hidden: Size = 256
    head_size: Size = 50
    algorithms: Size = 12
    dropout: Dropout = 0.1

    @property
    def fewest_points(self) -> int:
        return 2

    def check_dimension(self, dim: int) -> None:
        if dim not in self.dims:
            raise InputError(
                f"this TransOpt model has networks for dimensions "
                f"{', '.join(map(str, self.dims))}, not {dim}; the study train_transopt shows how "
                "to train others"
            )


Shape = DeepElaShape | TransOptShape


def size_fault(shape: Shape, points: int) -> str | None:
    """Why the model cannot take a sample of this size, if it cannot."""
    if shape.fewest_points <= points <= MOST_POINTS:
        return None
    return f"the model takes {shape.fewest_points} to {MOST_POINTS:,} points, not {points:,}"
