"""What a format is to the rest of the importer: how its records are told, and what they may yield."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from ledger.importers.archives import ZipFile
from ledger.importers.exchanges import Exchange
from ledger.importers.items import Item, Omitted
from ledger.importers.jsonvalues import Malformed, Object
from ledger.importers.labels import Labels
from projections.events.traces import SpanReceived
from projections.exactjson import Json


@dataclass(frozen=True)
class Conversation:
    """What becomes one run. It is known by its id, its `subject` and `id` labels, and its items."""

    items: list[Item]
    # The id and the time that the source gives the whole of it.
    id: str | None = None
    time: str | None = None
    labels: Labels = ()
    # A closer name than its format's, such as the provider whose messages it holds.
    dialect: str | None = None
    # Where one record holds several conversations: the very object or list in it that holds this one.
    holder: Json = None
    # Other records of the file may hold other turns of the conversation with this id.
    turns: bool = False
    # No other has its id. So it is known without its `subject`, and once it is erased every branch stays out.
    unique: bool = False
    # It is one of a set, in which another record that says the same is another conversation.
    example: bool = False


@dataclass(frozen=True)
class Line:
    """Part of a log. The lines of one session are gathered, wherever they lie, and given to `Format.join`."""

    # Anything that can be pickled.
    value: Any
    # None goes on with the session of the line before it or, as a file's first, with the next one named.
    session: str | None = None
    # Other sessions that `join` must be given along with this one, such as those of its sub-agents.
    kin: tuple[str, ...] = ()


# A Malformed that is yielded spoils only its own part of the record, and one that is raised all of it.
Found: TypeAlias = Conversation | Line | Exchange | SpanReceived | Omitted | Malformed


@dataclass(frozen=True)
class Format:
    # As it is recorded, and as a person is told it. Formats that share a title are listed once.
    name: str
    title: str
    # Whether a record bears this format's own marks. It is asked of every record, so it must be quick.
    recognises: Callable[[Object], bool]
    read: Callable[[Object], Iterable[Found]]
    # For a log: its conversations, from the values of one session's lines in the order in which they came.
    # A Gap stands among them where a line was broken. Once a log is open, `read` is also given the lines
    # after it that have no other program's marks.
    join: Callable[[Iterator[Any]], Iterable[Conversation | Omitted]] | None = None
    # Whether a session's lines can lie in several files. Then `join` must drop a line that comes twice.
    across_files: bool = False
    # For a format that is saved as a zip archive: the records for `read`, or None if it is another's.
    unpack: Callable[[ZipFile], Iterable[Object] | None] | None = None
