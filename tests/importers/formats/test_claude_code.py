from itertools import count
from pathlib import Path

import pytest

from tests.importers.test_first_release import old_ledger
from tests.support.transcripts import flagged, labels_of, save, spoken, story

_NUMBERS = count(1)


class Chain(list):
    """Lines, each of which follows the last unless it is told otherwise."""

    def __init__(self, **shared):
        self.shared = {"sessionId": "s1", "isSidechain": False, "cwd": "/srv/trains", **shared}

    def line(self, kind, after=None, **more):
        number, parent = next(_NUMBERS), after or (self[-1] if self else {})
        time = f"2030-05-06T07:00:00.{number:06}Z"
        own = {"type": kind, "uuid": f"u{number}", "parentUuid": parent.get("uuid"), "timestamp": time}
        self.append(self.shared | own | more)
        return self[-1]

    def user(self, content, **more):
        return self.line("user", message={"role": "user", "content": content}, **more)

    def model(self, *blocks, turn=None, **more):
        message = {"role": "assistant", "id": turn or f"m{next(_NUMBERS)}", "model": "opal"}
        return self.line("assistant", message=message | {"content": list(blocks)}, **more)

    def says(self, text, **more):
        return self.model({"type": "text", "text": text}, **more)

    def calls(self, tool, call, arguments=None, **more):
        return self.model({"type": "tool_use", "id": call, "name": tool, "input": arguments or {}}, **more)

    def gives(self, text, call, **more):
        return self.user([{"type": "tool_result", "tool_use_id": call, "content": text}], **more)

    def looks_up(self, text, call="c1"):
        self.calls("fare", call)
        return self.gives(text, call)


def asked():
    main = Chain()
    main.user("Fare?")
    return main


def delegation(*, name=True, prompt="Is it $19?"):
    main, side = asked(), Chain(isSidechain=True, **({"agentId": "a7"} if name else {}))
    main.calls("Task", "t1", {"prompt": prompt})
    side.user(prompt)
    side.looks_up("fare 412.50")
    side.says("It is $412.50, or $66.")
    main.gives("It is $412.50, or $66.", "t1", **({"toolUseResult": {"agentId": "a7"}} if name else {}))
    main.says("It is $412.50, $66 or $19.")
    return main, side


def test_a_session_is_one_labelled_run_and_the_clients_own_lines_are_counted(log):
    main = asked()
    main.says("API Error: 529", isApiErrorMessage=True)
    main.line("system", subtype="api_error", content="Retrying in 8 s")
    main.looks_up("fare 412.50")
    main.says("It is $412.50.")
    copy = {"type": "api-request-blob", "sessionId": "s1", "message": {"role": "user", "content": "Fare?"}}
    report = log.import_files(save({"type": "summary", "summary": "Fares"}, *main[:2], copy, *main[2:]))
    assert spoken(log) == ["user: Fare?", "call fare {}", "result fare fare 412.50", "answer: It is $412.50."]
    assert report.skipped == {
        "record that is not a message": 3,
        "line that the client wrote in the model's place": 1,
    }
    assert labels_of(log, "s1") == [("thread", "s1"), ("model", "opal"), ("happened", "2030-05-06T07:00:00Z")]


def test_the_working_directory_is_evidence_and_is_told_again_when_it_changes(log):
    main = asked()
    main.says("See /srv/trains.")
    main.user("And now?", cwd="/srv/boats")
    assert flagged(log.import_files(save(*main))) == []
    assert story(log)[0::3] == [
        "system: Working directory: /srv/trains",
        "system: Working directory: /srv/boats",
    ]


def test_a_message_that_was_streamed_twice_is_one_answer(log):
    main = asked()
    main.says("It is $41", turn="m")
    main.says("It is $412.50.", turn="m", after=main[0])
    log.import_files(save(*main))
    assert spoken(log) == ["user: Fare?", "answer: It is $412.50."]


def test_the_results_of_parallel_calls_are_no_branch(log):
    main = asked()
    one, other = main.calls("fare", "c1", turn="m"), main.calls("tax", "c2", turn="m")
    main.gives("tax 31.20", "c2", after=other)
    main.gives("fare 412.50", "c1", after=one)
    main.says("It is $412.50 and $31.20.")
    report = log.import_files(save(*main))
    assert (report.results, flagged(report), report.skipped) == (2, [], {})


