"""The figures that the README and the manual must quote, from the shipped tables.

Run it to print them as Markdown.
"""

from affela_assets_tests.benchmarks import shipped
from affela_assets_tests.benchmarks.shipped import read

MAIN_SETS = "ela", "transopt", "deep_ela_v11", "hybrid_v11"


def interval(value, low, high, digits=2):
    return f"{value:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})".replace("-", "−")


def cell(study, table, digits=2, value="value", **equal):
    found = read(study, table, **equal)
    return interval(*found[[value, "low", "high"]].iloc[0], digits) if len(found) else ""


def plus_minus(study, **equal):
    [row] = read(study, "selector_evaluations", metric="gap_closed_fixed", **equal).itertuples()
    return shipped.interval(row.value, row.low, row.high)


def line(*cells):
    return f"| {' | '.join(cells)} |"


def paper_1():
    for dim in (3, 10):
        for selector in ("forest", "knn"):
            for name in MAIN_SETS:
                given = {"dim": dim, "selector": selector, "feature_set": name}
                yield plus_minus("learned_vs_classical", split="paper", **given) + " ("
        strict = ("paper", "leave_instance_out", "grouped", "equal_budget", "leave_function_out")
        for selector, split in [("forest_nested", "grouped"), *(("forest_all", s) for s in strict)]:
            given = {"dim": dim, "selector": selector, "split": split}
            yield line(
                *(plus_minus("learned_vs_classical", feature_set=s, **given) for s in MAIN_SETS)
            )


def properties():
    study, given = "learned_properties", {"dim": 10, "metric": "accuracy"}
    scores = read(study, "prediction_scores", feature_set="ela", **given)
    leads = read(study, "prediction_differences", against="ela", **given)
    for target in sorted(set(scores.target)):
        cells = []
        for split in ("grouped", "leave_function_out"):
            here = f"target == '{target}' and split == '{split}'"
            cells.append(f"{scores.query(here).value.item():.2f}")
            for row in leads.query(here).sort_values("feature_set").itertuples():
                cells.append(shipped.interval(row.difference, row.low, row.high))
        yield line(f"`{target}`", *cells)


def applied():
    study, own = "applied_selection", {"selector": "both", "feature_set": "probe"}
    measures = {
        "Error on clear pairs, over the baseline's": ("selector", "clear_pre_ratio", {}),
        "The same, on all pairs": ("selector", "pre_ratio", {}),
        "Gap closed, features free": ("selector", "gap_closed_fixed", {}),
        "Gap closed, paid, cold start": ("charged", "gap_closed_fixed", {"start": "cold"}),
        "Gap closed, paid, warm start": ("charged", "gap_closed_fixed", {"start": "warm"}),
    }
    for budget in ("100d", "1000d"):
        for words, (table, metric, more) in measures.items():
            splits = (f"{part}_{budget}" for part in ("sealed", "outside", "open"))
            given = own | more | {"metric": metric}
            yield line(
                budget,
                words,
                *(cell(study, f"{table}_evaluations", split=s, **given) for s in splits),
            )
    for name in ("probe", "trajectory", "ela"):
        given = {"feature_set": name, "metric": "clear_pre_ratio"}
        places = [(f"sealed_{b}", s) for b in ("100d", "1000d") for s in ("applied", "synthetic")]
        cells = (
            cell(study, "selector_evaluations", split=p, selector=s, **given) for p, s in places
        )
        yield line(f"`{name}`", *cells)
    advice = {"selector": "applied", "feature_set": "sample", "metric": "gap_closed_fixed"}
    budgets = "30d", "100d", "300d", "1000d"
    yield line(
        *(cell(study, "selector_evaluations", split=f"sealed_{b}", **advice) for b in budgets)
    )


def solver():
    for budget in ("20d", "100d", "1000d"):
        [row] = read(
            "minimize_vs_peers", "peer_gaps", suite="all sealed", budget=budget
        ).itertuples()
        scores = f"{row.score:.3f}", f"{row.peer}, {row.peer_score:.3f}"
        lead = interval(row.lead, row.low, row.high, 3)
        yield line(budget, str(row.families), *scores, lead, f"{row.per_problem:.3f}")
    for study in ("minimize_long_runs", "minimize_anytime"):
        yield cell(study, "peer_gaps", 3, "lead")


def solver_kinds():
    gaps = read("minimize_beyond_boxes", "peer_gaps")
    groups = "constraints", "fits", "mixed", "small budgets", "noise", "all groups"
    for group in groups:
        own = gaps[gaps.suite == group].itertuples()
        for row in sorted(own, key=lambda row: (len(row.budget), row.budget)):
            scores = f"{row.score:.3f}", f"{row.peer}, {row.peer_score:.3f}"
            lead = interval(row.lead, row.low, row.high, 3)
            yield line(row.budget, str(row.families), *scores, lead, f"{row.per_problem:.3f}")


def selection_kinds():
    given = {"study": "selection_beyond_boxes", "table": "selector_evaluations"}
    given |= {"metric": "gap_closed_fixed"}
    for split in ("constraints", "fits", "mixed", "noise"):
        forest = cell(split=split, selector="forest", feature_set="ela", **given)
        yield line(forest, cell(split=split, selector="sbs", **given))
    yield cell(split="constraints", selector="forest", feature_set="with_constraints", **given)


def ablation():
    for variant in ("no_probes", "no_warm_starts", "untrained"):
        given = {"study": "train_minimize", "table": "policy_parts", "variant": variant}
        yield line(*(cell(digits=3, value="lead", budget=b, **given) for b in ("100d", "1000d")))


QUOTED = {
    "docs/reproduction.md": [paper_1, properties],
    "docs/applied.md": [applied],
    "docs/solver.md": [solver, solver_kinds],
    "docs/beyond-boxes.md": [selection_kinds],
    "affela_assets/solver/README.md": [ablation],
}

if __name__ == "__main__":
    for page, tables in QUOTED.items():
        print(f"\n{page}", *(text for table in tables for text in table()), sep="\n")
