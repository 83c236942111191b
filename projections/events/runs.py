"""Events that open a run and say under which rules it is judged."""

from collections.abc import Iterable
from typing import ClassVar

from projections.events.base import Body, Event, Input, Model, Text

HAPPENED = "happened"


class Imported(Model):
    """Where an imported run came from. Its signatures date from the import, not from the conversation."""

    format: str
    source: Text


class RunOpened(Input):
    TYPE = "run.opened"

    name: Text
    # The version of each rule set, as in "entailment/1".
    versions: tuple[str, ...]
    imported: Imported | None = None


class VersionsRaised(Input):
    """Later verdicts of the run use these versions. None may be lower than the one it replaces."""

    TYPE = "versions.raised"

    versions: tuple[str, ...]


class Label(Model):
    """`subject` (the user or customer), `model`, `agent`, `environment` and `thread` have a fixed meaning.

    So has `happened`: when the conversation began by its source's own clock, in RFC 3339.
    """

    key: Text
    value: Text


class RunLabelled(Input):
    """Labels are only added, so a key may have several values, as when a run changes its model."""

    TYPE = "run.labelled"
    ADDED: ClassVar = {TYPE: None}

    labels: tuple[Label, ...]
    # If any is redacted: the digest that the same key gives to the empty text, by which another key is told.
    key_check: str | None = None


def labels_among(events: Iterable[Event[Body]]) -> dict[str, list[str]]:
    """Each key's values, in the order given."""
    labels: dict[str, list[str]] = {}
    for event in events:
        for label in event.body.labels if isinstance(event.body, RunLabelled) else ():
            labels.setdefault(label.key, []).append(label.value)
    return labels


class ImportMarked(Input):
    """How much of an outside conversation the run holds, so that importing it again adds only what is new."""

    TYPE = "import.marked"

    # Keyed hashes under which the conversation can be looked up. They outlive an erasure.
    lookups: tuple[str, ...]
    # How many of the conversation's items have been recorded so far.
    items: int
