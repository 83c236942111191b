import json

import pytest

from tests.importers.test_first_release import old_ledger
from tests.support.transcripts import flagged, labels_of, save, spoken


def line(kind, **payload):
    return {"timestamp": "2030-05-06T07:00:00Z", "type": kind, "payload": payload}


def meta(thread="t1", **more):
    return line("session_meta", id=thread, cwd="/srv/trains", **more)


def spawned(thread, parent, path=None, **more):
    spawn = {"parent_thread_id": parent, "agent_path": path}
    return meta(thread, source={"subagent": {"thread_spawn": spawn}}, **more)


def message(role, text):
    kind = "output_text" if role == "assistant" else "input_text"
    return line("response_item", type="message", role=role, content=[{"type": kind, "text": text}])


def event(kind, **more):
    return line("event_msg", type=kind, **more)


def used(output, tool="fare", call="c1", **arguments):
    return [
        line("response_item", type="function_call", name=tool, call_id=call, arguments=json.dumps(arguments)),
        line("response_item", type="function_call_output", call_id=call, output=output),
    ]


ASKED, ANSWERED = message("user", "Fare?"), message("assistant", "It is $412.50, and $19.")
SESSION = [meta(), ASKED, *used("fare 412.50"), ANSWERED]
TOLD = ["user: Fare?", "call fare {}", "result fare fare 412.50", "answer: It is $412.50, and $19."]
SUB_AGENT = [message("user", "Is it $19?"), *used("fare 412.50"), message("assistant", "It is $412.50.")]


def test_events_that_repeat_items_are_skipped_and_the_instructions_are_evidence(log):
    report = log.import_files(
        save(
            meta(base_instructions={"text": "The tax is $19."}),
            line("turn_context", cwd="/srv/trains", model="onyx"),
            event("user_message", message="Fare?"),
            *SESSION[1:4],
            event("exec_command_end", call_id="c1", command=["fare"], aggregated_output="fare 412.50"),
            line("response_item", type="ghost_snapshot", ghost_commit={}),
            event("agent_message", message="It is $412.50, and $19."),
            ANSWERED,
            event("error", message="Stream closed after 30 s"),
        )
    )
    assert (spoken(log), flagged(report), report.gaps) == (TOLD, [], {})
    assert report.skipped == {"record that is not a message": 6}
    assert labels_of(log, "t1") == [("thread", "t1"), ("model", "onyx"), ("happened", "2030-05-06T07:00:00Z")]


@pytest.mark.parametrize(
    "events",
    [
        [
            event("user_message", message="Fare?"),
            event(
                "mcp_tool_call_end",
                call_id="c1",
                invocation={"tool": "fare"},
                result={"Ok": {"content": [{"type": "text", "text": "fare 412.50"}]}},
            ),
            event("agent_message", message="It is $412.50, and $19."),
        ],
        [
            event(
                "item_completed", item={"type": "UserMessage", "content": [{"type": "text", "text": "Fare?"}]}
            ),
            *used("fare 412.50"),
            event(
                "item_completed",
                item={
                    "type": "AgentMessage",
                    "content": [{"type": "Text", "text": "It is $412.50, and $19."}],
                },
            ),
        ],
    ],
)
def test_events_tell_what_no_item_does(log, events):
    assert (flagged(log.import_files(save(meta(), *events))), spoken(log)) == (["$19"], TOLD)


def test_the_first_release_wrote_its_items_bare(log):
    header = {"id": "t1", "timestamp": "2030-05-06T07:00:00Z", "instructions": None}
    log.import_files(save(header, {"record_type": "state"}, *(each["payload"] for each in SESSION[1:])))
    assert spoken(log, "t1") == TOLD


def test_the_printed_stream_lacks_the_prompt(log):
    started = {"type": "thread.started", "thread_id": "t1"}
    ran = {
        "id": "i1",
        "type": "command_execution",
        "command": "ls",
        "aggregated_output": "no",
        "status": "failed",
    }
    said = {"type": "item.completed", "item": {"id": "i2", "type": "agent_message", "text": "None."}}
    log.import_files(
        save(
            started,
            {"type": "item.started", "item": ran},
            {"type": "item.completed", "item": ran},
            started,
            said,
        )
    )
    assert spoken(log) == ["gap message", 'call shell {"command":"ls"}', "error shell no", "answer: None."]


