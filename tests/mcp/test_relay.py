import json
import random
from base64 import b64encode

import pytest

import ledger
from ledger.api import content
from ledger.mcp.relay import Relay
from ledger.mcp.session import Session
from ledger.mcp.wire import Line
from tests.mcp.exchanges import at_most, block, bodies, call, reply, request, texts


class Inbox(list):
    send = list.append

    @property
    def last(self):
        return json.loads(self[-1])


class Wired:
    """A relay, with the test as both of its peers."""

    def __init__(self, session):
        self.client, self.server = Inbox(), Inbox()
        self.relay = Relay(session, self.client, self.server)

    def ask(self, line):
        self.relay.from_client(Line(line))

    def answer(self, line):
        self.relay.from_server(Line(line))

    def through(self, asked, result):
        self.ask(asked)
        self.answer(reply(json.loads(asked)["id"], result))
        return self.client.last["result"]

    def close(self):
        self.relay.close("Gone.")


@pytest.fixture
def wired(session):
    return Wired(session)


def ruled(log, rules):
    return Wired(Session(log, "chat", confined=False, rules=json.dumps(rules), warn=lambda text: None))


def served(log):
    return [(body.tool, body.result, body.failed) for body in bodies(log, "result.served")]


def test_numbers_keep_their_spelling_both_ways_and_only_the_receipt_is_added(wired, log):
    asked = call(1, "price", '{"rate": 2.50, "n": 1E2}')
    wired.ask(asked)
    wired.answer(reply(1, '{"content":[],"structuredContent":{"price": 7.10},"_meta":{"x":1.0}}'))
    (body,) = bodies(log, "result.served")
    assert (body.arguments, body.result) == ('{"rate": 2.50, "n": 1E2}', '{"price": 7.10}')
    receipt = wired.client.last["result"]["_meta"]["claimledger/receipt"]
    assert log.event(receipt).body == body
    note, meta = block(f"claimledger receipt: {receipt}"), f'{{"x":1.0,"claimledger/receipt":"{receipt}"}}'
    assert wired.client == [
        reply(1, f'{{"content":[{note}],"structuredContent":{{"price": 7.10}},"_meta":{meta}}}')
    ]
    assert wired.server == [asked]


def test_all_else_is_relayed_byte_for_byte_and_not_recorded(wired, log):
    up = [
        '{ "id": 1, "jsonrpc":"2.0", "method": "resources\\/read", "params": {"x": 1.50} }',
        '{"jsonrpc":"2.0","method":"notifications/progress","params":{"progress":0.50}}',
        reply(1, '{"roots":[],"x":1e0}'),
    ]
    # The server numbers its own requests, so this 1 is not the client's.
    down = [request(1, "roots/list"), up[1], reply(1, '{"contents":[],"x":"\udcff\\u00e9"}')]
    for line in up:
        wired.ask(line)
    for line in down:
        wired.answer(line)
    assert (wired.server, wired.client, list(log.runs())) == (up, down, [])


def test_claims_are_recorded_as_spelled_and_a_tools_name_is_its_latest_receipt(wired, log):
    wired.through(call(1, "price"), texts('{"price": 9}'))
    wired.through(call(2, "price"), texts('{"price": 7.10}'))
    claims = '[{"op":"<=","left":"price","right":7.110,"scope":"marginal"}]'
    wired.ask(call(3, "claim_check", f'{{"receipt":"price","claims":{claims}}}'))
    wired.close()
    assert wired.client.last["result"]["structuredContent"]["entailed"] is True
    assert '"value": 7.10,' in wired.client[-1]
    assert [body.claims for body in bodies(log, "claims.submitted")] == [claims]
    assert len(wired.server) == 2


def test_results_may_come_in_any_order_and_under_either_spelling_of_an_id(wired, log):
    for id, name in ((1, "a"), ("1", "b"), (2, "c")):
        wired.ask(call(id, name))
    for id, name in (("2", "c"), ("1", "b"), (1, "a")):
        wired.answer(reply(id, texts(name)))
    assert served(log) == [(name, name, False) for name in "cba"]


def test_an_empty_cursor_is_a_cursor(wired):
    first = wired.through(request(1, "tools/list"), '{"tools":[{"name":"a"}],"nextCursor":""}')
    last = wired.through(request(2, "tools/list", cursor=""), '{"tools":[],"nextCursor":null}')
    assert [tool["name"] for tool in first["tools"]] == ["a"]
    assert [tool["name"] for tool in last["tools"]] == ["claim_check", "quote_check"]


