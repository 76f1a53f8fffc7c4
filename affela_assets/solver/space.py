"""The variables of a search, and the map between them and the unit cube in which it works."""

import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from affela_assets.core.errors import InputError
from affela_assets.core.records import Floats
from affela_assets.solver.arguments import numbers
from affela_assets.solver.table import LINEAR, LOGARITHMIC, STRETCHED
from affela_assets.solver.variables import Categorical, Real, read_names, read_variables

_WIDE = 1e3  # A range of so many times the guess's size says nothing about the problem's scale.
_FARTHEST = 1e15  # An infinite bound is at so many times the guess's size.
_JUST_OUTSIDE = 0.01  # Of the range.


class Space:
    """`bounds` has a pair or a kind for each variable, by name or in order. `x0` has guesses.

    Around a guess, a very wide range is stretched: half of the cube lies within the guess's own
    size of it, and the rest covers ever larger powers of ten. Per free variable, `level` is the
    width of a whole number in the cube or else 0, and `unordered` marks the categories.
    """

    def __init__(self, bounds: Any, x0: Any = None, integrality: Any = None) -> None:
        self.names = read_names(bounds)
        size = 1 if x0 is None or self.names else numbers(x0, "x0").T.shape[:1] or (1,)
        self.variables = kinds = read_variables(bounds, int(np.prod(size)), integrality)
        self.lower, self.upper = np.array([(v.low, v.high) for v in kinds], float).T.copy()
        self.log, self.whole = (
            [v.log for v in kinds],
            np.array([type(v) is not Real for v in kinds]),
        )
        self.choices = {i: v.choices for i, v in enumerate(kinds) if isinstance(v, Categorical)}
        if self.choices and not self.names:
            raise InputError("a Categorical needs a name: give bounds as a dict of variables")
        for i, (low, high) in enumerate(zip(self.lower.tolist(), self.upper.tolist(), strict=True)):
            has = f"{self.label(i)} has ({low}, {high})"
            if not low <= high or low == math.inf or high == -math.inf:
                raise InputError(f"bounds must have lower <= upper, but {has}")
            if high - low == math.inf and x0 is None:
                raise InputError(f"bounds must be finite unless there is a guess x0, but {has}")
            if self.log[i] and not 0 < low <= high < math.inf:
                raise InputError(f"a logarithmic scale needs finite bounds above 0, but {has}")
        self.free = np.flatnonzero(self.lower < self.upper)
        self.guesses = np.empty((0, len(self.lower))) if x0 is None else self._guesses(x0)
        self.maps = np.array([self._map(i) for i in self.free.tolist()]).reshape(-1, 9)
        self.unordered = np.isin(self.free, list(self.choices))
        self.level = self.whole[self.free] / self.stretch(np.full(len(self.free), 0.5))

    def label(self, i: int) -> str:
        return self.names[i] if self.names else f"x[{i}]"

    def shown(self, x: Floats) -> Any:
        """A point as the caller knows it. Of points `x[n, d]`, a name gets its column."""
        if not self.names:
            return x.copy()
        values: list[Any] = x.tolist() if x.ndim == 1 else list(x.T.copy())
        for i in np.flatnonzero(self.whole & np.isfinite(x).all()).tolist():
            values[i] = int(values[i]) if x.ndim == 1 else values[i].astype(int)
            if choices := self.choices.get(i):
                listed = np.fromiter(choices, object, len(choices))
                values[i] = listed[values[i]]
        return dict(zip(self.names, values, strict=True))

    def listed(self, X: Floats) -> Any:
        return [self.shown(x) for x in X] if self.names else X

    def points(self, given: Any, name: str) -> Floats:
        """`X[n, d]`, from one point or many. Names may come in dicts or in a data frame."""
        try:
            if self.names and hasattr(given, "keys"):
                given = numbers(self._numbers(given, name), name).T
            elif self.names and isinstance(given, list | tuple):
                given = [self._numbers(x, name) if isinstance(x, Mapping) else x for x in given]
        except KeyError as error:
            raise InputError(f"{name} must have a value for {error}") from None
        X, d = numbers(given, name), len(self.lower)
        if X.ndim < 2 and (X.size in (0, d) or d == 1):
            X = X.reshape(-1, d)
        if X.ndim != 2 or X.shape[1] != d:
            raise InputError(f"{name} must have a row of {d} numbers a point, not shape {X.shape}")
        return X + 0.0  # That turns −0.0 into 0.0, which has other bytes.

    def _numbers(self, named: Any, name: str) -> list[Any]:
        """A point's values in order, or a table's columns, with each choice as its place."""
        values = [named[key] for key in self.names]
        for i, choices in self.choices.items():
            places = {repr(choice): place for place, choice in enumerate(choices)}

            def place(choice: Any, places: dict[str, int] = places, i: int = i) -> int:
                plain = choice.item() if isinstance(choice, np.generic) else choice
                if (found := places.get(repr(plain), places.get(repr(choice)))) is None:
                    raise InputError(f"{name}: {choice!r} is no choice of {self.names[i]}")
                return found

            is_column = repr(values[i]) not in places and np.ndim(values[i]) > 0
            values[i] = [*map(place, values[i])] if is_column else place(values[i])
        return values

    def known(self, known: Any, residuals: bool) -> tuple[Floats, Floats]:
        """The points that lie within the bounds, and their values or residuals."""
        if not (isinstance(known, tuple | list) and len(known) == 2):
            raise InputError("known must be a pair (X, y) of points and their values")
        X, y = self.points(known[0], "known points"), numbers(known[1], "known values")
        if residuals and y.ndim != 2:
            raise InputError("known values must be a row of residuals for each point")
        y = y if residuals else y.reshape(-1)
        if (X[:, self.whole] % 1).any():
            raise InputError("known points must have whole numbers for the integers")
        if len(X) != len(y):
            raise InputError(f"known has {len(X)} points, but {len(y)} values")
        if not np.isfinite(X).all():
            raise InputError("known points must have finite coordinates")
        inside = ((self.lower <= X) & (self.upper >= X)).all(axis=1)
        if not inside.all():
            outside = f"{(~inside).sum()} of the {len(y)} known points lie outside the bounds"
            warnings.warn(f"{outside}, and are left out", stacklevel=4)
        return X[inside], y[inside]

    def inward(self, X: Floats) -> Floats:
        """Points in the unit cube of the free variables. `table.py` has the way back."""
        U, (_, kind, _, _, first, width, centre, scale, _) = X[:, self.free], self.maps.T
        logs, wide = kind == LOGARITHMIC, kind == STRETCHED
        U[:, logs] = np.log(U[:, logs])
        U[:, wide] = _squeezed(U[:, wide], centre[wide], scale[wide])
        return np.asarray(np.clip((U - first) / width, 0.0, 1.0))

    def level_at(self, u: Floats) -> Floats:
        """`level` from this point to the next whole numbers. On a log scale, it shrinks upward."""
        whole = self.whole[self.free]
        halfway = np.minimum(u + whole / self.stretch(u) / 2, 1.0)
        return np.asarray(whole / self.stretch(np.where(whole, halfway, 0.5)))

    def snapped(self, U: Floats) -> Floats:
        """Points in the unit cube, with each whole number at the place that `inward` gives it."""
        if not self.level.any():
            return U
        _, kind, low, high, first, width, centre, scale, whole = self.maps.T
        w = first + U * width
        with np.errstate(all="ignore"):
            wide = centre + scale * np.sinh(w / (1 - abs(w)))
            free = np.select([kind == LOGARITHMIC, kind == STRETCHED], [np.exp(w), wide], w)
        X = np.tile(self.lower, (len(U), 1))
        X[:, self.free] = free.round().clip(low, high)
        return np.where(whole, self.inward(X), U)

    def stretch(self, u: Floats) -> Floats:
        """How fast each free variable changes along the cube, at the point `u`."""
        _, kind, _, _, first, width, _, scale, _ = self.maps.T
        w = first + u * width
        with np.errstate(all="ignore"):
            wide = scale * np.cosh(w / (1 - abs(w))) / (1 - abs(w)) ** 2
            return width * np.select([kind == LOGARITHMIC, kind == STRETCHED], [np.exp(w), wide], 1)

    def resolution(self) -> Floats:
        """Per free variable, the least step in the cube that changes it all over its range."""
        first, width = self.maps[:, 4], self.maps[:, 5]
        size = np.maximum(np.maximum(-first, first + width), self.maps[:, 1] != LINEAR)
        return np.asarray(2.0**-52 * np.maximum(1, size / width))

    def _guesses(self, x0: Any) -> Floats:
        given = self.points(x0, "x0")
        X, width = np.clip(given, self.lower, self.upper), self.upper - self.lower
        slack = np.where(width < math.inf, width, np.maximum(abs(X), 1)) * _JUST_OUTSIDE
        if not len(X) or not np.isfinite(X).all() or (abs(X - given) > slack + 1e-9 * abs(X)).any():
            raise InputError(f"x0 must lie within the bounds, and {x0!r} does not")
        return np.where(self.whole, X.round(), X) + 0.0

    def _map(self, i: int) -> tuple[float, ...]:
        """Column, kind, bounds, start and width of the linear part, centre, scale, and if whole."""
        low, high, whole = self.lower.item(i), self.upper.item(i), self.whole.item(i)
        first, last = low - whole / 2, high + whole / 2
        if self.log[i]:
            ratio = last / first  # Exact for narrow ranges, but it overflows for the widest.
            width = math.log(ratio) if ratio < math.inf else math.log(last) - math.log(first)
            return i, LOGARITHMIC, low, high, math.log(first), width, 0, 0, whole
        centre = self.guesses.item(0, i) if len(self.guesses) else math.inf
        if high - low <= _WIDE * max(abs(centre), 1) or i in self.choices:
            return i, LINEAR, low, high, first, last - first, 0, 0, whole
        scale, reach = abs(centre) if abs(centre) > 1e-12 else 1.0, _FARTHEST * max(abs(centre), 1)
        low, high = max(low, centre - reach), min(high, centre + reach)
        first, last = _squeezed(np.array([low - whole / 2, high + whole / 2]), centre, scale)
        return i, STRETCHED, low, high, first, last - first, centre, scale, whole


def _squeezed(x: Floats, centre: Any, scale: Any) -> Floats:
    w = np.arcsinh((x - centre) / scale)
    return np.asarray(w / (1 + abs(w)))
