import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.http.bodies import members
from projections.events.encoding import bytes_of

RESULT = '{"tool": "noise", "arguments": {"line": 3}, "result": {"sd": 11.40, "samples": 120}}'


def stored(api, reply):
    return api.log.event(reply["index"]).body


def test_a_conversation_gives_what_the_command_line_gives(api, run, name, cli):
    def same(reply, *command, stdin=""):
        printed = cli(*command, "--ledger", api.log.path, "--json", stdin=stdin).json
        changing = dict.fromkeys(("index", "receipt", "text", "values"))
        assert list(reply) == list(printed) and reply | changing == printed | changing
        return reply

    tell, claim = api.writer.tell, '{"op": "==", "left": "sd", "right": 12, "scope": "marginal"}'
    same(tell(f"{run}/messages", {"role": "user", "text": "Line 3?"}), "message", "user", "3", "--run", name)
    receipt = same(tell(f"{run}/results", RESULT), "record", "t", "-", "--run", name, stdin="1")["receipt"]
    checked = tell(f"{run}/checks", f'{{"receipt": "{receipt}", "claims": [{claim}]}}')
    assert same(checked, "check", receipt, "-", stdin=claim)["claims"][0]["verdict"] == "refuted"
    quoted = tell(f"{run}/quotes", {"receipt": receipt, "sentence": "It is 11.4 over 130 samples."})
    assert same(quoted, "quote", receipt, "It is 11.4 over 130 samples.")["unsupported"] == ["130"]
    answer = tell(f"{run}/answers", {"answer": "It is 11.40."})
    assert same(answer, "answer", "It is 11.40.", "--run", name)["standing"] == "consistent"
    same(tell(f"{run}/calls", {"tool": "noise"}), "call", "noise", "--run", name)


@pytest.mark.parametrize(
    "value",
    [
        '{ "a" : 7.10,\n "b": 7.0, "c": 1E+2, "d": -0, "e": "\\u00e9" }',
        '{"a": 1, "a": 2}',
        "[NaN, -Infinity]",
        "9" * 5000,
        "[" * 30_000 + "]" * 30_000,
        "null",
    ],
    ids=["spellings", "repeated", "constants", "long", "deep", "null"],
)
def test_a_result_is_recorded_as_it_was_spelled(api, run, value):
    reply = api.writer.tell(f"{run}/results", f'{{"result":  {value} , "tool": "t", "arguments": {value}}}')
    assert stored(api, reply).result == value
    assert stored(api, reply).arguments == ("{}" if value == "null" else value)


def test_a_string_is_its_own_text_whatever_its_bytes(api, run):
    body = b'\xef\xbb\xbf{"tool": "t", "result": "{\\"a\\": 7.10} \\u0000 caf\xe9 \\udcff"}'
    assert (
        bytes_of(stored(api, api.writer.tell(f"{run}/results", body)).result)
        == b'{"a": 7.10} \0 caf\xe9 \xff'
    )


def test_spelling_decides_a_verdict_and_survives_the_reply(api, run):
    verdicts = []
    for spelled in ("7.10", "7.1"):
        receipt = api.writer.tell(f"{run}/results", f'{{"tool": "t", "result": {{"x": {spelled}}}}}')[
            "receipt"
        ]
        claim = '{"op": "<=", "left": "x", "right": 7.120, "scope": "marginal"}'
        reply = api.writer.post(f"{run}/checks", content=f'{{"receipt": "{receipt}", "claims": {claim}}}')
        assert '"right": 7.120' in reply.text
        verdicts.append(reply.json()["entailed"])
    assert verdicts == [True, False]


def test_a_batch_is_recorded_whole_or_not_at_all(api, run):
    size = api.log.size
    refused = api.writer.tell(
        f"{run}/results/batch", f'{{"results": [{RESULT}, {{"tool": "t"}}]}}', status=400
    )
    assert refused["message"] == 'The body, "results.1.result": it is required.' and api.log.size == size
    replies = api.writer.tell(
        f"{run}/results/batch", f'{{"results": [{RESULT} , {{"tool":"t","result":1.0}}]}}'
    )
    assert [stored(api, each).result for each in replies] == ['{"sd": 11.40, "samples": 120}', "1.0"]


