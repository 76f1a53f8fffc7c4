"""What every optimiser that calls its objective shares: seeds, restarts and a clean end."""

import random
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from affela_assets.core.errors import InputError, unknown
from affela_assets.core.protocols import Problem
from affela_assets.core.records import Budget, Kind, Traces
from affela_assets.optimizers.handling import run_on
from affela_assets.optimizers.hosted import Host, host_runs
from affela_assets.optimizers.libraries.counted import CountedObjective, NotAPoint

_TYPES: dict[type, tuple[Callable[[Any], bool], str]] = {
    bool: (lambda value: value in (False, True), "true or false"),
    int: (lambda value: isinstance(value, Integral), "a whole number"),
    float: (lambda value: isinstance(value, Real), "a number"),
}


class Restarted:
    """An `Optimizer` that calls `attempt` until the budget is spent."""

    name: str
    version: ClassVar[int] = 1
    plans_by_budget = False
    has_generations = False
    handles: Collection[str] = ()

    def attempt(self, host: Host, rng: np.random.Generator) -> None:
        """Minimise once, from a start drawn with `rng`."""
        raise NotImplementedError

    def run(self, problem: Problem, budget: Budget, seeds: Sequence[int]) -> Traces:
        if budget.generations and not self.has_generations:
            raise InputError(f"{self.name} takes its budget in evaluations, not in generations")
        return host_runs(self.name, self._search, problem, problem, budget, seeds)

    def _search(self, host: Host) -> None:
        rng, before = np.random.default_rng(host.stream), -1
        with global_generators(host.stream):
            while host.evaluations > before and not host.finished:
                before = host.evaluations
                self.attempt(host, rng)


class Library(Restarted):
    """One method of a library, with that library's own options."""

    libraries: ClassVar[tuple[str, ...]]
    methods: ClassVar[dict[str, dict[str, Any]]]
    """Each method's default options."""
    kinds: ClassVar[dict[str, tuple[Kind, ...]]] = {}
    """What a method handles beyond a box."""
    module: ClassVar[str] = ""
    extra: ClassVar[str] = "peers"

    def __init__(self, method: str, options: dict[str, Any]) -> None:
        package = self.libraries[0]
        if find_spec(self.module or package) is None:
            raise InputError(f"{package} is not installed: pip install 'affela[{self.extra}]'")
        spellings = {_plain(known): known for known in self.methods}
        if _plain(method) not in spellings:
            raise unknown(f"{package} method", method, self.methods)
        self.method = spellings[_plain(method)]
        self.options = self.methods[self.method] | options
        self.name, self.handles = f"{package} {self.method}", self.kinds.get(self.method, ())
        self.needs_residuals = "residuals" in self.handles

    def minimize(self, f: CountedObjective, rng: np.random.Generator) -> None:
        """Call the library once, in the unit cube."""
        raise NotImplementedError

    def breakdowns(self) -> tuple[type[Exception], ...]:
        """The errors by which the library gives up on a start."""
        return NotAPoint, np.linalg.LinAlgError

    def attempt(self, host: Host, rng: np.random.Generator) -> None:
        f, before = CountedObjective(host), host.evaluations
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                self.minimize(f, rng)
        except Exception as error:
            broke_down = host.evaluations > before and isinstance(error, self.breakdowns())
            if not (f.ended or broke_down):
                fault = "failed" if host.evaluations else "refuses its options"
                raise InputError(f"{self.name} {fault}: {error!r}") from error
        if f.ended:
            raise f.ended

    def check_dimension(self, dim: int) -> None:
        """The library judges its own options, on the first evaluations of a sphere."""
        sphere = _Sphere(dim=dim, lower=np.zeros(dim), upper=np.ones(dim))
        run_on(self, sphere, Budget((3,)), [0])

    def accept(self, known: Sequence[str]) -> None:
        """Refuse other options, which most libraries would ignore."""
        for name in sorted(self.options.keys() - {*known}):
            raise unknown(f"option of {self.name}", name, sorted(known))

    def require(self, option: str, valid: type | Sequence[str] | None) -> None:
        """Refuse a value of another type, or outside these, which many libraries would ignore."""
        if (value := self.options.get(option)) is None:
            return
        if isinstance(valid, Sequence) and value not in valid:
            raise unknown(f"value of {option}", value, valid)
        if isinstance(valid, type) and valid in _TYPES:
            fits, words = _TYPES[valid]
            if not fits(value):
                raise InputError(f"{option}: expected {words}, not {value!r}")


class _Sphere(SimpleNamespace):
    def __call__(self, X: Any) -> Any:
        return np.square(X).sum(axis=1)

    def residual_values(self, X: Any) -> Any:
        return X


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def draw_seed(rng: np.random.Generator) -> int:
    """A seed that any library takes. Several read 0 as "use the clock"."""
    return int(rng.integers(1, 2**31 - 1))


@contextmanager
def global_generators(seed: int) -> Iterator[None]:
    """Seed NumPy's and Python's global generators for a run, then give the caller's back."""
    numpy_state, python_state = np.random.get_state(), random.getstate()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(numpy_state)  # noqa: NPY002
        random.setstate(python_state)
