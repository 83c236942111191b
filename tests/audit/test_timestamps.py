import json
import re
import time
from base64 import b64decode, b64encode
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from ledger import CheckFailedError, InputError, Ledger, StorageError, replay, verify, write_report
from ledger.http.schedule import Schedule
from tests.support.authority import authority, openssl
from tests.support.http_service import served
from tests.support.witnesses import serving
from tests.tampering import Forgery, signer_of

TOKEN = re.compile(r"(?<=— claimledger/rfc3161/v1 )\S+")


@pytest.fixture
def tsa():
    with authority("tsa") as server:
        yield server


def spans(result):
    return [(each.first, each.last) for each in result.timestamped.existed]


def test_each_event_is_dated_by_the_earliest_token_in_every_form(database, tsa):
    with Ledger.open("ledger", create=True, database=database) as log:
        run, before = log.run("r"), datetime.now(UTC)
        run.message("user", "Early")
        first = log.timestamp(tsa.url, tsa_root=tsa.root)
        time.sleep(1.1)
        run.message("user", "Later")
        second = log.timestamp(tsa.url)
        run.message("user", "Not yet")
        log.export("export")
        log.bundle(run, "bundle")
        Path("proof").write_text(json.dumps(log.prove(2)))
        key = log.vkey
    Ledger.load("export", "loaded", key=key).close()
    assert (first.size, first.authority, second.size) == (3, "CN=Clock", 4)
    assert before < datetime.fromisoformat(first.time) < before + timedelta(seconds=30)
    for path, start in (("ledger", 0), ("export", 0), ("loaded", 0), ("bundle", 1)):
        result = replay(path, key, tsa_roots=tsa.root).verification
        assert (result.ok, spans(result), result.timestamped.unstamped) == (True, [(start, 2), (3, 3)], 1)
        assert [each.time for each in result.timestamped.existed] == [first.time, second.time]
        assert (
            "1 here have no timestamp" in verify(path, key, tsa_roots=tsa.root, strict=True).failure.message
        )
    proved = verify("proof", key, tsa_roots=[tsa.root], strict=True)
    assert proved.ok and [each.time for each in proved.timestamped.existed] == [first.time]
    unasked = verify("bundle", key)
    assert unasked.timestamped is None and any("not checked" in each for each in unasked.not_established)


def test_openssl_accepts_a_token_for_its_checkpoint_and_no_other(log, tsa):
    note = log.timestamp(tsa.url).checkpoint
    Path("token.tsr").write_bytes(b64decode(TOKEN.search(note)[0])[4:])
    text = note.partition("\n\n")[0] + "\n"
    for data, code in ((text, 0), (text.replace("\n1\n", "\n2\n"), 1)):
        Path("text").write_text(data)
        assert openssl(".", f"ts -verify -data text -in token.tsr -CAfile {tsa.root}").returncode == code


def test_the_commands_stamp_and_say_by_when(log, tsa, cli):
    assert cli("timestamp").code == 2
    stamp = cli("timestamp", "--tsa", tsa.url, "--json").json
    openssl(".", f"x509 -in {tsa.root} -outform DER -out root.cer", check=True)
    Path("root.txt").write_text("Our authority\n" + tsa.root.read_text(), "utf-16", newline="\r\n")
    for root in (tsa.root, "root.cer", "root.txt"):
        outcome = cli("verify", "--tsa-root", root, "--strict")
        assert (outcome.code, f"Entries 0 to 0 existed by {stamp['time']} (CN=Clock)" in outcome.out) == (
            0,
            True,
        )
    outcome = cli("verify", "--tsa-root", log.path / "log.vkey")
    assert outcome.code == 2 and "holds no certificate" in outcome.err
    write_report("page.html", log.path, tsa_roots=tsa.root)
    assert f"existed by {stamp['time']}" in Path("page.html").read_text()


def test_only_the_named_authorities_count_and_a_witness_is_kept_beside_them(log, tsa):
    with authority("other", "Other") as other, serving("witness", log.vkey) as witness:
        log.timestamp(other.url)
        assert "No timestamp from your authorities" in verify(log.path, tsa_roots=tsa.root).failure.message
        log.cosign(witness.url, str(witness.witness.key))
        first = log.timestamp(tsa.url)
        assert log.timestamp(tsa.url) == first
        result = verify(log.path, tsa_roots=tsa.root, witnesses=str(witness.witness.key), strict=True)
        assert (result.ok, result.timestamped.passed_over) == (True, 1)
        with pytest.raises(CheckFailedError, match="does not lead to your --tsa-root"):
            log.timestamp(other.url, tsa_root=tsa.root)


