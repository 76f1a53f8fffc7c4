"""What the benchmarks share: a CPU-time stopwatch and a table of results."""

import time

from rich.console import Console
from rich.markdown import Markdown


def cpu_seconds(work, repeats=1):
    """The least CPU time that `work()` takes in `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def show(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
    Console(width=140).print(Markdown(f"## {title}\n\n{table}"))
