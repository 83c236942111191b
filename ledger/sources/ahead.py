"""Slow work on several threads, with its results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def ahead(work: Callable[[T], U], items: Iterable[T], workers: int) -> Generator[tuple[T, U], None, None]:
    """Each item with its result. The threads run only so far ahead, since a result may be a whole source.

    Closing it drops the work that has not begun.
    """
    pool = ThreadPoolExecutor(workers, "claimledger")
    running: deque[tuple[T, Future[U]]] = deque()
    try:
        for item in items:
            running.append((item, pool.submit(work, item)))
            while running and (len(running) > 2 * workers or running[0][1].done()):
                first, future = running.popleft()
                yield first, future.result()
        while running:
            first, future = running.popleft()
            yield first, future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
