"""What a run does before it computes anything."""

from collections.abc import Sequence

from affela_assets.assembly.study import StudyPipeline
from affela_assets.engine.planning import require_disk
from affela_assets.frame.figures import to_draw_again


def claim(pipeline: StudyPipeline, force: Sequence[str] = (), replace: bool = False) -> None:
    """From here on the name stands for this file, and the rows of earlier settings have left."""
    with pipeline.folder.lock("names"):
        if not replace:
            pipeline.refuse_taken_name()
        pipeline.folder.prepare()
        pipeline.force([*force, *to_draw_again(pipeline)])
        pipeline.outdate_known_errors()
        require_disk(pipeline)
        pipeline.upgrade()
        pipeline.publish()
