"""Slow work on several threads, with its results in order."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def ahead(work: Callable[[T], U], items: Iterable[T], workers: int) -> Generator[tuple[T, U], None, None]:
    """Each item with its result. The threads run only so far ahead, since a result may be a whole source.

    Closing it drops the work that has not begun. The threads are daemons, as those of ThreadPoolExecutor
    are not, so that an interrupted command does not wait for a slow server before it exits.
    """
    waiting: SimpleQueue[tuple[T, Future[U]] | None] = SimpleQueue()
    running: deque[tuple[T, Future[U]]] = deque()

    def serve() -> None:
        while task := waiting.get():
            item, future = task
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(item))
                except BaseException as error:
                    future.set_exception(error)

    try:
        for number, item in enumerate(items):
            if number < workers:
                threading.Thread(target=serve, name="claimledger", daemon=True).start()
            running.append((item, Future()))
            waiting.put(running[-1])
            while running and (len(running) > 2 * workers or running[0][1].done()):
                first, future = running.popleft()
                yield first, future.result()
        while running:
            first, future = running.popleft()
            yield first, future.result()
    finally:
        for _, future in running:
            future.cancel()
        for _ in range(workers):
            waiting.put(None)
