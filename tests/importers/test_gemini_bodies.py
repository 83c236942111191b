import json

import pytest

from tests.support.transcripts import flagged, labels_of, save, spoken

ASKED = {"role": "user", "parts": [{"text": "Fare?"}]}
CALLED = {"role": "model", "parts": [{"functionCall": {"name": "fare", "args": {}}}]}
SERVED = {"role": "user", "parts": [{"functionResponse": {"name": "fare", "response": {"fare": 412.5}}}]}
ANSWER = "It is $412.50, and $19."
TOLD = ["user: Fare?", "call fare {}", 'result fare {"fare":412.5}', f"answer: {ANSWER}"]


def response(text=ANSWER, **more):
    content = {"role": "model", "parts": [{"text": text}]} if isinstance(text, str) else text
    return {"candidates": [{"content": content, **more}], "modelVersion": "jade"}


CHUNKS = [response(ANSWER[:9]), response(ANSWER[9:]), {"usageMetadata": {}}]


@pytest.mark.parametrize(
    "last", [response(), CHUNKS, "".join(f"data: {json.dumps(each)}\r\n\r\n" for each in CHUNKS)]
)
@pytest.mark.parametrize("listed", [False, True])
def test_requests_that_repeat_the_history_are_one_conversation(log, last, listed):
    exchanges = [
        {"request": {"contents": "Fare?"}, "response": response(CALLED)},
        {"request": {"contents": [ASKED, CALLED, SERVED]}, "response": last},
    ]
    report = log.import_files(save(exchanges, []) if listed else save(*exchanges))
    assert (spoken(log), flagged(report), report.formats) == (TOLD, ["$19"], {"gemini": 1})
    assert ("model", "jade") in labels_of(log, "chat-1")


def test_a_request_with_its_response_beside_it_and_the_librarys_spelling(log):
    config = {"system_instruction": "The tax is $19."}
    report = log.import_files(save({"contents": [ASKED, CALLED, SERVED], "config": config, **response()}))
    assert (spoken(log), flagged(report)) == (TOLD, [])


@pytest.mark.parametrize(
    ("sent", "grounded", "gap"),
    [
        (
            {},
            {"groundingMetadata": {"groundingChunks": [{"retrievedContext": {"text": "412.50, 19"}}]}},
            False,
        ),
        ({}, {"grounding_metadata": {"grounding_chunks": [{"maps": None, "web": {"uri": "u"}}]}}, True),
        ({}, {"urlContextMetadata": {"urlMetadata": [{"retrievedUrl": "u"}]}}, True),
        ({"cachedContent": "cachedContents/1"}, {}, True),
    ],
)
def test_what_the_provider_added_is_evidence_or_a_gap(log, sent, grounded, gap):
    report = log.import_files(
        save({"request": {"contents": [ASKED], **sent}, "response": response(**grounded)})
    )
    assert (flagged(report), bool(report.gaps)) == ([], gap)


def test_a_blocked_prompt_has_no_answer_and_a_response_alone_no_request(log):
    blocked = {"request": {"contents": [ASKED]}, "response": {"promptFeedback": {"blockReason": "SAFETY"}}}
    report = log.import_files(save(blocked, response()))
    assert (spoken(log, "chat-1"), spoken(log, "chat-2")) == (TOLD[:1], ["gap message", TOLD[3]])
    assert report.skipped == {"request without a response": 1}
