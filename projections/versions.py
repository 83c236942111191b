"""Every version of every rule set: what each is made of, and which go together.

A released version never changes: a correction is the next one. Each is imported when a run first needs it.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from projections.events.base import Body, Input
from projections.events.runs import RunOpened, VersionsRaised
from projections.ruleset import Refused, RuleSet, RunContext


@dataclass(frozen=True, slots=True)
class Version:
    make: Callable[[RunContext], RuleSet]
    # The versions whose code it runs. A run cannot pin it beside another version of those rule sets.
    uses: tuple[str, ...] = ()


def _entailment_1(context: RunContext) -> RuleSet:
    from projections.entailment import v1

    return v1.Entailment(context)


def _values_1(context: RunContext) -> RuleSet:
    from projections.values import v1

    return v1.Quotes(context, "values/1", v1.ValueRecord)


def _standing_1(context: RunContext) -> RuleSet:
    from projections.entailment import v1 as claims
    from projections.standing import v1
    from projections.values.v1 import ValueRecord

    if "values" not in context.versions:
        raise Refused("this run pins no version of the values rules")
    return v1.Standing(context, v1.Parts("standing/1", v1.CHECKS, v1.parse_rules, ValueRecord(), claims))


def _values_2(context: RunContext) -> RuleSet:
    from projections.values import v1, v2

    return v1.Quotes(context, "values/2", v2.ValueRecord)


def _standing_2(context: RunContext) -> RuleSet:
    from projections.entailment import v1 as claims
    from projections.standing import v1, v2
    from projections.values.v2 import ValueRecord

    if "values" not in context.versions:
        raise Refused("this run pins no version of the values rules")
    values = ValueRecord()
    parts = v1.Parts("standing/2", v2.CHECKS, v1.parse_rules, values, v2.Conditions(claims))
    return v2.Standing(context, parts, values)


def _evidence_1(context: RunContext) -> RuleSet:
    from projections.evidence import v1

    return v1.Evidence(context, v1.Parts("evidence/1", v1.attest))


def _lifecycle_1(context: RunContext) -> RuleSet:
    from projections.lifecycle import v1

    return v1.Lifecycle(context, v1.Parts("lifecycle/1", v1.Claims(), v1.Source, v1.judge))


def _evidence_2(context: RunContext) -> RuleSet:
    from projections.evidence import v2

    return v2.Evidence(context, v2.Parts("evidence/2", v2.attest))


def _lifecycle_2(context: RunContext) -> RuleSet:
    from projections.lifecycle import v2

    return v2.Lifecycle(context, v2.parts("lifecycle/2", context))


RULE_SETS: dict[str, dict[int, Version]] = {
    "entailment": {1: Version(_entailment_1)},
    "evidence": {1: Version(_evidence_1), 2: Version(_evidence_2)},
    "lifecycle": {
        1: Version(_lifecycle_1, uses=("evidence/1",)),
        2: Version(_lifecycle_2, uses=("evidence/2",)),
    },
    "standing": {
        1: Version(_standing_1, uses=("entailment/1", "values/1")),
        2: Version(_standing_2, uses=("entailment/1", "values/2")),
    },
    "values": {1: Version(_values_1), 2: Version(_values_2)},
}


def latest() -> tuple[str, ...]:
    """What a new run pins."""
    return tuple(f"{name}/{max(versions)}" for name, versions in RULE_SETS.items())


def newer_than(pinned: Mapping[str, int], names: Collection[str]) -> tuple[str, ...]:
    """The latest versions of these rule sets, where a run is behind."""
    return tuple(
        each
        for each in latest()
        if (name := _parts(each)[0]) in names and _parts(each)[1] != pinned.get(name)
    )


def superseded(rules: str) -> bool:
    """Whether this release has a later version than `rules`, as in "entailment/1"."""
    return rules.partition("/")[0] in RULE_SETS and rules not in latest()


def check_together(pinned: Mapping[str, int]) -> None:
    """Raises Refused."""
    for name, version in pinned.items():
        for used in RULE_SETS[name][version].uses:
            other, number = _parts(used)
            if pinned.get(other, number) != number:
                raise Refused(f"{name}/{version} goes with {used}, and not with {other}/{pinned[other]}")


def check_understood(body: Input, pinned: Mapping[str, int]) -> None:
    """Raises Refused if the run's rules are older than something in the body, and so would misread it."""
    for what, needed in body.additions().items():
        name, number = _parts(needed or "/0")
        if pinned.get(name, 0) < number:
            raise Refused(
                f"{what} needs {needed}, and this run is held to older rules."
                " Call raise_versions() on the run first: from the shell, `claimledger raise-versions RUN`."
            )


def known_to_first_release(body: Body) -> bool:
    """Whether release 1.0 can write to a ledger that holds this body."""
    if isinstance(body, RunOpened | VersionsRaised) and any(_parts(each)[1] > 1 for each in body.versions):
        return False
    return not (isinstance(body, Input) and body.additions())


def _parts(rules: str) -> tuple[str, int]:
    name, _, number = rules.partition("/")
    return name, int(number)
