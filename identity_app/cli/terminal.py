"""Results to standard output, progress and complaints to standard error. Users' text is never markup."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any

from identity_app.progress import Progress
from identity_app.words import printable

PATIENCE_SECONDS = 0.7


def say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def say_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def complain(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", file=sys.stderr, flush=True)


def say_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from rich.cells import cell_len

    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        for row in cells
    )
    say(*(line.rstrip() for line in lines))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and a line per stage elsewhere. Quick work shows neither."""
    started, shown = monotonic(), ""
    bar: Any = None

    def report(stage: str, done: int, total: int) -> None:
        nonlocal bar, shown
        if monotonic() - started < PATIENCE_SECONDS:
            return
        if not sys.stderr.isatty():
            if stage != shown:
                complain(f"{stage}...")
        elif stage == shown:
            bar.update(0, completed=done, total=total or None)
        else:
            bar = bar or _started_bar()
            bar.reset(0, description=stage, completed=done, total=total or None)
        shown = stage

    try:
        yield report
    finally:
        if bar:
            bar.stop()


def _started_bar() -> Any:
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    bar.add_task("")
    bar.start()
    return bar
