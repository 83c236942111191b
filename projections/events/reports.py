"""A written report whose cited sentences are sourced claims. No rule reads it."""

from enum import StrEnum
from typing import ClassVar

from projections.events.base import Input, Model, Text


class ReportFormat(StrEnum):
    MARKDOWN = "markdown"
    HTML = "html"


class Lack(StrEnum):
    """Why a part of a report is no claim."""

    # A sentence with a figure.
    NO_CITATION = "no-citation"
    # A citation of a book or a local file, or one that is not defined.
    NO_ADDRESS = "no-address"
    # A link, or an entry among the references, that belongs to no sentence.
    NO_SENTENCE = "no-sentence"


class Placed(Model):
    """A sentence with one of its sources, as the report has them, and the claim that stands for the two."""

    claim: Text
    line: int
    statement: Text
    source_url: Text


class Unchecked(Model):
    line: int
    text: Text
    lack: Lack


class ReportSubmitted(Input):
    """One edition of a report. Its new claims are submitted just before it, in the same commit."""

    TYPE = "report.submitted"
    ADDED: ClassVar = {TYPE: None}

    name: Text
    format: ReportFormat
    # With lines that end in LF.
    text: Text
    submitted_by: Text
    claims: tuple[Placed, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
