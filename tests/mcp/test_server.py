"""`mcp` as a process."""

import json
from pathlib import Path

import jsonschema
import pytest
from mcp import MCPError

import ledger
from tests.mcp.exchanges import at_most, bodies, call, request
from tests.support.sites import serving

TOOLS = """claim_check quote_check answer_check source_capture source_find source_attest source_cite
source_dataset citation_verify claims_submit claims_list"""


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_every_tool_through_the_sdks_client(connect, log, mode):
    receipt = log.run("ticket").record("noise", {"line": 3}, '{"sd": 11.40, "samples": 120}').id
    for folder in ("papers", "out"):
        Path(folder).mkdir()
    Path("papers/a.md").write_text("# Plans\n\nThe basic plan costs 25 dollars.\n")
    options = ("--allow-dir", "papers", "--output", "out", "--allow-private")
    async with connect("mcp", *options, mode=mode) as client:
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert list(schemas) == TOOLS.split()

        async def use(name, **arguments):
            jsonschema.validate(arguments, schemas[name])
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        checked = await use(
            "claim_check", receipt=receipt, claims=[at_most("sd", 11.41), at_most("sd", 11.4)]
        )
        passed, refused = checked["claims"]
        assert (passed["verdict"], refused["verdict"], refused["wrong_shape"]) == (
            "entailed",
            "not_entailed",
            True,
        )
        assert refused["remedy"]["text"] and list(checked["world"]["declared"]["figures"]) == [
            "sd",
            "samples",
        ]
        assert (await use("quote_check", receipt=receipt, sentence="It is 11.40."))["verdict"] == "supported"
        assert (await use("answer_check", answer="It is 19.5.", receipt=receipt))["standing"] == "not-sure"

        with serving() as site:
            url = site.page("/", "<p>The tower is 330 metres tall.</p>")
            capture = (await use("source_capture", url=url))["id"]
            made = await use("source_dataset", sources=[url, "a.md", site.url + "/gone"])
        assert [(row["source"], row["ok"]) for row in made["rows"][:2]] == [(url, True), ("a.md", True)]
        assert not made["ok"] and ledger.verify(made["bundle"]["path"], log.vkey).ok
        (match,) = (await use("source_find", source=capture, claim="How tall is the tower?"))["matches"]
        cited = await use("source_cite", capture=capture, block=match["block"])
        verified = await use("citation_verify", path=cited["path"])
        assert verified["ok"] and verified["citation"]["text"] == "The tower is 330 metres tall."
        attested = await use("source_attest", source="a.md", claim="The basic plan costs 99 dollars.")
        assert attested["status"] == "contradicted"

        submitted = await use("claims_submit", claims=[{"statement": "It is tall.", "source_url": url}])
        assert (await use("claims_list", status="unverified"))["claims"] == submitted["claims"]

        unknown = await client.call_tool("claim_check", {"receipt": "r1-0000", "claims": [at_most("a", 1)]})
        assert unknown.is_error and "no receipt" in unknown.content[0].text
        with pytest.raises(MCPError, match="no tool"):
            await client.call_tool("erase", {"run": "ticket"})
    assert ledger.replay(log.path, jobs=1).ok


def test_numbers_keep_their_spelling_and_a_shells_pipe_gets_every_answer(cli_process, log):
    receipt = log.run("ticket").record("price", {}, '{"price": 7.10}').id
    exact = '[{"op":"<=", "left":"price","right":7.1050000000000000000000,"scope":"marginal"}]'
    # As floats, these two are the same number.
    under = exact.replace("7.1050000000000000000000", "7.1049999999999999999999")
    client = {"name": "test", "version": "1"}
    lines = [
        request(0, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client),
        '{"jsonrpc":"2.0","method":"notifications/initialized"}',
        "not json",
        call(1, "claim_check", f'{{"receipt":"{receipt}","claims":{exact}}}'),
        call(2, "claim_check", json.dumps({"receipt": receipt, "claims": under})),
        call(3, "quote_check", f'{{"receipt":"{receipt}","sentence":"\\ud800 7.10"}}'),
        call(4, "claim_check", f'{{"receipt":"{receipt}","claims":[{"9" * 5000}]}}'),
    ]
    done = cli_process("mcp", stdin="\r\n".join(lines))
    replies = {
        reply["id"]: reply for reply in (json.loads(line, parse_int=str) for line in done.out.splitlines())
    }
    assert (done.code, replies[None]["error"]["code"]) == (0, "-32700")
    results = [replies[id]["result"]["structuredContent"] for id in "1234"]
    assert [results[0]["entailed"], results[1]["entailed"], results[2]["verdict"]] == [
        True,
        False,
        "supported",
    ]
    assert results[3]["claims"][0]["verdict"] == "unreadable"
    assert {exact, under} < {body.claims for body in bodies(log, "claims.submitted")}
    assert '"figures": {"price": {"value": 7.10,' in done.out


@pytest.mark.parametrize("option", ["--allow-dir", "--output"])
@pytest.mark.parametrize("folder", ["missing", ".claimledger"])
def test_a_folder_must_exist_and_not_be_the_ledger(cli, log, option, folder):
    done = cli("mcp", option, folder)
    assert (done.code, done.out) == (2, "") and option in done.err
