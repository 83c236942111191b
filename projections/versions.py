"""Every version of every rule set. A released version never changes: a correction is the next one."""

from collections.abc import Callable

from projections.ruleset import RuleSet, RunContext


def _entailment_1(context: RunContext) -> RuleSet:
    from projections.entailment.rules import Entailment

    return Entailment(context)


def _values_1(context: RunContext) -> RuleSet:
    from projections.values.rules import Quotes

    return Quotes(context)


def _standing_1(context: RunContext) -> RuleSet:
    from projections.standing.rules import Standing

    return Standing(context)


def _evidence_1(context: RunContext) -> RuleSet:
    from projections.evidence.rules import Evidence

    return Evidence(context)


def _lifecycle_1(context: RunContext) -> RuleSet:
    from projections.lifecycle.rules import Lifecycle

    return Lifecycle(context)


# Each is imported when a run first needs it.
RULE_SETS: dict[str, dict[int, Callable[[RunContext], RuleSet]]] = {
    "entailment": {1: _entailment_1},
    "evidence": {1: _evidence_1},
    "lifecycle": {1: _lifecycle_1},
    "standing": {1: _standing_1},
    "values": {1: _values_1},
}


def latest() -> tuple[str, ...]:
    """What a new run pins."""
    return tuple(f"{name}/{max(versions)}" for name, versions in RULE_SETS.items())


def superseded(rules: str) -> bool:
    """Whether this release has a later version than `rules`, as in "entailment/1"."""
    return rules.partition("/")[0] in RULE_SETS and rules not in latest()
