"""Which run a trace goes to."""

import json
from itertools import permutations

import pytest

import ledger
from ledger import Ledger
from tests.support import first_release
from tests.support.transcripts import (
    FARE,
    bodies,
    calls,
    export,
    fare_chat,
    flagged,
    gives,
    imported,
    labels_of,
    model_span,
    root,
    save,
    says,
    send,
    settle,
    span,
    story,
    tool_span,
    user,
    value_statuses,
)

CHAT = [*fare_chat(), user("Again?"), says("Still $412.50."), user("Sure?"), says("Yes, $412.50.")]
NOON = 1_932_897_600 * 10**9
WHOLE = [*FARE, "user: Again?", "answer: Still $412.50.", "user: Sure?", "answer: Yes, $412.50."]


def turn(number, *, late=False, subject=None, trace=None):
    """The spans of a turn of CHAT, in the order that they end. If `late`, only the root names the thread."""
    named = {"session.id": "desk-7"} | ({"user.id": subject} if subject else {})
    at = {"trace": trace or f"{number}" * 32}
    began = NOON + 100 * number
    ends = [1, 3] if number == 1 else [2 * number + 1]
    models = [
        model_span(end + 1, CHAT[:end], [CHAT[end]], {} if late else named, start=began + end * 10, **at)
        for end in ends
    ]
    return [*models, span(1, named, parent=None, start=began, end=began + 90, **at)]


def names(log):
    return [run.name for run in log.runs()]


def test_a_threads_traces_are_one_run_in_the_order_in_which_they_happened(log):
    spans = *turn(3), *turn(1, late=True), *turn(2)
    report = imported(log, *spans)
    assert (report.runs, names(log), story(log)) == (1, ["desk-7"], WHOLE)
    size = log.size
    assert (imported(log, *spans).unchanged, log.size) == (1, size)
    assert ledger.replay(log.path).ok


def test_a_traces_own_name_finds_the_run(log, cli):
    imported(log, *turn(1), *turn(2))
    assert story(log, "trace-11111111") == story(log, "trace-22222222") == WHOLE[:6]
    assert cli("verdicts", "--run", "trace-22222222", "--json").json == cli("verdicts", "--json").json


@pytest.mark.parametrize("order", list(permutations([1, 2, 3])))
def test_live_traces_are_recorded_once_in_whatever_order_they_come(log, order):
    for number in order:
        for each in turn(number):
            send(log, each)
        settle(log)
    told = [line for line in story(log) if not line.startswith("assistant")]
    assert sorted(told) == sorted(WHOLE) and (told == WHOLE or order != (1, 2, 3))
    assert value_statuses(log) == ["quoted"] * 3
    assert sum(key == "happened" for key, _ in labels_of(log, "desk-7")) == 1


def test_a_turn_that_is_said_again_without_its_history_is_another_turn(log):
    for number in (1, 2):
        at = {"trace": f"{number}" * 32, "parent": None, "start": number * 100}
        prompt = {"role": "system", "content": f"It is day {number}."}
        imported(log, model_span(2, [prompt, user("Hi")], [says("Hello")], {"session.id": "s"}, **at))
    assert story(log)[3:] == ["system: It is day 2.", "user: Hi", "answer: Hello"]


def test_traces_that_differ_in_their_subject_are_apart_and_erased_apart(log):
    imported(log, *turn(1, subject="ann"), *turn(1, subject="bo", trace="b" * 32))
    log.erase("desk-7", "asked to")
    assert send(log, *turn(2, subject="ann")) == (0, 0, 2)
    report = imported(log, *turn(2, subject="ann"), *turn(2, subject="bo", trace="c" * 32))
    assert (report.erased, report.extended, story(log, "desk-7.2")) == (1, 1, WHOLE[:6])


def test_a_trace_with_no_subject_joins_a_run_only_if_there_is_no_doubt_which(log):
    imported(log, *turn(1), *turn(2, subject="ann"), *turn(3))
    assert (names(log), story(log)) == (["desk-7"], WHOLE)
    assert imported(log, *turn(1, subject="bo", trace="b" * 32)).runs == 1
    assert imported(log, *turn(2, trace="c" * 32)).runs == 1


@pytest.mark.parametrize("at_once", [False, True])
def test_a_live_trace_that_turns_out_to_be_anothers_is_judged_apart(log, at_once):
    anns = [*turn(1)[:2], turn(1, subject="ann")[2]]
    guess = model_span(2, [user("Fare?")], [says("$412.50")], {"session.id": "desk-7"}, trace="2" * 32)
    first = [*anns[:2], guess, anns[2]] if at_once else [*anns, guess]
    for each in (*first, turn(2, subject="bo")[-1]):
        assert send(log, each) == (1, 0, 0)
    assert flagged(settle(log)) == ["$412.50"]
    assert story(log, "desk-7.2") == ["user: Fare?", "answer: $412.50"]
    assert story(log, "desk-7")[:4] == FARE and "user: Fare?" not in story(log, "desk-7")
    assert ("subject", "bo") in labels_of(log, "desk-7") and len(bodies(log, "call.requested")) == 1


