"""Where the model says that each argument of a call came from."""

from dataclasses import dataclass

from projections import exactjson
from projections.events.conversation import receipt_index
from projections.exactjson import Json
from projections.standing.v1.place import Place

MAX_SOURCES = 100


@dataclass(frozen=True, slots=True)
class Source:
    """A result, or else the user, whose words may be quoted."""

    receipt: str = ""
    quote: str = ""


def parse_sources(value: Json) -> dict[str, Source]:
    """Raises ValueError, naming the place."""
    members = Place(value).members()
    if len(members) > MAX_SOURCES:
        raise Place(value).wrong(f"names over {MAX_SOURCES} arguments.")
    return {name: _source(source) for name, source in members}


def read_sources(text: str | None) -> dict[str, Source]:
    """Those of a recorded call. What cannot be read cites nothing."""
    try:
        return {} if text is None else parse_sources(exactjson.loads(text))
    except ValueError:
        return {}


def _source(source: Place) -> Source:
    if source.value == "user":
        return Source()
    if isinstance(source.value, str) and receipt_index(source.value) is not None:
        return Source(receipt=source.value)
    if isinstance(source.value, dict) and len(source.only("quote", "receipt").members()) == 1:
        return Source(source["receipt"].text(""), source["quote"].text(""))
    raise source.wrong('must be "user", {"quote": the user\'s words} or {"receipt": an id}.')
