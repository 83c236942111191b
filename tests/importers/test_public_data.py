"""Real transcripts and traces, counted here with nothing but `json` and what each file is known to hold."""

import json
from itertools import groupby

import pytest

from tests.support.transcripts import bodies


def lines(path):
    return [json.loads(line)["exchanges"] for line in path.read_text().splitlines()]


def objects(value):
    if isinstance(value, dict):
        yield value
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(member)


def test_tau_bench(log, data):
    file = data / "transcripts/taubench-airline.json"
    messages = [message for conversation in json.loads(file.read_text()) for message in conversation["traj"]]
    report = log.import_files(file)
    assert (report.runs, report.calls, report.results, report.answers) == (100, 621, 621, 805)
    assert sum(report.standings.values()) == 805
    events = [event for run in log.runs() for event in log.events(run.id)]
    by_index = {event.index: event.body for event in events}
    results = [event.body for event in events if event.type == "result.served"]
    assert [(r.tool, by_index[r.call].call_id, r.result, r.failed) for r in results] == [
        (m["name"], m["tool_call_id"], m["content"], m["content"].startswith("Error"))
        for m in messages
        if m["role"] == "tool"
    ]
    assert [event.body.text for event in events if event.type == "answer.served"] == [
        m["content"] for m in messages if m["role"] == "assistant" and m["content"]
    ]
    assert log.import_files(file).unchanged == 100


def is_output(block):
    return block.get("name") == "final_result" and block.get("type") in ("tool_use", "function_call")


def test_anthropic_exchanges(log, data):
    file = data / "transcripts/anthropic-exchanges.jsonl"
    log.import_files(file)
    for run, exchanges in zip(log.runs(), lines(file), strict=True):
        blocks = list(objects(exchanges))
        made = {each["id"]: each["input"] for each in blocks if str(each.get("type")).endswith("tool_use")}
        served = {each["tool_use_id"] for each in blocks if "tool_use_id" in each}
        turns = [m for m in exchanges[0]["request"]["messages"] if m["role"] == "assistant"]
        turns += [exchange["response"] for exchange in exchanges]
        texts = sum(
            kind == "text" for turn in turns for kind, _ in groupby(b["type"] for b in turn["content"])
        )
        for output in {each["id"] for each in blocks if is_output(each)}:
            texts += 1
            del made[output]
        calls = bodies(log, "call.requested", run.id)
        assert {call.call_id: json.loads(call.arguments) for call in calls} == made
        assert (len(calls), run.results, run.answers) == (len(made), len(served), texts)
        assert {log.event(r.call).body.call_id for r in bodies(log, "result.served", run.id)} == served


def test_openai_responses_exchanges(log, data):
    file = data / "transcripts/openai-responses-exchanges.jsonl"
    log.import_files(file)
    for run, exchanges in zip(log.runs(), lines(file), strict=True):
        items = list(objects(exchanges))
        made = {i.get("call_id") or i["id"] for i in items if i.get("type") in ("function_call", "mcp_call")}
        served = {i.get("call_id") or i["id"]: i["output"] for i in items if isinstance(i.get("output"), str)}
        served |= {i["id"]: i["error"] for i in items if i.get("type") == "mcp_call" and i["error"]}
        made -= {i["call_id"] for i in items if is_output(i)}
        answered = objects([e["response"] for e in exchanges])
        texts = [
            i.get("text") or i["arguments"]
            for i in answered
            if i.get("type") == "output_text" or is_output(i)
        ]
        assert sorted(call.call_id for call in bodies(log, "call.requested", run.id)) == sorted(made)
        results = bodies(log, "result.served", run.id)
        assert [
            (log.event(r.call).body.call_id, json.loads(r.result) if r.failed else r.result) for r in results
        ] == list(served.items())
        assert [answer.text for answer in bodies(log, "answer.served", run.id)] == texts


def test_exchanges_logged_one_to_a_line_give_the_same_calls_results_and_answers(log, data, tmp_path):
    file = data / "transcripts/openai-responses-exchanges.jsonl"
    (tmp_path / "flat").write_text(
        "\n".join(json.dumps(each) for exchanges in lines(file) for each in exchanges)
    )
    assert log.import_files("flat").runs == 18
    assert log.import_files(file).unchanged == 18


@pytest.mark.parametrize(
    ("name", "tools", "results", "answers"),
    [
        ("genai-jaeger-kagent", ["helm_list_releases"], 1, 1),
        ("genai-tempo-kagent", ["helm_list_releases"], 1, 1),
        ("openinference-search-agent", ["tavily_search", "tavily_extract"], 2, 1),
        ("openinference-smolagents", ["web_search"], 0, 5),
    ],
)
def test_traces(log, data, name, tools, results, answers):
    file = data / f"traces/{name}.json"
    pairs = [
        (each["key"], each["value"].get("stringValue") if isinstance(each["value"], dict) else each["value"])
        for each in objects(json.loads(file.read_text()))
        if each.keys() >= {"key", "value"}
    ]
    said = {
        v for k, v in pairs if k in ("gen_ai.completion.0.content", "llm.output_messages.0.message.content")
    }
    # The arguments of a call of `final_answer`.
    said |= {
        json.loads(v)["answer"]
        for k, v in pairs
        if k.startswith("llm.output") and k.endswith(".arguments") and v.startswith('{"answer"')
    }
    served = {
        pair[1]
        for pair in pairs
        if pair[0].endswith(".content") and (pair[0].removesuffix("content") + "role", "tool") in pairs
    }
    report = log.import_files(file)
    assert (report.runs, report.results, report.answers) == (1, results, answers)
    assert [call.tool for call in bodies(log, "call.requested")] == tools
    assert {answer.text for answer in bodies(log, "answer.served")} == said
    assert {result.result for result in bodies(log, "result.served")} == served
    assert sum(report.gaps.values()) == len(tools) - results
    assert log.import_files(file).unchanged == 1
