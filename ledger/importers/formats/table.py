"""Every format that can be imported."""

from ledger.importers.format import Format
from ledger.importers.formats import message_lines, message_list, otlp, request_log, rows, tau2
from ledger.importers.jsonvalues import Object

# A record belongs to the first that recognises it, so those with the plainest marks come last.
FORMATS: tuple[Format, ...] = (
    # Traces.
    otlp.OTLP,
    otlp.TEMPO,
    otlp.JAEGER,
    # The logs and exports of particular programs.
    tau2.FORMAT,
    # What any program may write.
    message_lines.FORMAT,
    rows.FORMAT,
    rows.BY_COLUMN,
    request_log.FORMAT,
    message_list.FORMAT,
)


def format_for(record: Object) -> Format | None:
    return next((each for each in FORMATS if each.recognises(record)), None)
