"""LangSmith's runs, as its SDK sends them over OTLP. Its exports are stored in the same attributes."""

from ledger.importers.jsonvalues import as_object, word
from ledger.importers.traces.conventions.convention import Convention, Kind, Use, kind_under
from ledger.importers.traces.payloads import decoded, previous_response, unwrapped
from ledger.importers.traces.spans import Span

# The GenAI convention reads a model's messages from these.
INPUTS, OUTPUTS = "gen_ai.prompt", "gen_ai.completion"

_KINDS = {
    Kind.MODEL: "llm",
    Kind.TOOL: "tool",
    Kind.RETRIEVAL: "retriever",
    Kind.CHAIN: "chain",
    Kind.OTHER: "embedding prompt parser",
}
_kind = kind_under("langsmith.span.kind", _KINDS)


def _use(span: Span) -> Use:
    if not _kind(span):
        return Use()
    given, returned = span.attributes.get(INPUTS), span.attributes.get(OUTPUTS)
    return Use(given=given, returned=None if decoded(returned) == {} else unwrapped(returned, "output"))


CONVENTION = Convention(
    kind=_kind,
    use=_use,
    response=lambda span: word(as_object(decoded(span.attributes.get(OUTPUTS))), "id"),
    previous=lambda span: previous_response(span.attributes.get(INPUTS)),
    labels={"model": ("langsmith.metadata.ls_model_name",)},
    metadata=("langsmith.metadata.",),
)
