"""Entailment, on the TAT-QA derivations and against Z3."""

import json
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from ledger.jsonwrite import json_text
from projections import exactjson
from projections.entailment.v1.judge import Judge
from projections.entailment.v1.world import World
from projections.events.conversation import ResultServed
from scripts.evaluation.derivations import Derivation, read_derivation
from scripts.evaluation.generated_claims import operand_of, problems, value_of, z3_monotone, z3_verdict

SEED, GENERATED = 2026, 5000


def report(data: Path) -> None:
    _report_derivations(data / "figures/tatqa-dev.json")
    print()
    _report_generated()


def verdict_on(claim: str, result: str, declare: str | None) -> str:
    served = ResultServed(tool="figures", arguments="{}", result=result, declare=declare)
    return Judge(World.of(served), lambda receipt: None).rule(exactjson.loads(claim)).verdict.value


def within_rounding(derivation: Derivation, answer: Decimal, *, exact: bool = True) -> str:
    """The verdict on two claims together: the formula is within half a unit of the answer's last place."""
    half = Decimal(5).scaleb(int(answer.as_tuple().exponent) - 1)
    result, declare = json_text(derivation.figures), '{"precision": {"*": "exact"}}' if exact else None
    left = operand_of(derivation.formula)
    verdicts = {
        verdict_on(json_text({"op": op, "left": left, "right": wall, "scope": "marginal"}), result, declare)
        for op, wall in ((">=", answer - half), ("<=", answer + half))
    }
    return "refuted" if "refuted" in verdicts else min(verdicts - {"entailed"}, default="entailed")


def _report_derivations(file: Path) -> None:
    tables = json.loads(file.read_text(encoding="utf-8"), parse_float=Decimal)
    questions = [
        each for table in tables for each in table["questions"] if each["answer_type"] == "arithmetic"
    ]
    correct: Counter[str] = Counter()
    perturbed: Counter[str] = Counter()
    as_printed: Counter[str] = Counter()
    notes = []
    for question in questions:
        text, answer = question["derivation"].strip(), Decimal(question["answer"])
        try:
            derivation = read_derivation(text, question["scale"])
        except ValueError as error:
            notes.append(f"not converted: {text} ({error})")
            continue
        verdict = within_rounding(derivation, answer)
        correct[verdict] += 1
        if verdict != "entailed":
            notes.append(f"{verdict}: {text} is {_value(derivation)}, given as {answer} {question['scale']}")
            continue
        as_printed[within_rounding(derivation, answer, exact=False)] += 1
        unit = Decimal(1).scaleb(int(answer.as_tuple().exponent))
        perturbed.update(within_rounding(derivation, answer + units * unit) for units in (-2, 2))
    print(f"TAT-QA: {len(questions)} arithmetic questions, {correct.total()} converted")
    print(f"  the given answer, on exact figures: {_listed(correct)}")
    print(f"  those entailed, moved two units of the last place up and down: {_listed(perturbed)}")
    print(f"  those entailed, with decimal figures taken as rounded: {_listed(as_printed)}")
    for note in notes:
        print(f"  {note}")


def _value(derivation: Derivation) -> str:
    figures = {name: Fraction(value) for name, value in derivation.figures.items()}
    try:
        return f"{float(value_of(derivation.formula, figures)):.10g}"
    except ZeroDivisionError:
        return "a division by zero"


def _report_generated() -> None:
    agreed: Counter[str] = Counter()
    differed: Counter[str] = Counter()
    for problem in problems(SEED, GENERATED):
        ours, theirs = verdict_on(problem.claim, problem.result, problem.declare), z3_verdict(problem)
        if ours == theirs:
            agreed[ours] += 1
        elif theirs is None:
            differed[f"{ours} where Z3 gave up"] += 1
        else:
            shape = "monotone" if z3_monotone(problem) else "not shown monotone"
            differed[f"{ours} where Z3 says {theirs} ({shape})"] += 1
    print(f"Z3: {GENERATED} generated claims, seed {SEED}")
    print(f"  the same verdict: {agreed.total()} ({_listed(agreed)})")
    print(f"  another: {differed.total()}" + (f" ({_listed(differed)})" if differed else ""))


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {word}" for word, count in counts.most_common())
