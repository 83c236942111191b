import json
from zipfile import ZipFile

import pytest

from tests.support.transcripts import flagged, labels_of, save, spoken


def message(role, *parts, name=None, kind="text", to="all", about=None, **body):
    content = {"content_type": kind, **(body or {"parts": list(parts)})}
    return {
        "author": {"role": role, "name": name},
        "content": content,
        "recipient": to,
        "metadata": about or {},
    }


def conversation(*messages, thread="c1", beside=()):
    mapping = {"0": {"message": None, "parent": None}}
    mapping |= {str(at): {"message": each, "parent": str(at - 1)} for at, each in enumerate(messages, 1)}
    mapping |= {f"b{at}": {"message": each, "parent": "1"} for at, each in enumerate(beside)}
    return {
        "conversation_id": thread,
        "create_time": 1904281200.5,
        "current_node": str(len(messages)),
        "mapping": mapping,
    }


ASKED = message("user", "Fare?")
ANSWERED = message("assistant", "It is $412.50, and $19.", about={"model_slug": "onyx"})
RAN = [
    message("assistant", kind="code", text="fare()", to="python"),
    message("tool", name="python", kind="execution_output", text="412.50"),
]
TOLD = ["user: Fare?", "call python fare()", "result python 412.50", "answer: It is $412.50, and $19."]


def test_only_the_live_branch_is_read(log):
    thought = message("assistant", kind="thoughts", thoughts=[{"content": "$19?"}])
    one = conversation(ASKED, thought, *RAN, ANSWERED, beside=[message("tool", "tax 19", name="python")])
    report = log.import_files(save([one]))
    assert (spoken(log), flagged(report)) == (TOLD, ["$19"])
    assert report.skipped == {"message of an abandoned branch": 1, "reasoning block": 1}
    assert labels_of(log, "c1") == [("thread", "c1"), ("model", "onyx"), ("happened", "2030-05-06T07:00:00Z")]


def test_with_no_open_branch_named_it_is_the_latest(log):
    one = conversation(
        ASKED,
        ANSWERED | {"create_time": 1904281300},
        beside=[message("assistant", "No.") | {"create_time": 1904281250}],
    )
    log.import_files(save(one | {"current_node": None}))
    assert spoken(log) == [TOLD[0], TOLD[3]]


@pytest.mark.parametrize(
    ("seen", "unsupported", "gap"),
    [
        (message("user", kind="user_editable_context", user_profile="My tax is $19."), [], False),
        (message("assistant", kind="model_editable_context", model_set_context="Pays $19."), [], False),
        (message("tool", name="browser", kind="tether_quote", title="Tax", text="It is $19."), [], False),
        (
            message(
                "user",
                {"content_type": "audio_transcription", "text": "$19?"},
                {"content_type": "audio_asset_pointer"},
            ),
            [],
            False,
        ),
        (
            message("tool", "Say $19.", name="x", about={"finished_text": "Thought for 9 seconds"}),
            ["$19"],
            False,
        ),
        (message("tool", "", name="web"), [], True),
        (message("user", {"content_type": "image_asset_pointer"}, "See", kind="multimodal_text"), [], True),
        (message("user", "See", about={"attachments": [{"name": "tax.pdf"}]}), [], True),
        (message("user", kind="new", cards=[1]), [], True),
    ],
)
def test_what_else_the_model_saw(log, seen, unsupported, gap):
    report = log.import_files(save(conversation(ASKED, *RAN, seen, ANSWERED)))
    assert (flagged(report), bool(report.gaps)) == (unsupported, gap)


def test_the_pages_marks_are_no_part_of_an_answer_and_cited_pages_are_a_gap(log):
    text = 'To \ue200entity\ue202["city","Ayr",0]\ue201.\ue200cite\ue202turn0search12\ue201【31†source】'
    log.import_files(save(conversation(ASKED, message("assistant", text))))
    assert spoken(log)[1:] == ["gap result", "answer: To Ayr."]


def test_the_archive_names_its_user_and_what_was_erased_from_it_stays_out_unzipped(log):
    one, other = conversation(ASKED, *RAN, ANSWERED), conversation(ASKED, thread="c2")
    members = {
        "conversations-000.json": [one],
        "conversations-001.json": [other],
        "user.json": {"id": "user-7"},
    }
    with ZipFile("export.zip", "w") as archive:
        for name, value in (members | {"shared_conversations.json": [{"id": "x"}]}).items():
            archive.writestr(name, json.dumps(value))
    assert log.import_files("export.zip").runs == 2
    assert (spoken(log, "c1"), dict(labels_of(log, "c1"))["subject"]) == (TOLD, "user-7")
    log.erase("c1", "asked to")
    report = log.import_files(save([one, other]))
    assert (report.runs, report.erased, report.unchanged) == (0, 1, 1)
