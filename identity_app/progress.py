"""How long work reports its progress, and is cancelled."""

import signal
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total). It cancels the work by raising `Cancelled`."""


class Cancelled(Exception):
    """The user stopped the work."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""


def within(progress: Progress, part: str) -> Progress:
    """For the stages of one part of a larger work."""
    return lambda stage, done, total: progress(f"{part}. {stage}", done, total)


def track(items: Iterable[T], stage: str, progress: Progress, total: int | None = None) -> Iterator[T]:
    """Yield `items`, reporting each one done. A total of 0 means that it is not known."""
    if total is None:
        total = len(items) if isinstance(items, Sized) else 0
    progress(stage, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        progress(stage, done, total)
