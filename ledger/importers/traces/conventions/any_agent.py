"""Mozilla's any-agent. Only the first call to a model has its input, and the later ones go on from there."""

from ledger.importers.items import Call, Item
from ledger.importers.jsonvalues import as_list, as_object, content, first, parsed, word
from ledger.importers.traces.conventions.convention import Convention, Kind, Use, kind_under
from ledger.importers.traces.payloads import said
from ledger.importers.traces.spans import Span
from projections.events.conversation import Missing

_OUTPUT = ("gen_ai.output", "genai.output")
_kind = kind_under("gen_ai.operation.name", {Kind.MODEL: "call_llm"})


def _answered(span: Span) -> list[Item]:
    output = first(span.attributes, *_OUTPUT)
    calls: list[Item] = [
        Call(tool, content(call.get("tool.args") or "{}"))
        for call in map(as_object, as_list(parsed(output)))
        if (tool := word(call, "tool.name"))
    ]
    return calls or said([{"role": "assistant", "content": output}], Missing.ANSWER)


def _use(span: Span) -> Use:
    return Use(given=span.attributes.get("gen_ai.tool.args"), returned=first(span.attributes, *_OUTPUT))


CONVENTION = Convention(kind=_kind, answered=_answered, use=_use, goes_on=lambda span: bool(_kind(span)))
