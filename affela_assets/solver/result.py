"""What a search found, with a message that claims no more than the evaluations show."""

import math
import statistics
from collections import Counter
from typing import Any

import numpy as np

from affela_assets.core.records import Floats
from affela_assets.solver.evaluations import Best, Evaluations
from affela_assets.solver.knowledge import Knowledge
from affela_assets.solver.stages.catalog import STAGES
from affela_assets.solver.standard_errors import covariance


def result_of(
    table: Evaluations,
    s: Knowledge | None,
    budget: int,
    target: float,
    ended: bool,
    notes: list[str],
) -> Any:
    from scipy.optimize import OptimizeResult

    rows, best, space = table.finished(table.known), table.best(table.finished()), table.space
    draws = table.values(table.finished(s.estimate_from)) if s and s.estimate_from else np.empty(0)
    if (
        s
        and len(draws := draws[np.isfinite(draws)]) > 1
        and table.is_feasible(row := table.finished(s.estimate_from).item(0))
    ):
        best = Best(row, table.X[row].copy(), statistics.mean(draws.tolist()), True)
    else:
        draws = draws[:0]
    spent = Counter[str]()
    for number, count in enumerate(np.bincount(table.stage[rows]).tolist()):
        spent[STAGES[number].name] += count
    success = ended and best.value < math.inf and best.is_feasible
    r = OptimizeResult(x=space.shown(best.x), fun=best.value, nfev=len(rows), success=success)
    r.update(status=int(not success), spent=dict((+spent).most_common()), message="")
    r.update(X=table.X[rows], y=table.values(rows))
    used = f"{len(rows):,} of {budget:,} evaluations"
    lines = [f"The best value after {used} is {best.value:.10g}."]
    r.update(noisy=bool(s and (s.reserve or s.estimate_from)), fun_stderr=None)
    if len(draws):
        r.fun_stderr = statistics.stdev((draws / math.sqrt(len(draws))).tolist())
        estimate = f"{best.value:.6g} ± {r.fun_stderr:.2g}"
        lines = [
            f"f is noisy. After {used}, its value at x is {estimate}, from {len(draws)} new draws."
        ]
    elif r.noisy:
        lines.append("f is noisy, and the search ended early, so that is one lucky draw.")
    if table.form.constraints:
        r.update(
            maxcv=table.violation(best.row), violations=np.array([*map(table.violation, rows)])
        )
        if not best.is_feasible:
            least = f"The least violation is {r.maxcv:.3g}, where f is {best.value:.10g}."
            lines = [f"No feasible point in {used}.", least]
    if table.form.residuals:
        r.update(residuals=None, covariance=None, stderr=None)
    if best.value == math.inf:
        r.message = "\n".join([f"No finite value in {used}.", *notes])
        return r
    lines += ["It reaches the target."] * best.reaches(target) + notes
    lines += ["It is a known point's: no new evaluation was as good."] * (best.row < table.known)
    if s and best.is_feasible and not r.noisy:
        feasible = np.array([*map(table.is_feasible, rows)], bool) if "maxcv" in r else True
        lines += _about_function(s, np.where(feasible, r.y, np.inf), best.value)
    if s and table.form.residuals and best.is_feasible:
        lines += _about_fit(s, best, r)
    if failed := int((~np.isfinite(r.y)).sum()):
        lines.append(f"{failed:,} evaluations failed.")
    u, x = space.inward(best.x[None])[0], best.x[space.free]
    at_end = (x == space.lower[space.free]) | (x == space.upper[space.free])
    ordered = ~space.unordered & (space.level < 0.5)
    if len(bound := space.free[((abs(u - 0.5) >= 0.5 - 1e-9) | at_end) & ordered]):
        names = ", ".join(map(space.label, bound[:8])) + ", ..." * (len(bound) > 8)
        lines.append(f"On a bound: {names}.")
    if r.spent:
        lines.append(f"Spent on: {', '.join(f'{name} {n:,}' for name, n in r.spent.items())}.")
    r.message = "\n".join(lines)
    return r


def _about_fit(s: Knowledge, best: Best, r: Any) -> list[str]:
    space, outcome = s.evaluations.space, s.evaluations.outcome(best.row)
    if r.noisy:
        return ["There are no standard errors: the residuals are noisy."]
    if outcome is None:
        return ["There are no standard errors: the fit had not converged."]
    errors = covariance(space, s.stencil, outcome, s.typical)
    r.update(residuals=outcome.residuals, covariance=errors.covariance)
    if errors.covariance is not None:
        r.stderr = np.sqrt(np.diag(errors.covariance))
        r.stderr = (
            dict(zip(space.names, r.stderr.tolist(), strict=True)) if space.names else r.stderr
        )
    return [errors.note]


def _about_function(s: Knowledge, y: Floats, fun: float) -> list[str]:
    """Values count as the same within a millionth of the best one, or of 1 if that is near 0."""
    lines, fall = [], max(s.typical - fun, 0.0)
    close = float(f"{1e-6 * min(max(abs(fun), 1.0), fall):.0e}")
    if fun in y and close:
        first = (np.isfinite(y) & (y <= fun + close)).argmax() + 1
        lines.append(f"The search was within {close:g} of that value by evaluation {first:,}.")
    if s.flat_slopes > 0.1 * s.slopes:
        lines.append(f"The function has plateaus: {s.flat_slopes / s.slopes:.0%} of slopes were 0.")
    elif "kinks" in s.seen and s.probed_value - fun <= 1e3 * close:
        shape = "has a kink" if s.seen["kinks"] > 0.5 else "is smooth"
        shape = "is noisy, jumps or fails" if s.seen["noise"] > 0.1 else shape
        lines.append(f"Near the best point, the function {shape}.")
    if len(s.descents) > 1:
        agreeing = sum(value <= fun + close for value in s.descents)
        lines.append(f"{agreeing} of {len(s.descents)} descents ended within {close:g} of it.")
    return lines
