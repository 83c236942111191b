"""Gives each record of a file to its format, and passes what that finds to a `Gathering`.

Where broken records are passed over, a conversation is skipped whole and a span alone. If each message has a
line of its own, a gap takes the broken one's place.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ledger.errors import InputError
from ledger.files import StrPath, name_of
from ledger.importers.format import Conversation, Format, Line
from ledger.importers.formats import message_lines
from ledger.importers.formats.table import FORMATS, format_for
from ledger.importers.gathering import Gathering
from ledger.importers.input_files import files_in, is_archive, records_of
from ledger.importers.items import Gap, Omitted
from ledger.importers.jsonvalues import Malformed, as_object, word
from ledger.importers.records import Broken, Place, Record
from ledger.importers.wrappers import Wrapped, unwrapped
from projections.events.conversation import Missing

_BROKEN = Gap(Missing.MESSAGE, "a message that was broken")
_UNKNOWN = "this is not a conversation or a trace in a format that can be imported"
_FORMATS = "The formats are: " + "; ".join(dict.fromkeys(each.title for each in reversed(FORMATS))) + "."


@dataclass
class _Log:
    """The log that the latest line belonged to."""

    format: Format
    array: int
    group: int
    session: str | None


class Reader:
    def __init__(self, gathering: Gathering, keep_going: bool, tick: Callable[[], None]) -> None:
        self.broken: list[Broken] = []
        self._gathering, self._keep_going, self._tick = gathering, keep_going, tick
        self._log: _Log | None = None
        # The array of the latest broken record. A list of messages with one is skipped whole, as a record is;
        # where each message is a line of its own, a gap stands in for it.
        self._fault: int | None = None
        # Whether any record of this file was in a known format. Until one is, its faults may be only that.
        self._known = False

    def read(self, *paths: StrPath) -> None:
        """Raises InputError: for a broken record or a file in no known format, unless it is to keep going."""
        for path in paths:
            if (inside := files_in(path)) is not None:
                self._folder(path, inside)
            elif problem := self._file(path):
                self._refuse(problem)
        for broken in self._gathering.finish():
            self._fail(broken)

    def _folder(self, path: StrPath, files: Iterator[StrPath]) -> None:
        """Folders hold other things too, so a file with no conversation is only named."""
        found = self._gathering.found
        for file in files:
            if not os.path.exists(file):
                self._known = True
                self._fail(
                    Broken(
                        Place(name_of(file), 0), "this is a link to a file that is not there", damaged=True
                    )
                )
                continue
            problem = self._file(file)
            if problem and problem.damaged:
                self._known = True
                self._fail(problem)
            elif problem:
                self._gathering.skipped[f"file with no conversation, {name_of(file)}"] += 1
        if self._gathering.found == found:
            self._refuse(
                Broken(Place(name_of(path), 0), f"no file in this folder has a conversation. {_FORMATS}")
            )

    def _file(self, path: StrPath) -> Broken | None:
        """What is wrong with the file as a whole, if it has nothing to import."""
        self._log, self._fault, self._known = None, None, False
        found, faults = self._gathering.found, len(self.broken)
        self._gathering.next_file()
        record = None
        for record in records_of(path):
            self._tick()
            self._gathering.next_record(record)
            if isinstance(record, Broken):
                self._fail(record)
                continue
            try:
                self._take(record)
            except Malformed as error:
                self._fail(Broken(record.place, str(error), record.array))
        whole = Place(name_of(path), 0)
        if record is None and not is_archive(path):
            return Broken(whole, "there is no conversation here, since the file holds no record")
        if not self._known:
            fault = next(iter(self.broken[faults:]), None)
            del self.broken[faults:]
            damaged = fault and fault.damaged
            return fault if damaged else Broken(whole, f"{_UNKNOWN}. {_FORMATS}")
        if self._gathering.found == found and len(self.broken) == faults:
            return Broken(whole, "there is no conversation here, and no span of a model or a tool")
        return None

    def _refuse(self, file: Broken) -> None:
        if not self._keep_going:
            raise InputError(f"{file.place}: {file.problem.removesuffix('.')}.")
        self.broken.append(replace(file, problem=file.problem.removesuffix(".")))

    def _fail(self, broken: Broken) -> None:
        # Of a file in no known format, the first fault is all that is told.
        if self._known or self._keep_going or not self.broken:
            self.broken.append(broken)
        self._stop_at_a_fault()
        if self._log and self._log.array == broken.array != 0:
            self._gathering.spoil(self._log.group)
        elif self._log and self._log.array != broken.array:
            self._log = None
        self._fault = broken.array

    def _stop_at_a_fault(self) -> None:
        if self.broken and self._known and not self._keep_going:
            first = self.broken[0]
            raise InputError(
                f"{first.place}: {first.problem}. Mend it, or pass --keep-going to import the rest."
            )

    def _take(self, record: Record) -> None:
        value = record.value
        log = self._log = self._log if self._log and self._log.array == record.array else None
        own = format_for(value) if isinstance(value, dict) else None
        particular = log is not None and log.format is not message_lines.FORMAT
        if log and particular and own in (None, message_lines.FORMAT) and isinstance(value, dict):
            own = log.format
        around = (record.around,) if record.around else ()
        found = (
            [Wrapped(own, as_object(value), value, around)]
            if own
            else [*unwrapped(value, format_for, around)]
        )
        for each in found:
            self._read(record, each)
        if found:
            return
        if log and (record.array or word(as_object(value), "type")):
            if not isinstance(value, dict):
                raise Malformed('this is in a list of messages, and has no "role"')
            self._read(record, Wrapped(log.format, value, value))
        elif word(as_object(value), "type") and not record.array:
            # Logs open with lines of their own, such as summaries.
            self._gathering.skipped["record that is not a message"] += 1
        else:
            raise Malformed(_UNKNOWN)

    def _read(self, record: Record, wrapped: Wrapped) -> None:
        self._known = True
        self._stop_at_a_fault()
        # A record that raises Malformed is skipped whole.
        for found in list(wrapped.format.read(wrapped.record)):
            if isinstance(found, Malformed):
                self._fail(Broken(record.place, str(found), -1))
            elif isinstance(found, Omitted):
                self._gathering.skipped[found.what] += 1
            elif isinstance(found, Line):
                self._line(record, wrapped, found)
            else:
                self._log = self._fault = None
                holder = found.holder if isinstance(found, Conversation) else None
                source = wrapped.source if holder is None else holder
                self._gathering.add(record.place, wrapped.format, wrapped.within(found), source)

    def _line(self, record: Record, wrapped: Wrapped, line: Line) -> None:
        own, log = wrapped.format, self._log
        if log and log.format is own and log.session is None and line.session:
            log.group = self._gathering.name_log(log.group, own, record.array, line.session)
            log.session = line.session
        elif not log or log.format is not own or line.session not in (None, log.session):
            place = Place(record.place.file, record.place.line)
            group = self._gathering.log(place, own, record.array, line.session)
            log = self._log = _Log(own, record.array, group, line.session)
        if self._fault == record.array:
            if record.array:
                self._gathering.spoil(log.group)
            else:
                self._gathering.add_line(log.group, _BROKEN, None)
                self._fault = None
        for session in line.kin:
            self._gathering.unite(log.group, own, record.array, session)
        self._gathering.add_line(log.group, line.value, wrapped.source)
