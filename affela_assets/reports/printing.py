"""The slow part of a report: its PDF files, and the plotting library that the page carries."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from affela_assets.frame import drawing
from affela_assets.frame.charts import Chart
from affela_assets.frame.figures import Picture

# A drawing process takes about as long to start as this many pictures take to draw.
_PICTURES_A_WORKER = 10


def _print(chart: Chart, path: Path) -> str | None:
    """Why it could not be drawn, if so."""
    try:
        path.write_bytes(drawing.to_pdf(chart))
    except drawing.NotDrawn as error:
        return str(error)
    return None


class Printer:
    """Writes each picture's PDF file in the background."""

    def __init__(self, directory: Path, pictures: Sequence[Picture], cores: int) -> None:
        self._pool = ThreadPoolExecutor(max(1, min(cores, len(pictures) // _PICTURES_A_WORKER)))
        self._vega = self._pool.submit(drawing.script) if pictures else None
        self._files = {
            picture.name: self._pool.submit(
                _print, picture.chart, directory / f"{picture.name}.pdf"
            )
            for picture in pictures
        }

    def vega(self) -> str:
        try:
            return self._vega.result() if self._vega else ""
        except drawing.NotDrawn as error:
            warnings.warn(f"the page cannot show its figures: {error}", stacklevel=2)
            return ""

    def printed(self) -> set[str]:
        """Waits for the files, and gives the names of the pictures that have one."""
        errors = {name: error for name, file in self._files.items() if (error := file.result())}
        if errors:
            said = f"{len(errors)} figures have no PDF file, such as {min(errors)}"
            warnings.warn(f"{said}: {errors[min(errors)]}", stacklevel=2)
        return self._files.keys() - errors

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
