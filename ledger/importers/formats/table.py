"""Every format that can be imported."""

from ledger.importers.format import Format
from ledger.importers.formats import (
    adk,
    atif,
    chatgpt,
    claude_code,
    codex,
    gemini_cli,
    inspect,
    jaeger,
    langfuse,
    langsmith,
    message_lines,
    message_list,
    mlflow,
    otlp,
    phoenix,
    request_log,
    rows,
    sharegpt,
    span_dump,
    tau2,
)
from ledger.importers.jsonvalues import Object

# A record belongs to the first that recognises it, so those with the plainest marks come last.
FORMATS: tuple[Format, ...] = (
    # Traces.
    otlp.TEMPO,
    otlp.OTLP,
    jaeger.FORMAT,
    langfuse.FORMAT,
    langsmith.FORMAT,
    mlflow.FORMAT,
    phoenix.FORMAT,
    span_dump.FORMAT,
    # The logs and exports of particular programs.
    claude_code.FORMAT,
    codex.FORMAT,
    gemini_cli.FORMAT,
    inspect.FORMAT,
    adk.FORMAT,
    atif.FORMAT,
    chatgpt.FORMAT,
    sharegpt.FORMAT,
    tau2.FORMAT,
    # What any program may write.
    message_lines.FORMAT,
    rows.FORMAT,
    rows.BY_COLUMN,
    rows.TURNS,
    request_log.FORMAT,
    message_list.FORMAT,
)


def format_for(record: Object) -> Format | None:
    return next((each for each in FORMATS if each.recognises(record)), None)
