"""Google's Agent Development Kit."""

from ledger.importers.items import Item
from ledger.importers.jsonvalues import as_object, parsed, word
from ledger.importers.traces.conventions.convention import Convention, Kind, Use
from ledger.importers.traces.payloads import request_items, response_items
from ledger.importers.traces.spans import Span

_PREFIX = "gcp.vertex.agent."


def _kind(span: Span) -> Kind | None:
    """Parallel calls have one more span, which repeats their results together."""
    return Kind.OTHER if word(span.attributes, "gen_ai.tool.name") == "(merged tools)" else None


def _given(span: Span) -> list[Item]:
    request = as_object(parsed(span.attributes.get(_PREFIX + "llm_request")))
    return request_items(request) if request.get("contents") else []


def _answered(span: Span) -> list[Item]:
    return response_items(as_object(parsed(span.attributes.get(_PREFIX + "llm_response"))).get("content"))


def _use(span: Span) -> Use:
    given, returned = (span.attributes.get(_PREFIX + key) for key in ("tool_call_args", "tool_response"))
    # With capture off, it writes an empty object in place of each.
    return Use() if returned == "{}" else Use(given=given, returned=returned)


CONVENTION = Convention(
    kind=_kind, given=_given, answered=_answered, use=_use, labels={"thread": (_PREFIX + "session_id",)}
)
