"""Any suite's problems, shifted, rotated or rescaled."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from affela_assets.core.errors import InputError
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats, ProblemSpec
from affela_assets.core.seeds import derive_seed
from affela_assets.problems.kinds import beyond_a_box

Factor = Annotated[float, Field(ge=1e-12, le=1e12)]


@dataclass(frozen=True)
class Transformation:
    """`shift_x` and `rotate` move the landscape within its box, and keep a known optimum inside.

    The shift is that share of the box's width, up or down in each coordinate. The rotation is
    about the optimum or else the centre, with the box taken as a cube. A point that they take out
    of the original's box is mirrored back in, or evaluated there: `outside` says which. `scale_x`
    changes the variables' unit, and so the box. Values become `scale_y` f + `shift_y`.
    """

    shift_x: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    rotate: bool = False
    scale_x: Factor = 1.0
    shift_y: Annotated[float, Field(ge=-1e12, le=1e12)] = 0.0
    scale_y: Factor = 1.0
    outside: Literal["mirror", "evaluate"] | None = None

    version: ClassVar[int] = 1

    def __post_init__(self) -> None:
        if not self.moves and (self.scale_x, self.shift_y, self.scale_y) == (1, 0, 1):
            raise InputError("changes nothing; give shift_x, rotate, scale_x, shift_y or scale_y")

    @property
    def moves(self) -> bool:
        return self.rotate or self.shift_x > 0

    def of_values(self, y: Any) -> Any:
        return self.scale_y * y + self.shift_y


def _rotation(size: int, rng: np.random.Generator) -> Floats:
    """Uniform over the rotations (Mezzadri, 2007)."""
    q, r = np.linalg.qr(rng.standard_normal((size, size)))
    q = q * np.sign(np.diag(r))
    q[:, :1] *= np.sign(np.linalg.det(q))
    return q


class TransformedProblem:
    """It has its original's `name`, so that optimisers draw the same random numbers on both.

    `everywhere` says that the original is defined outside its box too, and no lower there.
    """

    def __init__(
        self, original: Problem, name: str, rules: Transformation, everywhere: bool, seed: int
    ) -> None:
        from affela_assets.problems.compiled import CompiledProblem

        if kinds := beyond_a_box(original):
            raise InputError(f"only a box can be transformed, and {name} has {kinds}")
        self._original, self._rules, self.dim = original, rules, original.dim
        self.name = getattr(original, "name", name)
        compiled = isinstance(original, CompiledProblem)
        self.deterministic = compiled or getattr(original, "deterministic", False)
        low, high = (np.asarray(end, float) for end in (original.lower, original.upper))
        self._low, self._high = low, high
        self.lower, self.upper = rules.scale_x * low, rules.scale_x * high
        stays = rules.outside == "mirror" or not (rules.outside or everywhere)
        self._confined = stays or not rules.moves
        best = None if original.x_opt is None else np.asarray(original.x_opt, float)
        self._pivot = (low + high) / 2 if best is None else best
        self._place(np.random.default_rng(derive_seed(seed, "transformation", name)))

        bounded = self._confined or everywhere
        self.floor = rules.of_values(
            getattr(original, "floor", -math.inf) if bounded else -math.inf
        )
        kept = bounded and (best is not None or not rules.moves)
        self.x_opt = self._image.copy() if kept and best is not None else None
        self.f_opt = None
        if kept and original.f_opt is not None:
            # A large factor would magnify what little the value at x_opt differs from f_opt.
            least = original.f_opt if best is None else original(best[None].copy())[0]
            self.f_opt = float(rules.of_values(least))

    def _place(self, rng: np.random.Generator) -> None:
        """A point x stands for the original's `pivot + (x − image) @ matrix`."""
        rules, width = self._rules, self._high - self._low
        step = rules.shift_x * width * rng.choice([-1, 1], self.dim)
        leaves = (self._pivot + step < self._low) | (self._pivot + step > self._high)
        self._image = rules.scale_x * (self._pivot + np.where(leaves, -step, step))
        matrix, free = np.eye(self.dim), np.flatnonzero(width > 0)
        if rules.rotate:
            turned = _rotation(len(free), rng)
            matrix[np.ix_(free, free)] = turned * width[free] / width[free, None]
        self._matrix = matrix / rules.scale_x

    def __call__(self, X: Floats) -> Floats:
        low, high, points = self._low, self._high, np.asarray(X, float)
        if self._rules.moves:
            points = self._pivot + (points - self._image) @ self._matrix
            if self._confined:
                period = np.where(high > low, 2 * (high - low), 1)
                mirrored = high - np.abs((points - low) % period - (high - low))
                points = np.where((points < low) | (points > high), mirrored, points)
        else:
            points = points / self._rules.scale_x
        if self._confined:  # Rounding must not take a point of the box out of the original's.
            inside = (self.lower <= X) & (self.upper >= X)
            points = np.where(inside | self._rules.moves, points.clip(low, high), points)
        values: Floats = self._rules.of_values(np.asarray(self._original(points), float))
        return values


@dataclass(frozen=True)
class TransformedSuite:
    """`originals` has, by each transformed problem's id, the problem of `suite` behind it."""

    suite: Any
    originals: Mapping[str, ProblemSpec]
    rules: Transformation
    everywhere: bool
    seed: int

    def build(self, spec: ProblemSpec) -> Problem:
        original = self.originals[spec.problem_id]
        built = self.suite.build(original)
        return TransformedProblem(
            built, original.problem_id, self.rules, self.everywhere, self.seed
        )

    def sealed(self, spec: ProblemSpec) -> bool:
        hook = getattr(self.suite, "sealed", None)
        return callable(hook) and bool(hook(self.originals[spec.problem_id]))

    def published_optimum(self, spec: ProblemSpec) -> float | None:
        """None if the landscape moves, since the point that has it may leave the box."""
        hook = getattr(self.suite, "published_optimum", lambda _: None)
        value = None if self.rules.moves else hook(self.originals[spec.problem_id])
        return None if value is None else float(self.rules.of_values(value))

    def digest(self) -> str:
        return str(self.suite.digest())
