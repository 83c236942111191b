"""The model here is a stand-in on loopback."""

import json
from contextlib import closing

import pytest

from ledger import ModelEndpoint
from ledger.sources.model_endpoint import chat_with
from tests.support.claim_servers import standing_in

OPTIONS = {"temperature", "max_tokens", "max_completion_tokens", "response_format"}


@pytest.fixture
def site():
    with standing_in() as site:
        yield site


def ask(site, *replies, times=1, path="/v1", **endpoint):
    site.replies = list(replies)
    with closing(chat_with(ModelEndpoint(site.url + path, "tiny", **endpoint))) as chat:
        return [chat.ask("Judge.", "A claim \udcff.", {"type": "object"}) for _ in range(times)][-1]


def completion(finish_reason, **message):
    return 200, json.dumps({"choices": [{"finish_reason": finish_reason, "message": message}]})


@pytest.mark.parametrize(
    ("complaint", "kept"),
    [
        ("Unsupported parameter: 'max_tokens'", {"temperature", "max_completion_tokens", "response_format"}),
        ("'temperature' does not support 0", {"max_tokens", "response_format"}),
        ("json_schema is not supported", {"temperature", "max_tokens"}),
    ],
)
def test_only_the_option_that_a_server_refuses_is_given_up_and_it_is_not_sent_again(site, complaint, kept):
    assert ask(site, (400, complaint), "{}", times=2).reply == "{}"
    assert [OPTIONS & request.keys() for request in site.asked[1:]] == [kept, kept]


def test_a_question_is_never_sent_without_a_cap(site):
    exchange = ask(site, (400, "max_tokens is too large, and so is temperature"))
    assert exchange.error.startswith("HTTP 400: max_tokens")
    assert {each.get("max_tokens") or each["max_completion_tokens"] for each in site.asked} == {1500}
    assert all("response_format" in each for each in site.asked)


@pytest.mark.parametrize("status", [429, 500, 502, 503, 504])
def test_a_server_that_fails_is_asked_three_times(site, status):
    assert ask(site, (status, ""), (status, ""), "{}").reply == "{}"
    assert ask(site, (status, "")).error == f"HTTP {status}" and len(site.asked) == 6


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (completion("stop", content=None, refusal="I will not."), "refused: I will not."),
        (completion("content_filter", content=""), "refused: its content filter"),
        (completion("length", content='{"opinion": {"verd'), "cut off: "),
        (completion("length", content=None), "cut off: "),
    ],
)
def test_a_refusal_and_a_reply_that_is_cut_off_are_called_what_they_are(site, answer, error):
    exchange = ask(site, answer)
    assert exchange.reply is None and exchange.error.startswith(error)


def test_what_is_set_for_openai_is_not_sent_to_another_server(site, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private")
    assert ask(site, "{}").reply == "{}"
    assert "private" not in str(site.headers) and "Authorization" not in site.headers


def test_an_address_keeps_its_query_and_may_name_the_route(site):
    ask(site, "{}", path="/v1/chat/completions?api-version=7")
    assert site.asked[0]["path"] == "/v1/chat/completions?api-version=7"
