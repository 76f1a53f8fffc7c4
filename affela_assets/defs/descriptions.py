"""What the UI says of a study."""

from affela_assets.assembly.study import StudyPipeline
from affela_assets.defs.metadata import as_markdown_text
from affela_assets.studies.bundled_facts import facts
from affela_assets.studies.names import BUNDLED, is_bundled, listed

FIRST_STUDY = "demo"


def _cost(pipeline: StudyPipeline) -> str:
    """Such as `Takes about 4 hours on one core.`"""
    known = facts().get(pipeline.name) if is_bundled(pipeline.path) else None
    if known is None or known.core_minutes is None:
        return f"It has {len(pipeline.jobs):,} partitions; `affela plan` tells how long they take."
    return f"Takes about {_duration(known.core_minutes)} on one core."


def _duration(minutes: float) -> str:
    count, unit = (round(minutes), "minute") if minutes < 90 else (round(minutes / 60), "hour")
    return f"{count} {unit}{'s' * (count != 1)}"


def _others() -> str:
    """The other bundled studies, the quickest first, as links."""
    timed = sorted((f.core_minutes, name) for name, f in facts().items() if f.core_minutes)
    links = (
        f"[{name}](/assets/{name}/overview) ({_duration(minutes)})"
        for minutes, name in timed
        if name != FIRST_STUDY and name in listed(BUNDLED)
    )
    return f"Other studies take longer: {', '.join(links)}."


def is_first(pipeline: StudyPipeline) -> bool:
    return is_bundled(pipeline.path) and pipeline.name == FIRST_STUDY


def of_study(pipeline: StudyPipeline, answer: str) -> str:
    """`answer` is Markdown. Only in a description does Dagster show a picture without a click."""
    start, study = "Start here. " * is_first(pipeline), pipeline.study
    told = f"{study.question * (not answer)} {study.description}"
    paragraphs = (
        f"{start * (not answer)}{told} {_cost(pipeline)}",
        "Materialize computes all that the study lacks, as `affela run` does. "
        f"`affela report {pipeline.name}` writes all its findings and figures as one page.",
        f"Its file is {pipeline.path}. Reload the definitions after editing it."
        * (not is_bundled(pipeline.path)),
    )
    texts = [start + answer if answer else "", *map(as_markdown_text, paragraphs)]
    return "\n\n".join(filter(None, [*texts, _others() if start else ""]))
