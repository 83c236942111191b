"""The conversations and traces of some files."""

from collections.abc import Callable, Iterator

from ledger.files import StrPath
from ledger.importers import reader
from ledger.importers.gathering import Gathering, Transcript
from ledger.importers.gathering import Spans as Spans
from ledger.importers.spool import Spool

Conversation = Transcript


class Reader:
    def __init__(self, spool: Spool, keep_going: bool, tick: Callable[[], None]) -> None:
        self._gathering = Gathering(spool)
        self._reader = reader.Reader(self._gathering, keep_going, tick)
        self._paths: list[StrPath] = []
        self.broken, self.skipped = self._reader.broken, self._gathering.skipped

    def read(self, path: StrPath) -> None:
        self._paths.append(path)

    def gathered(self) -> Iterator[Transcript | Spans]:
        self._reader.read(*self._paths)
        return (each for group in self._gathering for each in group)
