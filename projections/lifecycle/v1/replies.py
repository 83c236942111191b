"""Reading a model's raw reply. Replay reads it again, so a recorded status cannot stray from it."""

import re
from dataclasses import dataclass

from projections import exactjson
from projections.events.lifecycle import DeviationType, Offered, Severity
from projections.exactjson import Json

MAX_FINDINGS = 20

_FENCED = re.compile(r"```(?:json|JSON)?(.*)```", re.DOTALL)
_TYPES = {each.value: each for each in DeviationType}
_SEVERITIES = {each.value: each for each in Severity}


@dataclass(frozen=True, slots=True)
class Opinion:
    """With neither support nor findings, the assessor could not judge."""

    support: str | None
    findings: tuple[Offered, ...]


def reply_object(reply: str) -> dict[str, Json] | None:
    """The one JSON object that a reply is, a code fence and a reasoning model's preamble aside."""
    text = reply.strip(" \t\r\n")
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip(" \t\r\n")
    fenced = _FENCED.fullmatch(text)
    value = exactjson.read(fenced[1] if fenced else text)
    return value if isinstance(value, dict) else None


def opinion_in(reply: str) -> Opinion | None:
    """None if the reply is malformed, or says one thing in its verdict and another in its findings."""
    fields = reply_object(reply) or {}
    # A model that is not held to the schema may leave out the outer object.
    if isinstance(inner := fields.get("opinion"), dict):
        fields = inner
    verdict, support = fields.get("verdict"), fields.get("supporting_excerpt")
    listed = fields.get("findings") or []
    if not isinstance(listed, list) or len(listed) > MAX_FINDINGS or not isinstance(support, str | None):
        return None
    findings = tuple(filter(None, map(_finding, listed)))
    if len(findings) < len(listed):
        return None
    if findings:
        return Opinion(None, findings) if verdict == "deviated" else None
    if verdict == "supported":
        return Opinion(support or "", ())
    return Opinion(None, ()) if verdict == "cannot_judge" else None


def _finding(value: Json) -> Offered | None:
    if not isinstance(value, dict):
        return None
    kind, severity = value.get("type"), value.get("severity")
    excerpt, explanation = value.get("excerpt") or "", value.get("explanation") or ""
    if not (
        isinstance(kind, str) and kind in _TYPES and isinstance(severity, str) and severity in _SEVERITIES
    ):
        return None
    if not isinstance(excerpt, str) or not isinstance(explanation, str):
        return None
    return Offered(
        type=_TYPES[kind], severity=_SEVERITIES[severity], excerpt=excerpt, explanation=explanation
    )
