"""Gathers from the evidence what an answer's arithmetic may draw on."""

from fractions import Fraction

from projections.events.quotes import ValueKind
from projections.values.v1.moments import Moments
from projections.values.v1.readings import Quantity
from projections.values.v1.search import Term, shown
from projections.values.v2.arithmetic import Background
from projections.values.v2.documents import Document, Origin
from projections.values.v2.evidence import Evidence
from projections.values.v2.operands import Operands

# How many of the latest results with figures lend operands, and how many of the last answers with values.
RESULTS = 8
LENDING = 3
_MESSAGES = 3


def background(evidence: Evidence, answers: list[list[Term]]) -> Background:
    """`answers` are the supported values of the last answers, the nearest first."""
    results: list[Operands] = []
    for document in evidence.near:
        if document.source.origin is Origin.RESULT and len(results) < RESULTS:
            operands = Operands(document, evidence.is_own)
            results += [operands] if operands.groups or operands.sheet else []
    messages = [document for document in evidence.near if document.source.origin is Origin.USER]
    return Background(
        earlier=[term for answer in answers[:LENDING] for term in answer],
        remembered=[term for answer in answers for term in answer],
        results=results,
        asked=_amounts(messages[0], evidence) if messages else [],
        moments=_moments(evidence, messages),
    )


def _amounts(message: Document, evidence: Evidence) -> list[Term]:
    figures = (figure for figures in message.figures.values() for figure in figures)
    values = (each.value for each in figures if not each.value.slight and evidence.is_own(each))
    numbers = (value.readings[0] for value in values if value.kind in (ValueKind.MONEY, ValueKind.NUMBER))
    return [
        Term(Fraction(each.size), each.unit, shown(each.size))
        for each in numbers
        if isinstance(each, Quantity)
    ][:2]


def _moments(evidence: Evidence, messages: list[Document]) -> Moments:
    moments = Moments(evidence)
    for message in reversed(messages[:_MESSAGES]):
        moments.hear(message.source.text)
    for document in reversed(evidence.near):
        for cell, figures in document.figures.items():
            for value in (figure.value for figure in figures if figure.value.kind is ValueKind.DATE):
                lead = f"{cell.field} {cell.text[max(0, value.start - 40) : value.start]}"
                moments.note(lead, value._replace(start=len(lead)))
    return moments
