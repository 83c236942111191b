"""Builds calls and answers with the outcome of the schema that the rules give them."""

from ledger.rules.rules_file import rulebook
from projections import exactjson
from projections.events.standing import AnswerServed, CallRequested, SchemaOutcome
from projections.exactjson import Json
from projections.standing.v1 import Rulebook, Tool, arguments_of, json_within


def call_requested(
    rules: str | None,
    tool: str,
    arguments: str,
    *,
    call_id: str | None = None,
    source_time: str | None = None,
) -> CallRequested:
    """A call that has already been made, for rules applied afterwards. `rules` is from `rules_text`."""
    given = arguments_of(arguments) if rules else None
    validated = None if not rules or given is None else call_outcome(rulebook(rules).tool(tool), given)
    return CallRequested(
        tool=tool, arguments=arguments, call_id=call_id, source_time=source_time, validated=validated
    )


def answer_served(rules: str | None, text: str, *, source_time: str | None = None) -> AnswerServed:
    """An answer that has already been given, for rules applied afterwards."""
    validated = answer_outcome(rulebook(rules), text) if rules else None
    return AnswerServed(text=text, source_time=source_time, validated=validated)


def call_outcome(tool: Tool, arguments: dict[str, Json]) -> SchemaOutcome | None:
    if tool.schema is None:
        return None
    from ledger.rules.schemas import outcome_of

    return outcome_of(tool.schema, arguments, awaited=tool.missing(arguments))


def answer_outcome(book: Rulebook, text: str) -> SchemaOutcome | None:
    """Prose is held to the schema as one string."""
    if book.schema is None:
        return None
    from ledger.rules.schemas import outcome_of

    return outcome_of(book.schema, exactjson.read(json_within(text) or text))
