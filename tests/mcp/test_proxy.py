"""The proxy as a process, between the SDK's client and real servers."""

import json
import os
import signal
import sys
from pathlib import Path

import anyio
import pytest
from mcp.types import ElicitResult

import ledger
from ledger import Ledger
from tests.mcp.exchanges import at_most, bodies, call, request

SHOP = ["--", sys.executable, Path(__file__).with_name("shop_server.py")]


def script(code):
    return ["--", sys.executable, "-c", f"import json, os, signal, subprocess, sys, time\n{code}"]


def receipt_of(result):
    receipt = result.meta["claimledger/receipt"]
    assert result.content[-1].text == f"claimledger receipt: {receipt}"
    return receipt


async def give_reason(context, params):
    return ElicitResult(action="accept", content={"reason": "broken"})


@pytest.mark.anyio
@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
async def test_a_whole_session_in_each_era_of_the_protocol(connect, log, mode, revision):
    Path("rules.json").write_text('{"policy": [{"tool": "refund", "then": "check-in"}]}')
    options = ("--run", "chat", "--rules", "rules.json")
    async with connect("proxy", *options, *SHOP, mode=mode, elicitation_callback=give_reason) as client:
        assert (client.protocol_version, client.server_info.name) == (revision, "shop")
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert (names[0], names[-2:]) == ("price", ["claim_check", "quote_check"])
        assert (await client.read_resource("shop://hours")).contents[0].text == "9 to 5"
        assert (await client.get_prompt("greet", {"name": "all"})).messages[0].content.text == "Greet all."

        async def verdict(result, path, bound):
            asked = {"receipt": receipt_of(result), "claims": [at_most(path, bound)]}
            checked = await client.call_tool("claim_check", asked)
            assert not checked.is_error
            return checked.structured_content["claims"][0]["verdict"]

        # Had 7.10 become 7.1, it could be as much as 7.15.
        price = await client.call_tool("price")
        assert await verdict(price, "price", 7.11) == "entailed"
        assert await verdict(price, "price", 7.1) == "not_entailed"
        quoted = await client.call_tool("quote_check", {"receipt": "price", "sentence": "It is 7.90."})
        assert quoted.structured_content["unsupported"] == ["7.90"]
        stock = await client.call_tool("stock", {"item": "nut"})
        assert stock.structured_content == {"item": "nut", "free": 31}
        assert await verdict(stock, "free", 30) == "refuted"
        assert await verdict(await client.call_tool("shelves"), "result[1].free", 9) == "entailed"
        photo = await client.call_tool("photo")
        assert photo.content[0].data in log.event(receipt_of(photo)).body.result
        assert log.event(receipt_of(await client.call_tool("broken"))).body.failed

        async def meet(name):
            assert log.event(receipt_of(await client.call_tool("meet", {"name": name}))).body.result == name

        async with anyio.create_task_group() as group:
            group.start_soon(meet, "one")
            group.start_soon(meet, "two")

        with anyio.CancelScope() as scope:

            async def cancel(*progress):
                scope.cancel()

            await client.call_tool("forever", progress_callback=cancel)
        with anyio.fail_after(120):
            while not Path("cancelled").exists():
                await anyio.sleep(0.01)

        # The server asks the user why: by a request of its own, or by having the call repeated.
        assert (await client.call_tool("refund", {"amount": 250})).is_error
        log.run("chat").approve(log.run("chat").waiting()[0], by="duty manager")
        assert (await client.call_tool("refund", {"amount": 250})).content[0].text == "Refunded 250: broken"
        assert (await client.call_tool("refund", {"amount": 250})).is_error
    assert [body.tool for body in bodies(log, "result.served")].count("refund") == 1
    assert ledger.replay(log.path, jobs=1).complete


@pytest.mark.anyio
async def test_in_front_of_the_reference_time_server(connect):
    server = ["--", sys.executable, "-m", "mcp_server_time", "--local-timezone", "UTC"]
    async with connect("proxy", *server) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert names == {"get_current_time", "convert_time", "claim_check", "quote_check"}
        asked = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
        result = await client.call_tool("convert_time", asked)
        claims = [{"op": "==", "left": "target.is_dst", "right": False, "scope": "marginal"}]
        checked = await client.call_tool("claim_check", {"receipt": receipt_of(result), "claims": claims})
        assert checked.structured_content["entailed"]
        assert (await client.call_tool("get_current_time", {"timezone": "Nowhere"})).is_error
    with Ledger.open(".claimledger") as log:
        good, bad = bodies(log, "result.served")
    assert (good.result, json.loads(good.arguments), bad.failed) == (result.content[0].text, asked, True)
    assert "T21:00:00+09:00" in good.result
    assert ledger.replay(".claimledger", jobs=1).complete


