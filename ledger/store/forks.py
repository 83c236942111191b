"""Keeps connections and locks from crossing a fork.

A child that inherits an SQLite connection believes that it holds its parent's locks, and can lose commits
even on connections that it opens itself. So a fork waits for transactions to end, and every store lets go of
its connections first. Both processes connect again when they next need to.
"""

import os
import threading
import weakref
from typing import Protocol


class Connected(Protocol):
    def disconnect(self) -> None: ...


class _Gate:
    """Held, shared, for the length of each transaction."""

    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._inside: dict[int, int] = {}
        self._forking = 0

    def __enter__(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            while self._forking and thread not in self._inside:
                self._changed.wait()
            self._inside[thread] = self._inside.get(thread, 0) + 1

    def __exit__(self, *_: object) -> None:
        thread = threading.get_ident()
        with self._changed:
            self._inside[thread] -= 1
            if not self._inside[thread]:
                del self._inside[thread]
            if self._forking:
                self._changed.notify_all()

    def shut(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            self._forking += 1
            self._changed.wait_for(lambda: self._inside.keys() <= {thread})
            # A thread that forks from within a transaction, as a Signer might, still needs its connection.
            if not self._inside:
                for store in list(_stores):
                    store.disconnect()

    def reopen(self) -> None:
        with self._changed:
            self._forking -= 1
            self._changed.notify_all()

    def renew(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._forking = 0


gate = _Gate()
_stores: weakref.WeakSet[Connected] = weakref.WeakSet()
os.register_at_fork(before=gate.shut, after_in_parent=gate.reopen, after_in_child=gate.renew)


def register(store: Connected) -> None:
    with gate:
        _stores.add(store)
