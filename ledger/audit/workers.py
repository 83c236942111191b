"""Spreads an audit's tasks over processes, and gives back the results in order.

Workers are plain subprocesses. `multiprocessing` would either fork, which is unsafe beside threads, or import
the caller's main script again.
"""

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from ledger.audit.source import Source

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor
    from subprocess import Popen

Task = TypeVar("Task")
Result = TypeVar("Result")

# Less work than this, in seconds, is over before workers have started.
WORTHWHILE = 0.6

_START = "import sys; sys.path[:] = sys.argv[1:]; from ledger.audit.workers import serve; serve()"


@dataclass(frozen=True)
class Shared:
    """What every task of an audit is given."""

    source: Source
    # A file of each verified leaf hash, if the log will be read again.
    leaves: str | None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """No process is started until there is enough work for it."""

    def __init__(self, shared: Shared, jobs: int | None) -> None:
        self.shared = shared
        self.jobs = jobs or cores()
        self._processes: list[Popen[bytes]] = []
        self._threads: ThreadPoolExecutor | None = None

    def map(
        self, work: Callable[[Shared, Task], Result], tasks: Iterable[Task], seconds: float, ahead: int
    ) -> Generator[Result, None, None]:
        """`seconds` is a guess at the whole on one core. Each worker may get `ahead` tasks ahead."""
        threads = self._threads or (self._start() if seconds >= WORTHWHILE and self.jobs > 1 else None)
        if threads is None:
            yield from (work(self.shared, task) for task in tasks)
            return
        pending: deque[tuple[Task, Future[tuple[Result] | None]]] = deque()

        def oldest() -> Result:
            task, future = pending.popleft()
            # A task that raised, or whose worker died, is done again here, and so fails as it would alone.
            return (future.result() or (work(self.shared, task),))[0]

        try:
            for task in tasks:
                pending.append((task, threads.submit(self._ask, work, task)))
                while pending and (pending[0][1].done() or len(pending) >= ahead * len(self._processes)):
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            for _, future in pending:
                future.cancel()

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        if self._threads:
            self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(OSError), process:
                pass
        self._processes, self._threads = [], None

    def _start(self) -> "ThreadPoolExecutor | None":
        from concurrent.futures import ThreadPoolExecutor
        from queue import SimpleQueue
        from subprocess import DEVNULL, PIPE, Popen

        # A frozen or embedding program would be started again in Python's place.
        if getattr(sys, "frozen", False) or "python" not in os.path.basename(sys.executable or "").lower():
            return None
        # -P keeps the current folder, which may be the one under audit, off the path until ours is set.
        command = [sys.executable, "-P", "-c", _START, *map(str, sys.path)]
        self._idle: SimpleQueue[Popen[bytes]] = SimpleQueue()
        with suppress(OSError):
            for _ in range(min(self.jobs, 4 * cores())):
                self._processes.append(Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL))
                _send(self._processes[-1], self.shared)
                self._idle.put(self._processes[-1])
        if self._idle.qsize():
            self._threads = ThreadPoolExecutor(self._idle.qsize(), "claimledger-audit")
        return self._threads

    def _ask(self, work: Callable[[Shared, Task], Result], task: Task) -> tuple[Result] | None:
        process = self._idle.get()
        try:
            assert process.stdout
            _send(process, (work, task))
            answer: tuple[Result] | None = pickle.load(process.stdout)
            return answer
        except (OSError, EOFError, pickle.UnpicklingError):
            process.kill()
            return None
        finally:
            self._idle.put(process)


def _send(process: "Popen[bytes]", message: object) -> None:
    assert process.stdin
    process.stdin.write(pickle.dumps(message))
    process.stdin.flush()


def serve() -> None:
    """A worker's whole life. It ends when its parent closes the pipe, or dies."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    shared = pickle.load(requests)
    with suppress(EOFError):
        while True:
            work, task = pickle.load(requests)
            answer: tuple[Any] | None = None
            with suppress(Exception):
                answer = (work(shared, task),)
            answers.write(pickle.dumps(answer))
            answers.flush()