def test_a_large_result_and_junk_through_a_shells_pipe(cli_process, log):
    server = script(
        "print('Starting'); print('own log', file=sys.stderr); sys.stdin.readline()\n"
        "print(json.dumps({'id': 1, 'result': {'content': [{'type': 'text', 'text': 'x' * 3_000_000}]}}))"
    )
    done = cli_process("proxy", *server, stdin=call(1, "big", json.dumps({"pad": "y" * 200_000})))
    assert (done.code, len(done.json["result"]["content"][0]["text"])) == (0, 3_000_000)
    assert "Starting" in done.err and "own log" in done.err
    assert len(bodies(log, "result.served")[0].result) == 3_000_000


@pytest.mark.parametrize(("end", "code"), [("sys.exit(5)", 5), ("os.kill(os.getpid(), 9)", 137)])
def test_a_server_that_dies_fails_its_calls_and_gives_its_code(start, log, end, code):
    # Its child keeps the output pipe open until the proxy closes the input.
    proxy = start("proxy", *script(f"sys.stdin.readline(); subprocess.Popen(['cat']); {end}"))
    proxy.send(call(1, "a"))
    assert "before it answered" in proxy.receive()["error"]["message"]
    assert proxy.wait(120) == code
    assert bodies(log, "result.served")[0].failed


ANNOUNCE = "print(json.dumps({'method': 'up', 'params': {'pid': os.getpid()}}), flush=True); time.sleep(600)"


def test_a_signal_is_passed_on_and_a_server_that_ignores_it_is_killed(start, log):
    proxy = start("proxy", *script(f"signal.signal(15, lambda *_: open('told', 'w').close()); {ANNOUNCE}"))
    pid = proxy.receive()["params"]["pid"]
    proxy.send_signal(signal.SIGTERM)
    assert proxy.wait(120) == 143 and Path("told").exists()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_server_does_not_outlive_its_client(start, log):
    proxy = start("proxy", *script(ANNOUNCE))
    pid = proxy.receive()["params"]["pid"]
    proxy.stdin.close()
    assert proxy.wait(120) == 0
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_the_server_is_not_given_the_ledgers_secrets(cli_process, database):
    Ledger.open(".claimledger", create=True, passphrase="hush", database=database).close()
    server = script("sys.stdin.readline(); print(json.dumps({'id': 1, 'result': dict(os.environ)}))")
    env = {"CLAIMLEDGER_PASSPHRASE": "hush", "CLAIMLEDGER_MODEL_KEY": "hush", "SHOP_TOKEN": "its own"}
    env |= {"CLAIMLEDGER_REVIEWER_PASSPHRASE": "hush", "CLAIMLEDGER_WEBHOOK_SECRET": "hush"}
    env |= {} if database else {"PGPASSWORD": "its own"}
    done = cli_process("proxy", *server, stdin=request(1, "ping"), env=env)
    assert "hush" not in done.out and done.json["result"]["SHOP_TOKEN"] == "its own"
    assert done.json["result"].get("PGPASSWORD") == (None if database else "its own")


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--", "no-such-program"],
        ["--rules", "missing.toml", "--", "true"],
        ["--rules", "-", "--", "true"],
    ],
)
def test_bad_usage_starts_nothing_and_makes_no_ledger(cli, arguments):
    done = cli("proxy", *arguments)
    assert (done.code, done.out, os.listdir()) == (2, "", [])


def test_it_does_not_start_without_the_key(cli):
    Ledger.open(".claimledger", create=True, passphrase="hush").close()
    done = cli("proxy", "--", "touch", "started")
    assert done.code == 2 and "CLAIMLEDGER_PASSPHRASE" in done.err and not Path("started").exists()


def test_it_does_not_start_under_rules_that_are_not_yet_in_force(cli, log):
    log.run("chat").record("a", {}, "1")
    Path("rules.json").write_text('{"policy": [{"then": "deny"}]}')
    for _ in range(2):
        done = cli("proxy", "--run", "chat", "--rules", "rules.json", "--", "touch", "started")
        assert done.code == 2 and "next message" in done.err and not Path("started").exists()
