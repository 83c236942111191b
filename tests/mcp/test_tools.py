import json
import os
from pathlib import Path

import pytest

from ledger import CaptureLimits, InputError, Ledger
from ledger.mcp import folders
from ledger.mcp.check_tools import answer_tool, check_tools
from ledger.mcp.claim_tools import claim_tools
from ledger.mcp.folders import Folders
from ledger.mcp.session import Session
from ledger.mcp.source_tools import SourceTools
from tests.mcp.exchanges import at_most, bodies
from tests.support.sites import serving


class Agent:
    def __init__(self, session, readable=()):
        sources = SourceTools(session, Folders(readable, None), CaptureLimits()).tools()
        tools = [*check_tools(session), answer_tool(session), *sources, *claim_tools(session)]
        self.tools = {tool.name: tool for tool in tools}

    def call(self, tool, text):
        return self.tools[tool].call(text, pytest.fail)

    def use(self, tool, **arguments):
        outcome = self.call(tool, json.dumps(arguments))
        assert not outcome.failed, outcome.text
        return json.loads(outcome.text)

    def error(self, tool, **arguments):
        outcome = self.call(tool, json.dumps(arguments))
        assert outcome.failed, outcome.text
        return outcome.text


@pytest.fixture
def agent(session):
    Path("open").mkdir()
    Path("open/a.txt").write_text("The plan costs 25 dollars.")
    Path("open-not").mkdir()
    Path("open-not/secret.txt").write_text("The code is 4711.")
    return Agent(session, ["open"])


def test_the_example_in_the_description_is_a_claim_and_its_decimals_are_as_it_says(agent, session):
    description = agent.tools["claim_check"].description
    example = json.loads(description.partition("A claim: ")[2].splitlines()[0])
    receipt = session.run.record("t", {}, '{"summary": {"error_pct": 2}, "x": 8.43}').id
    shapes = [("<=", 8.435), (">", 8.4), ("==", 8.43), ("<=", 8.43), (">=", 8.43)]
    claims = [example, *(at_most("x", bound) | {"op": op} for op, bound in shapes)]
    checked = agent.use("claim_check", receipt=receipt, claims=claims)["claims"]
    assert [each["verdict"] for each in checked] == ["entailed"] * 3 + ["not_entailed"] * 3


def test_a_large_world_is_cut_and_says_so(agent, session):
    receipt = session.run.record("t", {}, list(range(1, 251))).id
    checked = agent.use("claim_check", receipt=receipt, claims=at_most("$[249]", 250))
    assert (checked["entailed"], len(checked["world"]["declared"]["figures"])) == (True, 100)
    assert checked["paths_omitted"] == 150


def test_an_answer_that_is_refused_is_an_ordinary_result(log):
    agent = Agent(Session(log, "chat", confined=False, rules='{"posture": "rails"}', warn=pytest.fail))
    log.run("chat").record("t", {}, '{"total": 84.5}')
    first, second = (agent.use("answer_check", answer="It cost $91.00.") for _ in range(2))
    assert (first["action"], second["action"], second["text"]) == ("revise", "refuse", None)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("claim_check", "[]", "JSON object"),
        ("claim_check", '{"receipt":"r1-0000"}', '"claims" is missing'),
        ("claim_check", '{"receipt":5,"claims":[]}', "must be a string"),
        ("claim_check", '{"receipt":"r999999999999999999-0000","claims":[]}', "no receipt"),
        ("quote_check", '{"receipt":"a","receipt":"b"}', "twice"),
        ("answer_check", '{"answer":" "}', "empty"),
        ("answer_check", '{"answer":"a","none_found":1}', "true or false"),
        ("answer_check", '{"answer":"a","callbacks":{"tone":true}}', "no argument 'callbacks'"),
        ("source_capture", "{}", "one of"),
        ("source_capture", '{"path":"a.txt","name":"Official.pdf"}', "own name"),
        ("source_capture", '{"url":"file:///a.txt"}', "cannot be fetched"),
        ("source_find", '{"source":"a.txt","claim":"x","top":11}', "1 to 10"),
        ("source_cite", '{"capture":"s1-0000","block":-1}', "whole number"),
        ("source_cite", '{"capture":"../x","block":0}', "no capture"),
        ("source_dataset", '{"sources":[1]}', "list of strings"),
        ("source_dataset", '{"sources":[]}', "at least one"),
        ("citation_verify", '{"citation":{},"key":".claimledger/log.vkey"}', "vkey itself"),
        ("claims_submit", '{"claims":[{"statement":"a"}]}', "source_url"),
        ("claims_list", '{"status":"fine"}', "not a status"),
    ],
)
def test_bad_arguments_name_their_cause_and_record_nothing(agent, log, tool, arguments, cause):
    outcome = agent.call(tool, arguments)
    assert outcome.failed and cause in outcome.text
    assert list(log.runs()) == []


@pytest.mark.parametrize(
    "path",
    ["../open-not/secret.txt", "{here}/open-not/secret.txt", "link.txt", "door/secret.txt", "../gone", "a\0"],
)
def test_no_tool_reads_outside_the_named_folders(agent, log, tmp_path, path):
    Path("open/link.txt").symlink_to("../open-not/secret.txt")
    Path("open/door").symlink_to("../open-not")
    path = path.format(here=tmp_path)
    refusals = {
        agent.error("source_capture", path=path),
        agent.error("source_find", source=path, claim="code"),
        agent.error("source_attest", source=path, claim="code"),
        agent.error("source_dataset", sources=["a.txt", path]),
        agent.error("citation_verify", path=path),
    }
    assert len(refusals) == 1 and "outside the folders" in refusals.pop()
    assert list(log.runs()) == []