def test_a_rewound_branch_and_its_sub_agent_are_no_evidence(log):
    main, side = asked(), Chain(isSidechain=True, agentId="a7")
    fork = main.says("Which?")
    main.user("The sleeper.")
    main.looks_up("sleeper 88.40")
    main.calls("Agent", "t1", {"prompt": "Check"})
    side.user("Check")
    side.looks_up("berth 19.30")
    main.user("The day train.", after=fork)
    main.says("It is $88.40 or $19.30.")
    report = log.import_files(save(*main), save(*side, name="agent-a7.jsonl"))
    assert (report.runs, report.results, flagged(report)) == (1, 0, ["$88.40", "$19.30"])
    assert report.skipped == {"message of an abandoned branch": 5}


def test_going_back_to_the_start_begins_another_conversation(log):
    main, again = asked(), asked()
    main.looks_up("fare 412.50")
    again.says("It is $412.50.")
    report = log.import_files(save(*main, *again))
    assert (report.runs, flagged(report)) == (2, ["$412.50"])


def test_lines_that_name_no_parent_follow_one_another(log):
    main = asked()
    main.says("Which?")
    main.user("Any.")
    assert log.import_files(save(*({**line, "parentUuid": None} for line in main))).runs == 1
    assert len(spoken(log)) == 3