def test_a_summary_is_neither_an_answer_nor_evidence_and_splits_nothing(log):
    summary = "Handed over:\nThe tax is $19."
    history = [ASKED["payload"], message("user", summary)["payload"]]
    compacted = line("compacted", message=summary, replacement_history=history)
    report = log.import_files(
        save(*SESSION[:4], message("assistant", "The tax is $19."), compacted, ANSWERED)
    )
    assert spoken(log) == [*TOLD[:3], f"assistant: {summary}", TOLD[3]]
    assert (flagged(report), report.gaps) == (["$19"], {})


def test_a_file_that_opens_with_a_summary_has_a_gap(log):
    log.import_files(
        save(meta(), line("compacted", message="", replacement_history=[ASKED["payload"]]), ANSWERED)
    )
    assert spoken(log) == [TOLD[0], "gap message", TOLD[3]]


def test_turns_that_were_rolled_back_are_no_evidence(log):
    context = message("user", "<turn_aborted>Stopped.</turn_aborted>")
    undone = [
        message("user", "Tax?"),
        *used("tax 19", call="c2"),
        context,
        event("thread_rolled_back", num_turns=1),
    ]
    report = log.import_files(save(*SESSION[:4], *undone, ANSWERED))
    assert (spoken(log), flagged(report)) == (TOLD, ["$19"])


def test_an_unknown_item_and_a_hosted_search_are_gaps(log):
    search = line("response_item", type="web_search_call", action={"query": "fare"})
    assert len(log.import_files(save(meta(), ASKED, search, line("response_item", type="new"))).gaps) == 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_sub_agents_file_goes_before_its_reply(log, order):
    reply = json.dumps({"status": {"t2": {"completed": "It is $19."}}})
    notice = message(
        "user", '<subagent_notification>\n{"agent_path": "t2", "status": "$19"}\n</subagent_notification>'
    )
    parent = save(meta(), ASKED, *used(reply, "wait_agent"), notice, ANSWERED)
    child = save(spawned("t2", "t1"), *SUB_AGENT, name="child.jsonl")
    report = log.import_files(*[parent, child][::order])
    assert spoken(log, "t1")[2:7] == [
        "[t2] user: Is it $19?",
        "[t2] call fare {}",
        "[t2] result fare fare 412.50",
        "[t2] answer: It is $412.50.",
        f"result wait_agent {reply} <t2",
    ]
    assert (report.runs, flagged(report), report.gaps) == (1, ["$19"], {})
    assert list(log.import_files(parent).gaps) == ["a sub-agent's work, of which there is only its reply"]


def test_what_a_sub_agent_inherits_is_recorded_once_and_its_own_agents_lie_within_it(log):
    def report_of(author):
        content = [{"type": "input_text", "text": "It is $19."}]
        recipient = author.rpartition("/")[0]
        return line(
            "response_item", type="agent_message", author=author, recipient=recipient, content=content
        )

    report = log.import_files(
        save(spawned("t3", "t2", "/root/a/b"), *SUB_AGENT, name="3.jsonl"),
        save(meta(), ASKED, report_of("/root/a"), ANSWERED),
        save(
            spawned("t2", "t1", "/root/a", forked_from_id="t1"),
            meta(),
            ASKED,
            report_of("/root/a/b"),
            name="2.jsonl",
        ),
    )
    assert [each.partition(" ")[0] for each in spoken(log)] == [
        "user:",
        *["[a/a-b]"] * 4,
        "[a]",
        "assistant:",
        "answer:",
    ]
    assert flagged(report) == ["$19"]


def test_a_fork_and_another_thread_are_runs_of_their_own_and_a_second_copy_is_not(log):
    fork = [meta("t2", forked_from_id="t1"), *SESSION[:4], message("assistant", "Forked.")]
    files = save(*SESSION[:3], name="a.jsonl"), save(*fork, name="b.jsonl"), save(*SESSION, meta("t3"), ASKED)
    assert log.import_files(*files).runs == 3
    assert (spoken(log, "t1"), spoken(log, "t2"), spoken(log, "t3")) == (
        TOLD,
        [*TOLD[:3], "answer: Forked."],
        TOLD[:1],
    )


def test_what_release_1_imported_is_held_already():
    with old_ledger(save(*SESSION)) as log:
        report = log.import_files("chat.jsonl")
        assert (report.runs, report.unchanged, report.misread) == (0, 1, ())


def test_what_release_1_split_at_a_summary_and_erased_stays_out():
    compacted = line("compacted", message="", replacement_history=[ASKED["payload"]])
    with old_ledger(save(*SESSION[:4], compacted, ANSWERED), erased=True) as log:
        report = log.import_files(save(*SESSION[:4], compacted, ANSWERED, ASKED))
        assert (report.runs, report.erased) == (0, 1)
