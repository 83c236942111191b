"""What Pydantic AI adds to the GenAI conventions."""

from ledger.importers.jsonvalues import as_list, as_object, parsed, word
from ledger.importers.traces.conventions.convention import Convention, Use
from ledger.importers.traces.spans import Span


def _output_tools(span: Span) -> list[str]:
    offered = as_object(parsed(span.attributes.get("model_request_parameters"))).get("output_tools")
    return [name for tool in as_list(offered) if (name := word(as_object(tool), "name"))]


def _use(span: Span) -> Use:
    return Use(given=span.attributes.get("tool_arguments"), returned=span.attributes.get("tool_response"))


CONVENTION = Convention(use=_use, output_tools=_output_tools)