@pytest.mark.parametrize("whole", [True, False])
def test_a_summary_is_the_models_and_is_a_gap_only_without_the_turns_before_it(log, whole):
    main = asked()
    last = main.looks_up("fare 412.50")
    main.line("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=last["uuid"])
    main.user("So far: the tax is $19.", isCompactSummary=True)
    main.says("It is $412.50, and $19.")
    report = log.import_files(save(*main[0 if whole else 3 :]))
    assert "assistant: So far: the tax is $19." in spoken(log)
    assert (bool(report.gaps), report.runs) == (not whole, 1)
    assert not whole or flagged(report) == ["$19"]


def test_a_file_that_goes_on_from_another_has_a_gap(log):
    main = asked()
    main.says("Which?")
    main.user("Any.")
    assert log.import_files(save(*main[2:])).gaps == {"earlier turns that are not in these files": 1}


@pytest.mark.parametrize("kept", ["inline", "apart", "apart and first"])
def test_a_sub_agent_works_in_its_own_scope_and_only_what_it_was_served_is_evidence(log, kept):
    main, side = delegation(name=kept != "inline")
    if kept == "inline":
        files, scope = [save(*main[:2], *side, *main[2:])], side[0]["uuid"]
    else:
        files, scope = [save(*main), save(*side, name="agent-a7.jsonl")], "a7"
    report = log.import_files(*(reversed(files) if kept == "apart and first" else files))
    assert spoken(log)[2:] == [
        f"[{scope}] user: Is it $19?",
        f"[{scope}] call fare {{}}",
        f"[{scope}] result fare fare 412.50",
        f"[{scope}] answer: It is $412.50, or $66.",
        f"result Task It is $412.50, or $66. <{scope}",
        "answer: It is $412.50, $66 or $19.",
    ]
    assert (report.unsupported[-1].values, report.gaps) == (("$66", "$19"), {})


def test_a_sub_agent_whose_file_is_missing_is_a_gap(log):
    report = log.import_files(save(*delegation()[0]))
    assert list(report.gaps) == ["a sub-agent's work, of which there is only its reply"]
    assert "$412.50" not in flagged(report)


def test_a_sub_agents_file_alone_is_judged_in_its_scope(log):
    assert flagged(log.import_files(save(*delegation()[1]))) == ["$66"]
    assert all(line.startswith("[a7] ") for line in spoken(log))


@pytest.mark.parametrize("with_file", [True, False])
def test_reports_of_progress_stand_in_for_a_sub_agents_file(log, with_file):
    main, side = delegation()
    reports = Chain()
    for line in side[:3]:
        data = {"type": "agent_progress", "agentId": "a7", "message": line, "normalizedMessages": []}
        reports.line("progress", after=main[1], data=data, parentToolUseID="t1")
    files = [save(*main[:2], *reports, *main[2:]), save(*side, name="agent-a7.jsonl")]
    report = log.import_files(*files[: 1 + with_file])
    assert (report.results, report.gaps, report.unsupported[-1].values) == (2, {}, ("$66", "$19"))


def test_work_in_the_background_supports_no_answer_before_its_notice(log):
    main, side = asked(), Chain(isSidechain=True, agentId="a7")
    main.calls("Agent", "t1", {"prompt": "Check"})
    main.gives("Launched.", "t1", toolUseResult={"status": "async_launched", "agentId": "a7"})
    side.user("Check")
    side.looks_up("fare 412.50")
    main.says("It is $412.50.")
    main.user(
        "<task-notification>\n<task-id>a7</task-id>\n<result>$412.50, $66</result>\n</task-notification>"
    )
    main.says("Yes: $412.50, and $66.")
    report = log.import_files(save(*main, *side))
    assert [answer.values for answer in report.unsupported] == [("$412.50",), ("$66",)]


def test_the_clients_own_exchanges_with_a_model_are_skipped(log):
    main, warmup = asked(), Chain(isSidechain=True, agentId="a0")
    warmup.user("Warmup")
    warmup.says("Ready.")
    report = log.import_files(save(*warmup, name="agent-a0.jsonl"), save(*main))
    assert (spoken(log), report.skipped) == (
        ["user: Fare?"],
        {"exchange that the client had with a model": 1},
    )


@pytest.mark.parametrize(
    ("attached", "unsupported", "gap"),
    [
        (
            {"attachment": {"type": "file", "content": {"type": "text", "file": {"content": "fare 412.50"}}}},
            [],
            False,
        ),
        ({"attachment": {"type": "new"}, "rendered": [{"content": "fare 412.50"}]}, [], False),
        ({"attachment": {"type": "queued_command", "prompt": "I paid $412.50."}}, [], False),
        ({"attachment": {"type": "hook_success", "content": "", "stdout": "412.50"}}, ["$412.50"], False),
        (
            {"attachment": {"type": "todo_reminder", "content": [{"content": "Say $412.50"}]}},
            ["$412.50"],
            False,
        ),
        ({"attachment": {"type": "file", "content": {"type": "image", "file": {"base64": "AA"}}}}, [], True),
    ],
)
def test_an_attachment_is_evidence_if_the_model_saw_it_and_did_not_write_it(log, attached, unsupported, gap):
    main = asked()
    main.line("attachment", **attached)
    main.says("It is $412.50.")
    report = log.import_files(save(*main))
    assert (flagged(report), bool(report.gaps)) == (unsupported, gap)


def test_a_resumed_file_repeats_nothing_and_a_grown_session_extends_its_run(log):
    main, side = delegation()
    log.import_files(save(*main, *side, name="first.jsonl"))
    main.user("Thanks.")
    report = log.import_files("first.jsonl", save(*main))
    assert (report.runs, report.extended, report.messages) == (0, 1, 1)


def test_an_erased_session_stays_out_without_its_sub_agent_and_on_another_branch(log):
    main, side = delegation()
    log.import_files(save(*main, *side))
    log.erase("s1", "asked to")
    assert log.import_files(save(*main)).erased == 1
    main.says("Which?", after=main[0])
    assert (log.import_files(save(*main)).erased, log.import_files(save(*asked())).runs) == (1, 1)


def test_a_broken_line_leaves_a_gap(log):
    main = asked()
    main.looks_up("fare 412.50")
    main.says("It is $412.50.")
    lines = Path(save(*main)).read_text().splitlines()
    Path("chat.jsonl").write_text("\n".join([*lines[:2], lines[2][:40], lines[3]]))
    report = log.import_files("chat.jsonl", keep_going=True)
    assert (spoken(log)[2:], flagged(report)) == (["gap message", "answer: It is $412.50."], [])


def test_the_printed_stream_has_scopes_and_lacks_the_prompt(log):
    main, side = delegation()
    lines = [
        {"type": line["type"], "message": line["message"], "session_id": "s1", "parent_tool_use_id": parent}
        for parent, part in ((None, main[1:2]), ("t1", side), (None, main[2:]))
        for line in part
    ]
    report = log.import_files(save({"type": "system", "subtype": "init", "session_id": "s1"}, *lines))
    assert list(report.gaps) == ["the user's prompt, which the program does not print"]
    assert "[t1] result fare fare 412.50" in spoken(log)


def test_a_plain_session_that_release_1_imported_goes_on_in_its_run():
    main = asked()
    main.looks_up("fare 412.50")
    with old_ledger(save(*main)) as log:
        assert (log.import_files("chat.jsonl").unchanged, len(story(log))) == (1, 3)
        main.says("It is $412.50.")
        report = log.import_files(save(*main))
        assert (report.extended, report.misread, flagged(report)) == (1, (), [])
        assert story(log)[3:] == ["answer: It is $412.50."]


@pytest.mark.parametrize("erased", [True, False])
def test_a_session_that_release_1_misread_is_named_or_kept_out(erased):
    main, side = delegation(name=False)
    with old_ledger(save(*main[:2], *side, *main[2:]), erased=erased) as log:
        report = log.import_files("chat.jsonl")
        assert (report.runs, report.erased, report.misread) == (0, erased, () if erased else ("s1",))
        main.user("Thanks.")
        grown = log.import_files(save(*main[:2], *side, *main[2:]))
        assert (grown.runs, grown.erased, grown.misread) == (not erased, erased, ())
