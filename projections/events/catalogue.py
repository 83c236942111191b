"""Finds the model of a stored body. What is stored only ever selects from the models listed here."""

from functools import cache
from types import ModuleType
from typing import get_args

from projections.events.base import VERDICT, Body, Verdict


class NewerRelease(Exception):
    """The log holds an event type, verdict or rule version that this release does not know."""


def _modules() -> tuple[ModuleType, ...]:
    from projections.events import (
        claims,
        conversation,
        evidence,
        lifecycle,
        log,
        quotes,
        reports,
        reviews,
        runs,
        standing,
        traces,
    )

    return (log, runs, conversation, claims, quotes, standing, evidence, lifecycle, traces, reviews, reports)


@cache
def _models() -> tuple[type[Body], ...]:
    return tuple(
        model
        for module in _modules()
        for model in vars(module).values()
        if isinstance(model, type) and issubclass(model, Body) and model.__module__ == module.__name__
    )


@cache
def inputs() -> dict[str, type[Body]]:
    """By event type."""
    return {model.TYPE: model for model in _models() if "TYPE" in vars(model)}


@cache
def verdicts() -> dict[str, type[Verdict]]:
    """By kind."""
    return {
        kind: model
        for model in _models()
        if issubclass(model, Verdict)
        for kind in get_args(model.model_fields["kind"].annotation)
    }


def model_of(event_type: str, kind: object = None) -> type[Body]:
    if event_type != VERDICT:
        model, unknown = inputs().get(event_type), f"the event type {event_type!r}"
    else:
        model, unknown = verdicts().get(str(kind)), f"the verdict kind {kind!r}"
    if model is None:
        raise NewerRelease(f"{unknown} is unknown to this release of claimledger; a newer one is needed")
    return model
