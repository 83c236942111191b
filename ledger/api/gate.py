"""A pass or a failure over any judged answers, for CI, with its report in JUnit's XML."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree import ElementTree

from ledger.errors import InputError
from ledger.explain import reasons
from projections.events.standing import AnswerStanding, AnswerVerdict, CheckName, Code

DOUBTED = (AnswerStanding.ASK, AnswerStanding.NOT_SURE)
# XML 1.0 has no way to write these.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class GatedAnswer:
    run_name: str
    # The index of the `answer.served`.
    index: int
    standing: AnswerStanding
    # Why it fails the gate. Empty if it passes.
    faults: tuple[str, ...]


@dataclass(frozen=True)
class Gate:
    passed: bool
    answers: tuple[GatedAnswer, ...]
    # What fails the gate besides any answer, such as that there was none.
    problems: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.passed

    @property
    def failed(self) -> tuple[GatedAnswer, ...]:
        return tuple(answer for answer in self.answers if answer.faults)

    def junit(self) -> str:
        """One test case for each answer, with its run as the class, and one error for each problem."""
        tests, failures, errors = len(self.answers) + len(self.problems), len(self.failed), len(self.problems)
        totals = {
            "name": "claimledger",
            "tests": str(tests),
            "failures": str(failures),
            "errors": str(errors),
        }
        root = ElementTree.Element("testsuites", totals)
        suite = ElementTree.SubElement(root, "testsuite", totals)
        for answer in self.answers:
            case = ElementTree.SubElement(
                suite, "testcase", classname=answer.run_name, name=f"answer {answer.index}"
            )
            if answer.faults:
                failure = ElementTree.SubElement(case, "failure", type=answer.standing.value)
                failure.text = "\n".join(answer.faults)
                failure.set("message", " ".join(answer.faults))
        for number, problem in enumerate(self.problems, 1):
            case = ElementTree.SubElement(suite, "testcase", classname="gate", name=f"problem {number}")
            ElementTree.SubElement(case, "error", message=problem)
        ElementTree.indent(root)
        text = _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], ElementTree.tostring(root, "unicode"))
        return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def standings(words: Iterable[str] | str) -> frozenset[AnswerStanding]:
    """A misspelt one is refused, since a gate on it would never close."""
    named = [words] if isinstance(words, str) else list(words)
    for word in named:
        if word not in tuple(AnswerStanding):
            raise InputError(f"{word!r} is not a standing. Use one of {', '.join(AnswerStanding)}.")
    return frozenset(map(AnswerStanding, named))


def gate(
    judged: Iterable[tuple[str, AnswerVerdict]],
    fail_on: Iterable[str] | str = DOUBTED,
    allow_unchecked: bool = False,
    problems: Iterable[str] = (),
) -> Gate:
    """`judged` gives each verdict with the name of its run. `problems` say what could not be judged."""
    barred = standings(fail_on)
    answers = tuple(
        GatedAnswer(run, verdict.of, verdict.standing, _faults(verdict, barred, allow_unchecked))
        for run, verdict in judged
    )
    problems = (*problems, *(() if answers else ("No answer was judged.",)))
    return Gate(not problems and not any(answer.faults for answer in answers), answers, problems)


def _faults(
    verdict: AnswerVerdict, barred: frozenset[AnswerStanding], allow_unchecked: bool
) -> tuple[str, ...]:
    faults = []
    if verdict.standing in barred:
        faults.append(f"Its standing is {verdict.standing}.")
        faults += [reasons.sentence(reason, verdict.values) for reason in verdict.reasons]
    if not allow_unchecked:
        unchecked = [each for each in (*verdict.reasons, *verdict.notes) if each.code is Code.VALUE_UNCHECKED]
        faults += [reasons.sentence(reason, verdict.values) for reason in unchecked]
        if not unchecked and CheckName.VALUES in verdict.unreachable:
            faults.append("Its values could not be checked.")
    return tuple(dict.fromkeys(faults))
