"""Work on all cores. Decoders, OpenCV and NumPy release the GIL, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from identity_app.progress import Progress, track

T = TypeVar("T")
R = TypeVar("R")

WORKERS = min(os.cpu_count() or 1, 8)


def parallel(work: Callable[[T], R], items: Sequence[T], stage: str, progress: Progress) -> Iterator[R]:
    """`work` on each item, in order, and only a few items ahead of the consumer."""
    return track(_ahead(work, items) if len(items) > 1 else map(work, items), stage, progress, len(items))


def batched(items: Sequence[T], size: int = 8) -> list[Sequence[T]]:
    """By default, enough for matrix products to pay, and few enough to report progress often."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def _ahead(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    from threadpoolctl import threadpool_limits

    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(WORKERS)
    try:
        with threadpool_limits(1):
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 4 * WORKERS:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
