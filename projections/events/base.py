"""What every event body shares."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, WithJsonSchema

VERDICT = "verdict.issued"

# Text from outside. Bytes that are not UTF-8 are held as surrogate escapes and stored as base64.
Text = Annotated[
    str,
    WithJsonSchema(
        {
            "anyOf": [
                {"type": "string"},
                {
                    "type": "object",
                    "properties": {"base64": {"type": "string", "contentEncoding": "base64"}},
                    "required": ["base64"],
                    "additionalProperties": False,
                },
            ]
        }
    ),
]

# Exact JSON text, kept as a string because parsing and writing it again would respell its numbers.
JsonText = Text


class Model(BaseModel):
    """A body, or a part of one.

    Fields hold text, integers, booleans, enums, tuples and other models: no floats, and no mappings with
    keys from outside. A field at its default is not stored, so a released default can never change.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Body(Model):
    TYPE: ClassVar[str]
    # The rule set that must see this event when it is recorded, to judge it or to refuse it.
    JUDGED_BY: ClassVar[str | None] = None


class Input(Body):
    """Anything that is not a verdict."""

    # The fields that release 1.0 lacks, or the TYPE if it lacks that, each with the rule version that a run
    # needs in order to hold it. None if no rule reads it.
    ADDED: ClassVar[Mapping[str, str | None]] = {}
    ADDED_TO_ALL: ClassVar[Mapping[str, None]] = {"redacted": None}

    # Keyed hashes of an idempotency key and of the request made under it, joined by a colon.
    once: str | None = None
    # Values in its texts were replaced by tokens before it was signed.
    redacted: bool = False

    def additions(self) -> dict[str, str | None]:
        """Those of ADDED that this body uses."""
        given = vars(self)
        return {
            what: needs for what, needs, default in _added(type(self)) if given.get(what, what) != default
        }


@cache
def _added(model: type[Input]) -> list[tuple[str, str | None, object]]:
    """Each addition with what it needs, and the value at which it is not used."""
    return [
        (what, needs, None if what == model.TYPE else model.model_fields[what].default)
        for what, needs in {**model.ADDED_TO_ALL, **model.ADDED}.items()
    ]


class Verdict(Body):
    """Codes and figures only. Sentences and suggestions are added for display."""

    TYPE = VERDICT

    # The rule set and its version, as in "entailment/1".
    rules: str
    # Which verdict model this is. Each narrows it to one literal, with no default.
    kind: str
    # The index of the input that called for it.
    of: int
    # It rests on a callback, a model or an imported status, which replay reads and cannot redo.
    asserted: bool = False

    @property
    def outcome(self) -> str:
        """The one word that a list of verdicts shows."""
        raise NotImplementedError

    @property
    def adverse(self) -> bool:
        """Whether a person should look at it."""
        raise NotImplementedError

    @property
    def detail(self) -> str:
        """One short line on what lies behind the outcome. It may hold recorded text."""
        return ""


BodyT_co = TypeVar("BodyT_co", bound=Body, covariant=True)


@dataclass(frozen=True, slots=True)
class Event(Generic[BodyT_co]):
    """A body with the parts of its entry that a rule may read."""

    index: int
    time: str
    body: BodyT_co
