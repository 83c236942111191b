"""What a source says about a conversation: whose it was, with which model, in which thread, and when."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from ledger.explain.periods import time_in
from ledger.importers.jsonvalues import Object, as_object, word
from ledger.redaction.subjects import PERSON_KEYS, RECORD_KEYS

# Keys and values, as in `projections.events.runs.Label`.
Labels: TypeAlias = tuple[tuple[str, str], ...]

THREADS = ("conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "threadId", "chat_id")

_KEYS = {
    "subject": RECORD_KEYS,
    "model": ("model", "model_name", "modelName", "model_id", "modelId", "modelVersion", "model_version"),
    "agent": ("agent_name", "agentName", "agent_id", "assistant_id"),
    "environment": ("environment",),
    "thread": THREADS,
}
_ALL_KEYS = {*PERSON_KEYS, *(key for keys in _KEYS.values() for key in keys)}
_NESTS = ("metadata", "meta", "response_metadata", "configurable")
# A longer value, or one of several lines, is content under a key that only sounds like a label's.
_NAME = re.compile(r"[^\n]{1,200}")


def labelled(**values: str | None) -> Labels:
    """As in `labelled(subject=user, model=None)`. Those with no value are left out."""
    return tuple((key, value) for key, value in values.items() if value and _NAME.fullmatch(value))


def labels_in(*holders: Object) -> Labels:
    """Those that these objects, or their metadata, have under the usual keys."""
    found: list[tuple[str, str]] = []
    for holder in holders:
        places = [holder, *(nest for key in _NESTS if (nest := as_object(holder.get(key))))]
        places = [place for place in places if not place.keys().isdisjoint(_ALL_KEYS)]
        for place in places:
            found += labelled(**{label: word(place, *keys) for label, keys in _KEYS.items()})
        if not any(word(place, *RECORD_KEYS) for place in places):
            found += labelled(subject=next(filter(None, map(_person, places)), None))
    return merged(found)


def id_in(record: Object) -> Labels:
    """The id of a record that is a whole conversation."""
    return labelled(id=word(record, "id", "_id", "uuid", "ticket_id", "case_id", "query_id", "question_id"))


def merged(*labels: Iterable[tuple[str, str]]) -> Labels:
    """Each once, in the order in which they first came."""
    return tuple(dict.fromkeys(label for each in labels for label in each))


def label(labels: Labels, key: str) -> str | None:
    return next((value for each, value in labels if each == key), None)


def happened(time: str | None) -> Labels:
    """The label for a source's time. One that cannot be read gives none."""
    return labelled(happened=time_in(time))


def _person(holder: Object) -> str | None:
    for key in PERSON_KEYS:
        if person := word(holder, key) or word(as_object(holder.get(key)), "id", "email", "name"):
            return person
    return None