def test_our_tools_go_on_the_last_page_and_give_way_to_the_servers_names(wired):
    first = '{"tools":[{"name":"claim_check","x":1.0}],"nextCursor":"2"}'
    wired.through(request(1, "tools/list"), first)
    assert wired.client == [reply(1, first)]
    tools = wired.through(request(2, "tools/list", cursor="2"), '{"tools":[{"name":"b"}]}')["tools"]
    assert [tool["name"] for tool in tools] == ["b", "claimledger_claim_check", "quote_check"]
    assert "use claimledger_claim_check" in tools[2]["description"]
    assert wired.through(call(3, "claim_check"), texts('{"n": 1}'))["content"][0]["text"] == '{"n": 1}'
    asked = json.dumps({"receipt": "claim_check", "claims": [at_most("n", 2)]})
    wired.ask(call(4, "claimledger_claim_check", asked))
    wired.close()
    assert wired.client.last["result"]["structuredContent"]["entailed"] is True


def test_errors_of_both_kinds_are_recorded_as_failures(wired, log):
    wired.through(call(1, "a"), texts("no", more=',"isError":true'))
    wired.ask(call(2, "b"))
    wired.answer(error := '{"jsonrpc":"2.0","id":2,"error":{"code":-32602,"message":"no"}}')
    assert wired.client[-1] == error
    assert served(log) == [("a", "no", True), ("b", '{"code":-32602,"message":"no"}', True)]


@pytest.mark.parametrize(
    "text", ["\ud800", "a\0b", '{"a":NaN,"a":1}', "[" * 3000 + "]" * 3000, "9" * 5000], ids=range(5)
)
def test_a_result_is_never_refused_for_its_content(wired, log, text):
    assert "isError" not in wired.through(call(1, "a"), texts(text))
    assert "isError" not in wired.through(call(2, "a"), texts(text, "more", more=',"structuredContent":{}'))
    assert served(log)[0][1].encode(errors="surrogateescape") == text.encode(errors="surrogatepass")
    assert ledger.replay(log.path, jobs=1).ok


def test_a_result_too_large_to_record_is_withheld_and_the_failure_recorded(wired, log, monkeypatch):
    monkeypatch.setattr(content, "MAX_CONTENT", 1000)
    result = wired.through(call(1, "a"), texts("secret" * 200))
    assert result["isError"] and "could not be recorded" in result["content"][0]["text"]
    assert "secret" not in wired.client[0]
    assert served(log) == [("a", result["content"][0]["text"], True)]


def test_when_nothing_can_be_recorded_no_result_is_given_and_no_call_runs(wired, log):
    wired.ask(call(1, "a"))
    log.erase("chat", "asked to")
    wired.answer(reply(1, texts("secret")))
    wired.ask(call(2, "a"))
    assert [json.loads(line)["result"]["isError"] for line in wired.client] == [True, True]
    assert "secret" not in wired.client[0] and "was not run" in wired.client[1]
    assert len(wired.server) == 1


def test_junk_and_responses_that_nobody_asked_for_do_not_reach_the_client(wired, log, warnings):
    wired.through(call(1, "a"), texts("first"))
    both = '{"jsonrpc":"2.0","id":1,"method":"ping","result":{}}'
    for line in ("Listening...", "[INFO] up", '{"level":"info"}', "[1]", both, reply(1, texts("second"))):
        wired.answer(line)
    assert len(wired.client) == len(served(log)) == 1
    assert len(warnings) == 6


@pytest.mark.parametrize(
    "line",
    [
        Line('{"jsonrpc":"2.0","id":7,"result":{"content":[{"te'),
        Line('Ready. {"jsonrpc":"2.0","id":7,"result":{}}'),
        Line('{"result":{"id":8,"content":xxxx},"jsonrpc":"2.0","id":7}', overlong=True),
        Line(reply(7, "5")),
        Line('{"jsonrpc":"2.0","id":7,"result":{},"result":{}}'),
    ],
)
def test_a_response_that_cannot_be_read_fails_its_own_call(wired, log, line):
    wired.ask(call(7, "a"))
    wired.ask(call(8, "b"))
    wired.relay.from_server(line)
    assert (len(wired.client), wired.client.last["id"], wired.client.last["error"]["code"]) == (1, 7, -32603)
    assert [(tool, failed) for tool, _, failed in served(log)] == [("a", True)]


@pytest.mark.parametrize(
    "line",
    [
        "{oops",
        '{"jsonrpc":"2.0","method":"tools/call","params":{"name":"a"}}',
        '{"jsonrpc":"2.0","id":2,"method":"tools/call","method":"ping"}',
        '{"jsonrpc":"2.0","id":2,"method":"ping","Method":"tools/call"}',
        '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":[]}',
        call(2, "a", more=',"name":"b"'),
        call(1, "a"),
    ],
)
def test_a_call_that_could_be_read_two_ways_is_not_forwarded(wired, line):
    wired.ask(request(1, "ping"))
    wired.ask(line)
    assert len(wired.server) == 1 and "error" in wired.client.last