def test_a_link_put_in_place_after_the_check_is_not_followed(agent, monkeypatch):
    Path("open/sub").mkdir()
    opened = folders._opened

    def swapped(real):
        Path("open/sub").rmdir()
        Path("open/sub").symlink_to("../open-not")
        return opened(real)

    monkeypatch.setattr(folders, "_opened", swapped)
    assert "Give the path of a file" in agent.error("source_capture", path="sub/secret.txt")


def test_within_a_named_folder_only_plain_files_that_are_not_a_ledgers_are_read(agent, session):
    os.mkfifo("open/pipe")
    Path("open/same.txt").symlink_to("a.txt")
    Path("open/bad.pdf").write_bytes(b"%PDF-1.4 broken")
    assert agent.use("source_capture", path="same.txt")["count"] == 1
    assert "Not a regular file" in agent.error("source_capture", path="pipe")
    assert "No such file" in agent.error("source_capture", path="-")
    assert agent.error("source_capture", path="bad.pdf").startswith("bad.pdf: ")
    assert "ledger's own folder" in Agent(session, ["."]).error("source_capture", path=".claimledger/log.key")
    assert "--allow-dir" in Agent(session).error("source_capture", path="open/a.txt")


def test_a_private_address_is_not_fetched_unless_the_operator_allows_it(agent):
    with serving() as site:
        assert agent.use("source_capture", url=site.page("/", "<p>Hi</p>"))["failure"] == "address_refused"
    assert site.requests == []


def test_a_citation_of_the_models_own_text_says_so_and_cannot_be_altered(agent):
    capture = agent.use("source_capture", text="It is 25.", name="Annual report")["id"]
    citation = agent.use("source_cite", capture=capture, block=0)["citation"]
    verified = agent.use("citation_verify", citation=citation)
    assert verified["ok"] and verified["citation"]["name"] == "supplied by the model: Annual report"
    with Ledger.open("other", create=True) as other:
        assert not agent.use("citation_verify", citation=citation, key=other.vkey)["ok"]
    proof = {key: value for key, value in citation.items() if key != "citation"}
    assert "cites no block" in agent.error("citation_verify", citation=proof)
    citation["citation"]["text"] = "It is 99."
    assert not agent.use("citation_verify", citation=citation)["ok"]


def test_without_an_output_folder_a_dataset_is_captured_and_no_file_is_left(agent, log):
    made = agent.use("source_dataset", sources=["a.txt", "a.txt"])
    assert (made["ok"], made["bundle"], len(bodies(log, "source.captured", made["run"]))) == (True, None, 2)
    assert list(Path().rglob("dataset*")) == []


def test_claims_are_an_agents_whatever_it_says_and_come_in_pages(agent, log):
    claims = [
        {"statement": f"S{n}", "source_url": "https://example.com", "submitted_by": "CFO"} for n in range(51)
    ]
    agent.use("claims_submit", claims=claims)
    assert {(body.submitted_by, body.agent) for body in bodies(log, "statement.submitted")} == {
        ("agent", True)
    }
    first = agent.use("claims_list")
    last = agent.use("claims_list", offset=first["next_offset"])
    assert (len(first["claims"]), first["total"], len(last["claims"]), last["next_offset"]) == (
        50,
        51,
        1,
        None,
    )
    assert agent.use("claims_list", id=last["claims"][0]["id"])["claims"] == last["claims"]
    assert agent.use("claims_list", removed=True)["total"] == 0


def test_with_a_named_run_no_other_can_be_reached(log):
    other = log.run("other")
    receipt, capture = other.record("t", {}, '{"a": 1}').id, other.capture(text="Words.").id
    log.claims.submit("Theirs.", "https://example.com")
    Path("a.txt").write_text("Ours.")
    agent, size = Agent(Session(log, "chat", confined=True, rules=None, warn=pytest.fail), ["."]), log.size
    assert "no receipt" in agent.error("claim_check", receipt=receipt, claims=[at_most("a", 2)])
    assert "no receipt" in agent.error("quote_check", receipt=receipt, sentence="1")
    assert "no receipt" in agent.error("answer_check", receipt=receipt, answer="1")
    assert "no capture" in agent.error("source_find", source=capture, claim="Words")
    assert "no capture" in agent.error("source_cite", capture=capture, block=0)
    assert (agent.use("claims_list")["claims"], log.size) == ([], size)
    own = agent.use("source_dataset", sources=["a.txt"])["rows"][0]["capture"]
    assert agent.use("source_cite", capture=own, block=0)["text"] == "Ours."


def test_a_run_needs_a_name(log):
    with pytest.raises(InputError, match="empty"):
        Session(log, "", confined=True, rules=None, warn=pytest.fail)


def test_a_folder_in_a_clients_configuration_may_start_with_a_tilde(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "reports").mkdir()
    assert Folders(["~/reports"], None).readable == [(tmp_path / "reports").resolve()]