def test_a_token_that_is_backdated_or_moved_to_a_rewritten_log_dates_nothing(log, tsa):
    log.run("r").message("user", "The first wording")
    token = TOKEN.search(log.timestamp(tsa.url).checkpoint)[0]
    log.export("export")
    file, year = Path("export/witnessed/3"), str(datetime.now(UTC).year).encode()
    backdated = b64decode(token).replace(b"\x18\x0f" + year, b"\x18\x0f2001")
    assert backdated != b64decode(token)
    file.write_text(file.read_text().replace(token, b64encode(backdated).decode()))
    assert "or altered: 1" in verify("export", log.vkey, tsa_roots=tsa.root).failure.message

    forgery = Forgery(log.path, [signer_of(log)])
    forgery.drafts[2].body = forgery.drafts[2].body.replace(b"first", b"other")
    forgery.write("export", "export")
    file.parent.mkdir()
    file.write_text(f"{forgery.checkpoint.decode()}— claimledger/rfc3161/v1 {token}\n")
    assert "timestamp of something else" in verify("export", log.vkey, tsa_roots=tsa.root).failure.message


def test_an_entry_dated_after_its_timestamp_is_named(log, tsa):
    log.run("r").message("user", "Hello")
    forgery = Forgery(log.path, [signer_of(log)])
    forgery.drafts[2].time = f"{datetime.now(UTC) + timedelta(days=1):%Y-%m-%dT%H:%M:%S.%fZ}"
    forgery.write(log.path, "ledger")
    log.timestamp(tsa.url)
    limits = verify(log.path, tsa_roots=tsa.root).not_established
    assert any(each.startswith("The time of entry 2") and "timestamped" in each for each in limits)


def test_a_bad_reply_is_refused_and_nothing_is_kept(log, tsa):
    log.timestamp(tsa.url)
    for spoil, problem in (
        (lambda reply: tsa.replies[0], "another request"),
        (lambda reply: b"<html>Sign in</html>", "not an RFC 3161 reply"),
        (lambda reply: reply[:-40], "not an RFC 3161 reply"),
        (lambda reply: bytes.fromhex("30053003020102"), "a refusal"),
    ):
        tsa.spoil = spoil
        with pytest.raises(CheckFailedError, match=problem):
            log.timestamp(tsa.url + "second")
    tsa.status = 503
    with pytest.raises(StorageError, match="status 503"):
        log.timestamp(tsa.url + "second")
    with pytest.raises(InputError, match="not a timestamp authority's address"):
        log.timestamp("file:///tsa")
    assert verify(log.path, tsa_roots=tsa.root).timestamped.passed_over == 0


def test_a_checked_token_replaces_one_that_was_kept_unchecked_and_is_bad(log, tsa):
    tsa.spoil = lambda reply: reply[:-1] + bytes([reply[-1] ^ 1])
    log.timestamp(tsa.url)
    assert not verify(log.path, tsa_roots=tsa.root).ok
    tsa.spoil = bytes
    log.timestamp(tsa.url, tsa_root=tsa.root)
    result = verify(log.path, tsa_roots=tsa.root)
    assert (result.ok, result.timestamped.passed_over) == (True, 0)


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_server_keeps_to_its_schedule_and_shows_when_that_stops_working(log, tsa, caplog):
    with serving("witness", log.vkey) as witness:
        key = str(witness.witness.key)
        with served(log, schedule=Schedule([tsa.url], None, [(witness.url, key)], 0.05)) as server:
            log.run("r").message("user", "Hello")
            until(lambda: verify(log.path, witnesses=key, tsa_roots=tsa.root, strict=True).ok)
            assert server.stranger.ask("/health") == {"ok": True, "vouched": True}
            tsa.status = 500
            until(lambda: not server.stranger.ask("/health")["vouched"])
            metrics = server.auditor.get("/metrics").text
            assert f'voucher_working{{kind="timestamp authority",url="{tsa.url}"}} 0.0' in metrics
            assert f'voucher_working{{kind="witness",url="{witness.url}"}} 1.0' in metrics
            tsa.status = 200
            until(lambda: server.stranger.ask("/health")["vouched"])
    assert caplog.text.count("has stopped working") == caplog.text.count("answers again") == 1


@pytest.mark.parametrize(
    "options",
    [["--tsa", "clock"], ["--witness", "http://127.0.0.1:1"], ["--every", "0"], ["--witness", "a=b"]],
)
def test_a_mistaken_schedule_stops_the_start(cli, options):
    assert cli("serve", "--port", "0", *options).code == 2 and not Path(".claimledger").exists()
