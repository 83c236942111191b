import pytest

from tests.support.transcripts import flagged, labels_of, save, spoken

ASKED = {"source": "user", "message": "Fare?", "timestamp": "2030-05-06T07:00:00Z"}
ANSWERED = {"source": "agent", "message": [{"type": "text", "text": "It is $412.50, and $19."}]}
TOLD = ["user: Fare?", "call fare {}", "result fare fare 412.50", "answer: It is $412.50, and $19."]


def used(content="fare 412.50", tool="fare", **more):
    call = {"tool_call_id": "c1", "function_name": tool, "arguments": {}}
    results = [{"source_call_id": "c1", "content": content, **more}]
    return {"source": "agent", "message": "", "tool_calls": [call], "observation": {"results": results}}


def trajectory(*steps, **more):
    agent = {"name": "clerk", "version": "1", "model_name": "opal"}
    return {"schema_version": "ATIF-v1.7", "session_id": "s1", "agent": agent, "steps": list(steps), **more}


def test_steps_and_labels(log):
    report = log.import_files(save(trajectory(ASKED, used() | {"reasoning_content": "$19?"}, ANSWERED)))
    assert (spoken(log), flagged(report), report.skipped) == (TOLD, ["$19"], {"reasoning block": 1})
    labels = {"thread": "s1", "agent": "clerk", "model": "opal", "happened": "2030-05-06T07:00:00Z"}
    assert dict(labels_of(log, "s1")) == labels


@pytest.mark.parametrize("session", ["s1", None])
def test_trajectories_that_share_a_session_or_have_none_stay_apart(log, session):
    both = trajectory(ASKED, used(), session_id=session), trajectory(ASKED, ANSWERED, session_id=session)
    report = log.import_files(save(*both))
    assert (report.runs, flagged(report)) == (2, ["$412.50", "$19"])


def test_an_observation_without_a_call_and_one_with_a_picture(log):
    seen = {"source": "agent", "message": "", "observation": {"results": [{"content": "$ ls"}]}}
    log.import_files(save(trajectory(seen, used([{"type": "image", "source": {"path": "a.png"}}]))))
    assert (spoken(log)[0], spoken(log)[-1]) == ("result environment $ ls", "gap result")


@pytest.mark.parametrize("kept", ["within", "before", "after", "nowhere"])
def test_a_sub_agents_trajectory_goes_before_its_reply(log, kept):
    child = trajectory(ASKED, used(), trajectory_id="k1")
    reply = used("It is $19.", "delegate", subagent_trajectory_ref=[{"trajectory_id": "k1"}])
    parent = save(trajectory(ASKED, reply, ANSWERED, subagent_trajectories=[child] * (kept == "within")))
    apart = save(child, name="child.json")
    report = log.import_files(*{"before": [apart, parent], "after": [parent, apart]}.get(kept, [parent]))
    work = ["gap result"] if kept == "nowhere" else [f"[k1] {each}" for each in TOLD[:3]]
    assert spoken(log)[2:-1] == [*work, "result delegate It is $19. <k1"]
    assert kept == "nowhere" or flagged(report) == ["$19"]


def test_a_handoff_and_copied_answers_are_the_models_words(log):
    results = [{"subagent_trajectory_ref": [{"trajectory_path": "summary.json"}]}]
    summarised = {"source": "system", "message": "Summarised.", "observation": {"results": results}}
    copied = {"source": "agent", "message": "It was $66.", "is_copied_context": True}
    steps = ASKED, used(), copied, summarised, {"source": "user", "message": "Tax: $19"}, ANSWERED
    report = log.import_files(save(trajectory(*steps)))
    assert spoken(log)[3:5] == ["assistant: It was $66.", "assistant: Tax: $19"]
    assert (flagged(report), report.gaps) == (["$19"], {})