def test_a_sub_agents_own_id_does_not_move_its_trace(log):
    inner = model_span(
        8,
        [user("Levy?")],
        [says("None.")],
        {"gen_ai.conversation.id": "inner"},
        start=NOON + 280,
        trace="2" * 32,
    )
    imported(log, *turn(1), inner, *turn(2))
    assert names(log) == ["desk-7"] and ("thread", "inner") not in labels_of(log, "desk-7")


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
@pytest.mark.parametrize("late", [{1}, {2}, {1, 2}])
def test_a_live_trace_whose_thread_comes_late_keeps_its_run_and_no_call_counts_twice(log, order, late):
    for number in order:
        for each in turn(number, late=number in late):
            send(log, each)
        settle(log)
    assert [("thread", "desk-7") in labels_of(log, run.id) for run in log.runs()] == [True, True]
    assert (len(bodies(log, "call.requested")), value_statuses(log)) == (1, ["quoted"] * 2)
    for number in order:
        send(log, span(99, {}, trace=f"{number}" * 32))
    again = settle(log)
    assert (again.calls, again.results, again.answers) == (0, 0, 0)


def test_a_call_that_waits_for_approval_in_one_trace_and_runs_in_the_next_is_one_call(log):
    asks, answers, whole = turn(1)
    paused = tool_span(
        3, start=NOON + 116, trace="1" * 32, status={"code": 2, "message": "GraphInterrupt(approve?)"}
    )
    imported(log, asks, paused, whole)
    resumed = tool_span(3, "as the tool gave it", call_id=None, start=NOON + 120), answers, whole
    imported(log, *(each | {"traceId": "2" * 32} for each in resumed))
    assert story(log) == FARE


def test_a_call_that_was_abandoned_leaves_no_gap_in_the_next_turn(log):
    asks, _, whole = turn(1)
    at = {"trace": "2" * 32, "parent": None, "start": NOON + 200}
    report = imported(
        log, asks, whole, model_span(2, [user("Levy?")], [says("$73.19")], {"session.id": "desk-7"}, **at)
    )
    assert (report.gaps, flagged(report)) == ({}, ["$73.19"])


def under_first_release(*files, then=""):
    source = "import sys, ledger\nlog = ledger.Ledger.open('old', create=True)\n"
    first_release.script(
        f"{source}if sys.argv[1:]: log.import_files(*sys.argv[1:])\n{then}\nlog.close()", *files
    )
    return Ledger.open("old")


def test_what_the_first_release_imported_is_recognised_and_gone_on_from(tmp_path):
    with under_first_release(save(export(*turn(1), *turn(2)))) as log:
        size = log.size
        assert (imported(log, *turn(1), *turn(2)).unchanged, log.size) == (2, size)
        assert send(log, *turn(1)) == (0, 3, 0)
        report = imported(log, *turn(1), *turn(2), *turn(3))
        assert (report.runs, report.calls, report.answers, report.misread) == (0, 0, 1, ())
        types = [event.type for event in log.events("trace-33333333")]
        added = types[types.index("trace.settled") :]
        assert added.index("versions.raised") < added.index("span.received")
        assert imported(log, *turn(1), *turn(2), *turn(3)).spans == 0
    assert ledger.replay("old").ok


def test_spans_that_the_first_release_left_waiting_are_settled(tmp_path):
    request = json.dumps(export(*turn(1)[:2]))
    with under_first_release(then=f"log.receive_spans({request!r})") as log:
        assert send(log, *turn(1)) == (1, 2, 0)
        assert story(log) == FARE and len(bodies(log, "versions.raised")) == 1
    assert ledger.replay("old").ok


def test_what_the_first_release_erased_stays_out_with_the_traces_that_repeat_it(tmp_path):
    with under_first_release(save(export(*turn(1))), then="log.erase('trace-11111111', 'asked to')") as log:
        size = log.size
        assert (imported(log, *turn(1), *turn(2)).erased, send(log, *turn(1)), log.size) == (
            1,
            (0, 0, 3),
            size,
        )


def test_an_export_that_the_first_release_took_for_conversations_stays_erased(tmp_path):
    observation = {
        "id": "o",
        "traceId": "t",
        "type": "GENERATION",
        "startTime": "2031-01-01",
        "input": CHAT[:3],
        "output": CHAT[3]["content"],
    }
    file = save(observation)
    with under_first_release(file, then="log.erase(next(log.runs()).id, 'asked to')") as log:
        assert (log.import_files(file).erased, bodies(log, "span.received")) == (1, [])


def test_a_trace_that_the_first_release_misread_is_imported_afresh_when_asked(tmp_path):
    answers = model_span(
        2, [user("Fare?"), calls("fare"), gives("412.50")], [calls("final_result", '{"levy": 73.19}', "c2")]
    )
    file = save(export(root(), answers))
    with under_first_release(file) as log:
        assert log.import_files(file).misread == ("trace-abababab",)
        assert flagged(log.import_files(file, afresh=True)) == ["73.19"]
        old, new = log.runs()
        assert ("replaces", old.id) in labels_of(log, new.id)
        assert log.import_files(file, afresh=True).unchanged == 1


def test_a_misread_trace_with_new_spans_is_recorded_unasked():
    answers = model_span(2, [user("Fare?")], [calls("final_result", '{"levy": 73.19}', "c2")])
    with under_first_release(save(export(root(), answers))) as log:
        assert imported(log, root(), answers).misread
        report = imported(log, root(), answers, tool_span(3, "412.50"))
        assert (report.runs, report.misread) == (1, ())
