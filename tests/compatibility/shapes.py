"""Lists the facts about the fold and the event models on which a stored ledger depends, one to a line.

It runs as a script under any release, so that one's lines can be held against another's.
"""

import dataclasses
import inspect
import pkgutil
import sys
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import get_args, get_origin

from pydantic import BaseModel

from projections import events, fold, ruleset, versions
from projections.events import catalogue
from projections.events.base import Event
from projections.events.runs import RunOpened
from projections.events.standing import RulesDeclared
from projections.history import ListHistory

PINNED = Path(__file__).with_suffix(".txt")
# Version 1 reads a model's reply or an imported status by whether it is one of these. With a further member,
# what it once found malformed or unknown would get another verdict.
CLOSED = ("ClaimStatus", "DeviationType", "Severity")


def _classes(base):
    for found in pkgutil.iter_modules(events.__path__, "projections.events."):
        for each in vars(import_module(found.name)).values():
            if inspect.isclass(each) and issubclass(each, base) and each.__module__ == found.name:
                yield each


def _type(annotation):
    if origin := get_origin(annotation):
        name = {"UnionType": "Union"}.get(origin.__name__, origin.__name__)
        return f"{name}[{', '.join(map(_type, get_args(annotation)))}]"
    return getattr(annotation, "__name__", None) or repr(annotation)


def _models():
    for model in _classes(BaseModel):
        name, hooks = model.__name__, model.__pydantic_decorators__
        yield f"{name} has the settings {sorted(model.model_config.items())}"
        validators = [key for kind in dataclasses.fields(hooks) for key in getattr(hooks, kind.name)]
        yield f"{name} has the validators and serialisers {validators}"
        required = sorted(key for key, field in model.model_fields.items() if field.is_required())
        yield f"{name} needs {required}"
        for constant in ("TYPE", "JUDGED_BY"):
            yield f"{name}.{constant} is {getattr(model, constant, None)}"
        for key, field in model.model_fields.items():
            stored = field.serialization_alias or key, field.validation_alias or key, field.exclude
            yield f"{name}.{key} is {_type(field.annotation)} {field.metadata}, stored as {stored}"
            yield f"{name}.{key} defaults to {field.get_default(call_default_factory=True)!r}"
    for word, model in (catalogue.inputs() | catalogue.verdicts()).items():
        yield f"{word} is read as {model.__name__}"
    for at, field in enumerate(dataclasses.fields(Event)):
        yield f"Event field {at} is {field.name}"


def _words():
    for words in _classes(Enum):
        properties = [name for name, each in vars(words).items() if isinstance(each, property)]
        for at, word in enumerate(words):
            yield f"{words.__name__} member {at} is {word.name} = {word.value!r}"
            yield from (
                f"{words.__name__}.{word.name}.{name} is {getattr(word, name)}" for name in properties
            )
        if words.__name__ in CLOSED:
            yield f"{words.__name__} is closed, with {len(words)} members"


def _fold():
    for owner in (fold.Fold, fold.History, ruleset.RunContext, ruleset.RuleSet, ruleset.Absorbing):
        for name, member in vars(owner).items():
            if not name.startswith("_"):
                parameters = inspect.signature(getattr(member, "fget", member)).parameters.values()
                needed = [each.name for each in parameters if each.default is each.empty]
                yield f"{owner.__name__}.{name} is a {type(member).__name__} of {needed}"
    # A rule set is told by these members, and the first versions cannot gain one.
    for protocol in (ruleset.RuleSet, ruleset.Absorbing):
        yield f"{protocol.__name__} asks for {sorted(name for name in vars(protocol) if name[0] != '_')}"
    yield f"Refused is a {ruleset.Refused.__base__.__name__}"
    yield from (f"{name}/{number} is known" for name, known in versions.RULE_SETS.items() for number in known)
    yield from (f"{each} controls the fold" for each in fold._CONTROL)
    first = [f"{name}/1" for name in ("entailment", "evidence", "lifecycle", "standing", "values")]
    run = fold.Fold("ab" * 16, ListHistory())
    for index, body in enumerate((RunOpened(name="run", versions=first), RulesDeclared(rules="{}"))):
        run.step(Event(index, "", body))
        for event_type, model in catalogue.inputs().items():
            yield f"After {body.TYPE}, {event_type} is judged by {run.judges(model.model_construct())}"


def lines():
    return {*_models(), *_words(), *_fold()}


if __name__ == "__main__":
    text = "\n".join(sorted(lines()))
    if sys.argv[1:] == ["--pin"]:
        PINNED.write_text(f"{text}\n", encoding="utf-8")
    else:
        print(text)
