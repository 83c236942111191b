"""Lists what programs may depend on, a fact to a line.

To accept additions: python -m tests.surface.listing
"""

import dataclasses
import inspect
import pkgutil
import re
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path

import typer
from pydantic import BaseModel

import ledger
from ledger.cli.commands import app


def _ours(thing):
    return getattr(thing, "__module__", "").startswith(("ledger.", "projections."))


def _function(name, function):
    yield f"{name}()"
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters):
        where = "keyword" if each.kind is each.KEYWORD_ONLY else f"position {place}"
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        default = "" if each.default is each.empty else f"={each.default!r}"
        yield f"{name}({stars}{each.name}{default}) {where}"


def _members(cls):
    """Each public member of a class, with the annotation of what it gives."""
    if dataclasses.is_dataclass(cls):
        yield from ((field.name, None, field.type) for field in dataclasses.fields(cls))
    if issubclass(cls, BaseModel):
        yield from ((name, None, field.annotation) for name, field in cls.model_fields.items())
    for base in filter(_ours, cls.__mro__):
        yield from ((name, None, "") for name in getattr(base, "_fields", ()))
        for name, member in vars(base).items():
            getter = member.fget if isinstance(member, property) else None
            getter = member.func if isinstance(member, cached_property) else getter
            if getter:
                yield name, None, getter.__annotations__["return"]
            elif inspect.isfunction(member) or isinstance(member, classmethod):
                yield name, getattr(cls, name), member.__annotations__.get("return", "")


def _classes():
    """By name, the classes that an annotation in the API can mean."""
    names = [
        module.name for module in pkgutil.walk_packages(import_module("ledger.api").__path__, "ledger.api.")
    ]
    modules = map(import_module, [*names, "ledger.audit.results", "ledger.explain.accounts"])
    return {
        name: found
        for module in modules
        for name, found in vars(module).items()
        if isinstance(found, type) and found.__module__ == module.__name__
    }


def _named(annotation, classes):
    for name in re.findall(r"[\w.]+", str(annotation)):
        module, _, last = name.rpartition(".")
        if f"{module}.".startswith(("ledger.", "projections.")):
            yield getattr(import_module(module), last)
        elif last in classes:
            yield classes[last]


def api():
    """The public names, and the fields of every result that they lead to."""
    classes, seen = _classes(), set()
    pending = [getattr(ledger, name) for name in ledger.__all__]
    yield from (f"ledger.{name}" for name in ledger.__all__)
    while pending:
        thing = pending.pop()
        if thing in seen:
            continue
        seen.add(thing)
        if inspect.isfunction(thing):
            yield from _function(thing.__name__, thing)
        elif issubclass(thing, Enum):
            yield from (f"{thing.__name__}.{each.name} = {each.value}" for each in thing)
        else:
            if issubclass(thing, Exception):
                yield from (f"{thing.__name__} is a {base.__name__}" for base in thing.__mro__[1:-3])
            for name, function, gives in _members(thing):
                if not name.startswith("_"):
                    place = f"{thing.__name__}.{name}"
                    yield from _function(place, function) if function else [place]
                    pending += _named(gives, classes)


def _command(name, command):
    yield name
    arguments = 0
    for each in command.params:
        traits = [word for word in ("required", "multiple", "is_flag") if getattr(each, word, False)]
        if each.default not in (None, False):
            traits.append(f"default {each.default}")
        if each.param_type_name == "argument":
            arguments += 1
            yield " ".join([name, f"argument {arguments}{'...' if each.nargs == -1 else ''}", *traits])
        else:
            yield from (" ".join([name, flag, *traits]) for flag in (*each.opts, *each.secondary_opts))
    for part, subcommand in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {part}", subcommand)


def commands():
    group = typer.main.get_command(app)
    for name in group.list_commands(None):
        yield from _command(name, group.get_command(None, name))


LISTINGS = {Path(__file__).with_name(f"{listing.__name__}.txt"): listing for listing in (api, commands)}

if __name__ == "__main__":
    for file, listing in LISTINGS.items():
        file.write_text("".join(f"{line}\n" for line in sorted(set(listing()))), encoding="utf-8")
