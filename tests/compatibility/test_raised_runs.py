"""Runs that release 1.0 began, and that go on under the latest rules."""

import json
import shutil

import pytest

import ledger
from ledger import ConflictError, Ledger
from ledger.mcp.check_tools import answer_tool, check_tools
from ledger.mcp.relay import Relay
from ledger.mcp.session import Session
from ledger.mcp.wire import Line
from projections import versions
from tests.mcp.exchanges import call, reply, texts
from tests.support import first_release
from tests.support.http_service import served

PRICES = '[{"name": "lamp", "price": 42.50}, {"name": "desk", "price": 310.25}]'
WRONG = "The lamp costs $310.25."
BEGUN = f"""
import sys
from ledger import Ledger
with Ledger.open(sys.argv[1], create=True) as log:
    run = log.run("shop")
    run.declare({{"posture": "guard", "policy": [{{"tool": "refund", "then": "check-in"}}]}})
    run.message("user", "What do they cost?")
    print(run.record("prices", {{}}, {PRICES!r}))
    assert run.answer({WRONG!r}).standing == "consistent"
    run.message("user", "Refund me, and say it again.")
    assert run.call("refund").action == "wait"
"""


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first") / "ledger"
    return folder, first_release.script(BEGUN, folder).stdout.strip()


@pytest.fixture
def old(begun):
    with Ledger.open(shutil.copytree(begun[0], ".claimledger")) as log:
        yield log


def raisings(log):
    return [event.body.versions for event in log.events("shop") if event.type == "versions.raised"]


def replays(log):
    return ledger.replay(log.path, key=log.vkey).ok


NEWER = tuple(each for each in versions.latest() if not each.endswith("/1"))


@pytest.mark.parametrize("writer", ["warm", "warm, and raised by another", "cold"])
def test_a_raised_run_keeps_its_state_and_is_judged_by_the_new_rules(old, writer):
    run = old.run("shop")
    run.approve(run.waiting()[0], by="manager")
    run.finish(run.call("refund"), {"ok": True})
    before = run.answer(WRONG)
    assert (before.standing, before.compared) == ("consistent", None)
    run.message("user", "Are you sure? And did you refund me?")
    with Ledger.open(old.path) as other:
        assert (run if writer == "warm" else other.run("shop")).raise_versions() == NEWER
    with Ledger.open(old.path) as fresh:
        run = fresh.run("shop") if writer == "cold" else run
        after = run.answer(WRONG)
        assert (after.action, after.unsupported) == ("revise", ("$310.25",))
        assert run.answer("I have refunded you. The lamp costs $42.50.").standing == "consistent"
        run.scope("reader").record("read", {}, "text", read_only=True)
        run.judge_answer(before, by="detector", passed=False, spans=["$310.25"])
        assert run.raise_versions() == ()
    assert raisings(old) == [NEWER] and replays(old)


@pytest.mark.parametrize(
    "act",
    [
        lambda run, ran: run.scope("reader").message("user", "Read it."),
        lambda run, ran: run.scope("reader").call("read"),
        lambda run, ran: run.scope("reader").record("read", {}, "text"),
        lambda run, ran: run.scope("reader").answer("Done."),
        lambda run, ran: run.record("read", {}, "text", from_scope="reader"),
        lambda run, ran: run.record("read", {}, "text", read_only=True),
        lambda run, ran: run.tool(name="read", read_only=True)(ran)(),
        lambda run, ran: run.judge_answer(run.explain()[0].index, by="detector", passed=True),
        lambda run, ran: run.second_opinion(run.explain()[0].index, ran),
    ],
)
def test_what_version_1_cannot_understand_is_refused_before_any_work_is_done(old, act):
    size, ran = old.size, []
    with pytest.raises(ConflictError, match=r"needs standing/2.*raise_versions\(\)"):
        act(old.run("shop"), lambda *_: ran.append(1))
    assert (old.size, ran) == (size, [])


def test_the_command_line_names_its_own_remedy(old, cli):
    scoped = ("message", "user", "Read it.", "--run", "shop", "--scope", "reader")
    refused = cli(*scoped)
    assert refused.code == 2 and "claimledger raise-versions RUN" in refused.err
    assert cli("raise-versions", "shop", "--json").json == {"run": "shop", "raised": list(NEWER)}
    assert "already has the latest" in cli("raise-versions", "shop").out
    assert cli(*scoped).code == 0 and cli("raise-versions", "no such run").code == 2


def test_over_http_a_run_is_raised_on_request(old):
    scoped = {"role": "user", "text": "Read it.", "scope": "reader"}
    with served(old) as api:
        assert "raise_versions" in str(api.writer.tell("/v1/runs/shop/messages", scoped, status=409))
        assert api.writer.tell("/v1/runs/shop/versions")["raised"] == list(NEWER)
        api.writer.tell("/v1/runs/shop/messages", scoped)
    assert replays(old)


class Inbox(list):
    send = list.append


def test_the_proxy_raises_a_run_in_the_commit_that_first_adds_to_it(old):
    size, client = old.size, Inbox()
    relay = Relay(Session(old, "shop", confined=True, rules=None, warn=print), client, Inbox())
    assert old.size == size
    relay.from_client(Line(call(1, "stock")))
    relay.from_server(Line(reply(1, texts("14"))))
    relay.close("Gone.")
    added = [event.type for event in old.events("shop") if event.index >= size]
    assert added[:2] == ["versions.raised", "call.requested"] and "receipt" in client[0]
    assert raisings(old) == [NEWER] and replays(old)


@pytest.mark.parametrize("tool", ["quote_check", "answer_check"])
def test_the_server_raises_the_run_of_a_receipt_that_it_checks(old, begun, tool):
    session = Session(old, "default", confined=False, rules=None, warn=print)
    (chosen,) = [each for each in (*check_tools(session), answer_tool(session)) if each.name == tool]
    arguments = {"receipt": begun[1], "sentence" if tool == "quote_check" else "answer": WRONG}
    said = chosen.call(json.dumps(arguments), print).text
    assert json.loads(said)["unsupported"] == ["$310.25"] and "price of lamp is 42.50" in said
    assert raisings(old) == [NEWER] and replays(old)
