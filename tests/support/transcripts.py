"""Small invented conversations and spans, and a way to read back what an import recorded."""

import json
from pathlib import Path


def user(text):
    return {"role": "user", "content": text}


def says(text):
    return {"role": "assistant", "content": text}


def calls(tool, arguments="{}", call_id="c1"):
    call = {"id": call_id, "type": "function", "function": {"name": tool, "arguments": arguments}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def gives(result, call_id="c1"):
    return {"role": "tool", "tool_call_id": call_id, "content": result}


def fare_chat(answer="The fare is $412.50."):
    return [user("What is the fare?"), calls("fare"), gives('{"fare": 412.50}'), says(answer)]


# What `story` gives of it.
FARE = [
    "user: What is the fare?",
    "call fare {}",
    'result fare {"fare": 412.50}',
    "answer: The fare is $412.50.",
]


def save(*records, name="chat.jsonl"):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def span(number, attributes, *, parent=1, start=None, end=None, trace="ab" * 16, **more):
    start = number * 10 if start is None else start
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": f"span {number}",
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(end or start + 5),
        "attributes": [
            {"key": key, "value": {"stringValue": value if isinstance(value, str) else json.dumps(value)}}
            for key, value in attributes.items()
        ],
        **more,
    }


def root(**more):
    return span(1, {}, parent=None, end=1000, **more)


def model_span(number, given=None, answered=None, also=(), **more):
    sides = {"gen_ai.input.messages": given, "gen_ai.output.messages": answered, **dict(also)}
    return span(number, {"gen_ai.operation.name": "chat"} | {k: v for k, v in sides.items() if v}, **more)


def tool_span(number, result=None, *, tool="fare", call_id="c1", arguments="{}", **more):
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool}
    content = {"gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": result} if result else {}
    return span(number, attributes | content | ({"gen_ai.tool.call.id": call_id} if call_id else {}), **more)


def export(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def imported(log, *spans, **options):
    return log.import_files(save(export(*spans)), **options)


def send(log, *spans, **options):
    received = log.receive_spans(json.dumps(export(*spans)).encode(), **options)
    return received.accepted, received.duplicate, received.rejected


def settle(log):
    return log.settle_traces(quiet=0, patience=0)


def bodies(log, event_type, run=None):
    runs = [run] if run else [each.id for each in log.runs() if not each.erased]
    return [event.body for each in runs for event in log.events(each) if event.type == event_type]


def story(log, run=None):
    """The conversation of one run, or of the only one: a short line for each event."""
    (run,) = [run] if run else [each.id for each in log.runs()]
    lines = {
        "message.recorded": lambda body: f"{body.role}: {body.text}",
        "call.requested": lambda body: f"call {body.tool} {body.arguments}",
        "result.served": lambda body: f"{'error' if body.failed else 'result'} {body.tool} {body.result}",
        "answer.served": lambda body: f"answer: {body.text}",
        "gap.noted": lambda body: f"gap {body.missing}",
    }
    return [lines[event.type](event.body) for event in log.events(run) if event.type in lines]


def value_statuses(log):
    verdicts = [record.verdict for record in log.verdicts() if record.kind == "answer"]
    return [finding.status for verdict in verdicts for finding in verdict.values]


def labels_of(log, run):
    return [(each.key, each.value) for body in bodies(log, "run.labelled", run) for each in body.labels]


def spoken(log, run=None):
    """The same, without system prompts, and with each sub-agent's scope and the mark of its reply."""
    (run,) = [run] if run else [each.id for each in log.runs()]
    told = ("message.recorded", "call.requested", "result.served", "answer.served", "gap.noted")
    events = [event.body for event in log.events(run) if event.type in told]
    return [
        (f"[{body.scope}] " if getattr(body, "scope", None) else "")
        + line
        + (f" <{body.from_scope}" if getattr(body, "from_scope", None) else "")
        for body, line in zip(events, story(log, run), strict=True)
        if not line.startswith("system: ")
    ]


def flagged(report):
    return [value for answer in report.unsupported for value in answer.values]