def test_a_batch_is_taken_apart(wired, log):
    wired.ask(f"[{call(1, 'a')}, {request(2, 'ping')}]")
    wired.answer(f"[{reply(2, '{}')},{reply(1, texts('x'))}]")
    assert wired.server == [call(1, "a"), request(2, "ping")]
    assert len(wired.client) == 2 and served(log) == [("a", "x", False)]


def test_a_cancelled_call_stays_unfinished_unless_its_result_comes(wired, log):
    for id in (1, 2):
        wired.ask(call(id, f"t{id}"))
        wired.ask(
            json.dumps({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
        )
    assert len(wired.server) == 4 and not wired.relay.busy
    wired.answer(reply(1, texts("late")))
    wired.close()
    assert served(log) == [("t1", "late", False)] and len(wired.client) == 1
    assert [reason.code for reason in log.run("chat").answer("Done.").reasons] == ["call-unfinished"]


def test_a_tasks_result_is_recorded_once_against_the_call_that_started_it(wired, log):
    wired.through(call(1, "slow", more=',"task":{}'), started := '{"task":{"taskId":"t","status":"working"}}')
    assert wired.client == [reply(1, started)]
    first, again = (wired.through(request(id, "tasks/result", taskId="t"), texts("done")) for id in (2, 3))
    assert first == again and "claimledger/receipt" in first["_meta"]
    wired.through(request(4, "tasks/result", taskId="older"), texts("old"))
    assert served(log) == [("slow", "done", False), ("tasks/result", "old", False)]


def test_under_the_tasks_extension_the_result_is_in_the_status(wired, log):
    wired.through(call(1, "slow"), '{"resultType":"task","taskId":"t","status":"working"}')
    done = f'{{"taskId":"t","status":"completed","result":{texts("done")}}}'
    wired.answer(f'{{"jsonrpc":"2.0","method":"notifications/tasks","params":{done}}}')
    pushed = wired.client.last["params"]
    assert wired.through(request(2, "tasks/get", taskId="t"), done) == pushed
    assert "claimledger/receipt" in pushed["result"]["_meta"]
    assert served(log) == [("slow", "done", False)]


def test_a_call_that_the_rules_deny_never_reaches_the_server(log):
    wired = ruled(log, {"policy": [{"tool": "drop", "then": "deny", "message": "Ask the DBA."}]})
    wired.ask(call(1, "drop"))
    assert wired.client.last["result"]["isError"] and "Ask the DBA" in wired.client[0]
    wired.ask(call(2, "drop", more=',"task":{}'))
    wired.ask(call(3, "drop", more=',"requestState":"made up"'))
    assert "error" in json.loads(wired.client[1]) and wired.client.last["result"]["isError"]
    assert wired.server == []


def test_the_server_is_given_the_defaults_that_the_rules_assume(log):
    wired = ruled(log, {"tools": {"find": {"arguments": {"month": {"assume": "2031-03"}}}}})
    wired.ask(call(1, "find", '{"over":1.50}'))
    assert wired.server == [call(1, "find", '{"over":1.50,"month":"2031-03"}')]


def test_rows_that_the_rules_hold_back_are_recorded_and_not_shown(log):
    wired = ruled(log, {"tools": {"find": {"columns": {"types": {"total": "number"}, "hold_back": True}}}})
    assert wired.through(call(1, "find"), texts('[{"total": "secret"}]'))["isError"]
    wired.ask(call(2, "claim_check", json.dumps({"receipt": "find", "claims": [at_most("a", 1)]})))
    wired.close()
    assert wired.client.last["result"]["isError"] and "secret" not in "".join(wired.client)
    assert served(log) == [("find", '[{"total": "secret"}]', False)]


def test_the_digits_in_an_images_base64_support_nothing(wired):
    data = b64encode(random.Random(1).randbytes(200_000)).decode()
    wired.through(call(1, "chart"), f'{{"content":[{{"type":"image","data":"{data}"}}]}}')
    sentence = " ".join(f"It is {number}." for number in range(13, 100))
    wired.ask(call(2, "quote_check", json.dumps({"receipt": "chart", "sentence": sentence})))
    wired.close()
    assert len(wired.client.last["result"]["structuredContent"]["unsupported"]) == 87


def test_a_tools_read_only_hint_is_recorded_with_its_results(wired, log):
    hints = {"look": {"readOnlyHint": True}, "act": {"readOnlyHint": False}, "odd": {"readOnlyHint": "yes"}}
    tools = [{"name": name, "annotations": hint} for name, hint in hints.items()] + [{"name": "plain"}]
    wired.through(request(0, "tools/list"), json.dumps({"tools": tools}))
    for number, name in enumerate([*hints, "plain", "unlisted"], 1):
        wired.through(call(number, name), texts("done"))
    assert [body.read_only for body in bodies(log, "result.served")] == [True, False, None, None, None]