@pytest.mark.parametrize("odd", ["a/b", "a%2Fb", "100% é?#", "x/results", " a ", "f" * 32])
def test_any_name_is_a_runs_name_and_its_id_reaches_the_same_run(api, odd):
    said = {"role": "user", "text": "Hello"}
    assert api.writer.tell(f"/v1/runs/{quote(odd, safe='')}/messages", said)["run"] == odd
    assert api.writer.tell(f"/v1/runs/{api.log.summary(odd).id}/messages", said)["run"] == odd
    assert api.auditor.ask(f"/v1/runs/{quote(odd, safe='')}")["events"] == 3


def test_findings_steps_and_judgements_are_filed(api, run):
    tell = api.writer.tell
    receipt = tell(f"{run}/results", RESULT)["receipt"]
    assert stored(api, tell(f"{run}/findings", {"text": "Loud", "relies_on": [receipt]})).relies_on == (
        receipt,
    )
    assert stored(api, tell(f"{run}/steps", '{"name": "sum", "wrote": {"x": 1.50}}')).wrote == '{"x": 1.50}'
    assert (
        stored(api, tell(f"{run}/judgements", {"receipt": receipt, "by": "c", "passed": False})).passed
        is False
    )


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("", '"result": it is required'),
        ("[]", "it must be a JSON object"),
        ('{"tool": "t", "result": 1,}', "line 1, column 27"),
        ('{"tool": "t", "result": 1} x', "Extra data"),
        ('{"tool": "t", "result": [1', "it is not JSON"),
        ('{"tool": "t", "result": ' + "[" * 30_000, "it is not JSON"),
        ('{"tool": "t", "result": 1, "result": 2}', "'result' is given twice"),
        ('{"tool": "t", "result": 1, "reslut": 2}', '"reslut": there is no such member'),
        ('{"tool": "t", "result": 1, "\\ud800": 2}', "there is no member"),
        ('{"tool": 3, "result": 1}', '"tool": input should be a valid string'),
        ('{"tool": "t", "result": 1, "failed": "no"}', '"failed": input should be a valid boolean'),
        ('{"tool": " ", "result": 1}', "name is empty"),
        ('{"result": 1}', 'Give "tool"'),
        ('{"result": 1, "call": ' + "9" * 5000 + "}", "too long a number"),
        ('{"tool": "t", "result": 1, "declare": {"nonsense": 1}}', "The declaration"),
        ('{"tool": "t", "result": 1}'.encode("utf-16"), "it must be a JSON object"),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_bad_body_is_400_with_its_cause_and_writes_nothing(api, run, body, said):
    size = api.log.size
    reply = api.writer.tell(f"{run}/results", body, status=400)
    assert reply["error"] == "bad_request" and said in reply["message"]
    assert api.log.size == size


def test_each_kind_of_refusal_has_its_status(api, run, name):
    tell = api.writer.tell
    receipt = tell(f"{run}/results", RESULT)["receipt"]
    assert tell(f"{run}/checks", {"receipt": "r1-0000", "claims": [{}]}, status=404)["error"] == "not_found"
    assert (
        tell(f"{run}/checks", {"receipt": receipt, "claims": [{}] * 10_001}, status=413)["error"]
        == "too_large"
    )
    api.log.erase(name, reason="Asked for.")
    assert tell(f"{run}/results", RESULT, status=409)["error"] == "conflict"
    assert tell("/v1/nowhere", status=404)["error"] == "not_found"
    reply = api.writer.delete(f"{run}/claims")
    assert (reply.status_code, reply.headers["Allow"]) == (405, "GET, POST")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=150)
@given(st.dictionaries(st.text('ab{}",:\\'), VALUES, max_size=3), st.sampled_from([None, 1]), st.data())
def test_cutting_a_body_agrees_with_the_standard_parser(value, indent, data):
    text = json.dumps(value, indent=indent)
    assert {key: json.loads(part) for key, part in members(text).items()} == value
    at = data.draw(st.integers(1, len(text) - 1))
    broken = text[:at] + data.draw(st.sampled_from(["", ",", '"', "}", ":", "]"])) + text[at + 1 :]
    try:
        expected = json.loads(broken)
    except ValueError:
        with pytest.raises(ValueError):
            members(broken)
    else:
        if (
            len(json.loads(broken, object_pairs_hook=list)) == len(expected)
            and "".join(expected).isprintable()
        ):
            assert {key: json.loads(part) for key, part in members(broken).items()} == expected
