"""Spreads an audit's tasks over processes, and gives back the results in order.

Workers are plain subprocesses. `multiprocessing` would either fork, which is unsafe beside threads, or import
the caller's main script again.
"""

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from threading import Event, Thread
from typing import Any, TypeVar

from ledger.audit.source import Source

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


@dataclass
class _Order:
    work: Callable[[Shared, Any], Any]
    task: Any
    answer: tuple[Any] | None = None
    # Also set when the answer is no longer wanted.
    done: Event = field(default_factory=Event)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """No process is started until there is enough work for it. Each has a thread here that feeds it."""

    def __init__(self, shared: Shared, jobs: int | None) -> None:
        self.shared = shared
        self.jobs = jobs or cores()
        self._running: list[tuple[Popen[bytes], Thread]] = []
        self._orders: SimpleQueue[_Order | None] = SimpleQueue()

    def map(
        self, work: Callable[[Shared, Task], Result], tasks: Iterable[Task], seconds: float, ahead: int
    ) -> Generator[Result, None, None]:
        """`seconds` is a guess at the whole on one core. Each worker may get `ahead` tasks ahead."""
        if not self._running and seconds >= WORTHWHILE and self.jobs > 1:
            self._start()
        if not self._running:
            yield from (work(self.shared, task) for task in tasks)
            return
        pending: deque[_Order] = deque()

        def oldest() -> Result:
            order = pending.popleft()
            order.done.wait()
            # A task that raised, or whose worker died, is done again here, and so fails as it would alone.
            result: Result = order.answer[0] if order.answer else work(self.shared, order.task)
            return result

        try:
            for task in tasks:
                pending.append(_Order(work, task))
                self._orders.put(pending[-1])
                while pending and (pending[0].done.is_set() or len(pending) >= ahead * len(self._running)):
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            for order in pending:
                order.done.set()

    def close(self) -> None:
        for process, _ in self._running:
            process.kill()
            self._orders.put(None)
        for process, thread in self._running:
            thread.join()
            with suppress(OSError), process:
                pass
        self._running = []

    def _start(self) -> None:
        # A frozen or embedding program would be started again in Python's place.
        if getattr(sys, "frozen", False) or "python" not in os.path.basename(sys.executable or "").lower():
            return
        # -P keeps the current folder, which may be the one under audit, off the path until ours is set.
        command = [sys.executable, "-P", "-c", _START, *map(str, sys.path)]
        for _ in range(min(self.jobs, 4 * cores())):
            with suppress(OSError, RuntimeError), ExitStack() as unless_started:
                process = unless_started.enter_context(
                    Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
                )
                _send(process, self.shared)
                thread = Thread(target=self._feed, args=(process,), name="claimledger-audit", daemon=True)
                thread.start()
                self._running.append((process, thread))
                unless_started.pop_all()

    def _feed(self, process: Popen[bytes]) -> None:
        assert process.stdout
        while order := self._orders.get():
            try:
                if not order.done.is_set():
                    _send(process, (order.work, order.task))
                    order.answer = pickle.load(process.stdout)
            except Exception:
                process.kill()
            finally:
                order.done.set()


def _send(process: Popen[bytes], message: object) -> None:
    assert process.stdin
    process.stdin.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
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
            answers.write(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))
            answers.flush()
