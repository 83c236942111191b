"""Sub-agents within a run, and what a tool says of its own effects."""

import pytest

import ledger
from ledger import InputError
from ledger.api.run import journal_of
from ledger.api.standing.declarations import rules_in_force


@pytest.fixture
def run(log):
    run = log.run("report")
    run.message("user", "How long is the bridge?")
    return run


def test_what_a_sub_agent_was_served_supports_both_and_what_a_model_wrote_supports_neither(log, run):
    researcher = run.scope("researcher")

    @run.tool(from_scope="researcher")
    def research(task):
        researcher.message("user", task)
        researcher.record("search", {}, {"length_m": 1284})
        reply = researcher.answer("It is 1284 m long. It cost $73.4 million. It opened in 1967.")
        assert (reply.scope, reply.unsupported) == ("researcher", ("$73.4 million", "1967"))
        return reply.text

    research("Find the length of the bridge that opened in 1967.")
    assert run.answer("It is 1284 m long.").standing == "consistent"
    for invented in ("It cost $73.4 million.", "It opened in 1967."):
        assert not run.answer(invented).values[0].status.supported
    assert ledger.replay(log.path, key=log.vkey).ok


def test_scopes_nest_and_every_way_of_recording_keeps_the_scope(log, run):
    inner = run.scope("a").scope("b/c")
    assert repr(inner) == "Run('report').scope('a/b/c')" and inner.id == run.id
    inner.message("system", "Be brief.")
    inner.record_many([("read", {}, "text")])
    inner.tool(lambda: "text", name="read")()
    inner.drive(lambda correction: "Done.")
    list(inner.stream(["Done."]))
    # Another process has only the call's index.
    receipt = log.run("report").finish(inner.call("ask").index, "Done.", from_scope="d")
    assert log.event(receipt).body.from_scope == "a/b/c/d"
    scopes = [event.body.scope for event in log.events("report") if hasattr(event.body, "scope")]
    assert scopes == [None, *["a/b/c"] * 8]


@pytest.mark.parametrize("name", ["", " ", "a//b", "/a", "a/", None, 7])
def test_a_scope_needs_a_name(run, name):
    with pytest.raises(InputError, match="scope"):
        run.scope(name)


def test_a_prompt_starts_no_turn_so_new_rules_go_on_waiting(run):
    run.record("search", {}, {"length_m": 1284})
    assert run.declare({"posture": "rails"}).applies == "next-turn"
    run.scope("researcher").message("user", "Look it up.")
    assert rules_in_force(journal_of(run)).posture == "assist"
    assert run.answer("It is 999 m long.").action == "deliver"
    run.message("user", "Are you sure?")
    assert run.answer("It is 999 m long.").action == "revise"


def test_the_rules_for_the_users_answer_are_not_applied_to_a_sub_agents(log):
    run, called = log.run("strict"), []
    answer = {"schema": {"type": "object"}, "rules": {"tone": {"callback": True}}}
    run.declare({"mode": "enforce", "posture": "rails", "answer": answer})
    run.message("user", "How long is the bridge?")
    reply = run.scope("researcher").answer("It is 999 m long.", callbacks={"tone": called.append})
    assert (reply.standing, reply.action, reply.text) == ("not-sure", "deliver", "It is 999 m long.")
    assert ([each.code for each in reply.reasons], called) == (["value-unsupported"], [])
    assert log.event(reply.index).body.validated is None
    pieces = iter(["Passed ", "on."])
    stream = iter(run.scope("researcher").stream(pieces))
    assert (next(stream), next(pieces)) == ("Passed ", "on.")
    stream.close()
    assert run.answer("It is long.", raises=False).action == "withhold"


def test_a_sub_agents_answer_is_told_apart_in_accounts_and_listings(log, run, cli):
    run.record("plan", {}, "Delegate.")
    where = ("--run", "report", "--scope", "researcher")
    cli("message", "user", "Look it up.", *where)
    call = cli("call", "search", *where, "--json").json
    cli("record", "search", "-", "--call", call["index"], "--run", "report", "--read-only", stdin="1284 m")
    assert (
        cli("answer", "It is 1284 m long.", *where, "--json").json["scope"] == call["scope"] == "researcher"
    )
    cli(
        "record", "research", "-", "--run", "report", "--from-scope", "researcher", stdin="It is 1284 m long."
    )
    run.answer("It is 1284 m long.")

    inner, outer = run.explain()
    assert (inner.scope, inner.asked[0].text, inner.asked[0].rests_on) == (
        "researcher",
        "Look it up.",
        "model",
    )
    assert [each.text for each in inner.done] == [
        "In the sub-agent researcher: The model asked to call search.",
        "In the sub-agent researcher: search gave a result.",
    ]
    assert (outer.scope, outer.asked[0].text) == (None, "How long is the bridge?")
    assert outer.done[0].text == "plan gave a result." and outer.done[-1].rests_on == "model"
    assert f"Answer {inner.index} of the sub-agent researcher at" in cli("explain", "report").out

    assert [each.scope for each in log.verdicts("report") if each.kind == "answer"] == ["researcher", None]
    assert cli("verdicts").out.count("answer of sub-agent researcher") == 1
    assert (log.summary("report").answers, log.summary("report").sub_agent_answers) == (2, 1)
    assert "1 answer of sub-agents" in cli("runs").out
    shown = cli("show", "report").out
    assert (shown.count("[sub-agent researcher]"), shown.count("[reply of researcher]")) == (4, 1)
    refused = cli("record", "search", "-", "--call", call["index"], *where, stdin="1")
    assert refused.code == 2 and "A call has its own scope" in refused.err


@pytest.mark.parametrize(("read_only", "unsupported"), [(True, ("cancelled",)), (False, ())])
def test_a_read_only_tool_cannot_have_done_an_action(run, read_only, unsupported):
    run.tool(name="cancel_order", read_only=read_only)(lambda: {"order": "A-1234"})()
    assert run.answer("I have cancelled order A-1234.").unsupported == unsupported


def test_read_only_is_true_or_false(run):
    with pytest.raises(InputError, match="read_only"):
        run.tool(read_only="yes")(lambda: None)
