from pathlib import Path

import httpx
import pytest

import ledger
from ledger import Ledger
from ledger.api.live_tiles import read_tile
from projections.events.conversation import MessageRecorded
from tests.support.http_service import served


def pages(client, path):
    found, url = [], client.base_url.join(path)
    while url:
        reply = client.get(url)
        found.append(reply.json())
        url = reply.links and url.join(reply.links["next"]["url"])
    return found


def everything(client, path):
    return [item for page in pages(client, path) for item in page]


@pytest.fixture
def busy(database):
    with Ledger.open(".claimledger", create=True, database=database) as log:
        for name in ("a", "b", "gone", "a"):
            run = log.run(name)
            run.record("fare", {}, '{"fare": 412.50}')
            run.answer("It is $412.50.")
            run.answer("It is $999.")
        log.erase("gone", reason="Asked for.")
        with served(log) as api:
            yield api


def test_an_auditor_reads_what_the_command_line_shows_and_can_check_it(busy, cli, monkeypatch):
    auditor, log, shown = busy.auditor, busy.log, cli("show", "a", "--json").json
    assert [len(page) for page in pages(auditor, "/v1/runs?limit=2")] == [2, 1]
    assert everything(auditor, "/v1/runs?limit=1") == cli("runs", "--json").json
    assert auditor.ask("/v1/runs/a") == shown["run"]
    assert everything(auditor, "/v1/runs/a/events?limit=3") == shown["events"]
    assert auditor.ask(f"/v1/events/{shown['events'][1]['receipt']}") == shown["events"][1]
    assert auditor.ask("/v1/runs/a/accounts") == cli("explain", "a", "--json").json
    assert auditor.ask("/v1/key") == cli("key", "show", "--json").json
    assert all(event["body"] is None for event in everything(auditor, "/v1/runs/gone/events"))

    monkeypatch.setattr("ledger.api.pages.PAGE_SCAN", 3)
    monkeypatch.setattr("ledger.api.pages.PAGE_BYTES", 1)
    assert pages(auditor, "/v1/runs/a/events") == [[event] for event in shown["events"]]
    for query, options in {
        "limit=2": (),
        "adverse=true": ("--adverse",),
        "run=a&outcome=consistent&outcome=known&limit=1": ("--run", "a", "--outcome", "consistent"),
    }.items():
        listed = sorted(cli("verdicts", "--json", *options).json, key=lambda each: each["index"])
        assert listed and everything(auditor, f"/v1/verdicts?{query}") == listed

    Path("bundle").write_bytes(auditor.get("/v1/runs/a/bundle").content)
    Path("proof").write_bytes(auditor.get("/v1/events/2/proof").content)
    assert ledger.replay("bundle", log.vkey, strict=True).ok and ledger.verify("proof", log.vkey).ok
    auditor.ask("/v1/runs/gone/bundle", status=409)

    log.export("export")
    files = [path for path in Path("export").rglob("*") if path.is_file() and "bodies" not in path.parts]
    assert len(files) == 3
    for file in files:
        assert auditor.get(f"/{file.relative_to('export')}").content == file.read_bytes()


def test_tiles_are_those_of_an_export_at_every_size(log):
    def grow(size, transaction):
        run, body = transaction.open_run(str(size)), MessageRecorded(role="user", text="Hello")
        while transaction.size < size:
            transaction.append(run, body)

    exported = {}
    for size in (255, 513):
        log._connection.commit(lambda transaction, size=size: grow(size, transaction))
        log.export("export")
        files = (path for path in Path("export/tile").rglob("*") if path.is_file())
        exported |= {path.relative_to("export").as_posix(): path.read_bytes() for path in files}
    assert {"tile/0/000.p/255", "tile/1/000.p/2", "tile/entries/001"} <= set(exported)
    assert {path: read_tile(log, path) for path in exported} == exported


@pytest.mark.parametrize(
    "path",
    [
        "0/0",
        "00/000.p/1",
        "0/x000/000.p/1",
        "0/000.p/0",
        "0/000.p/01",
        "0/000.p/256",
        "0/999",
        "9/000.p/1",
        "",
    ],
)
def test_a_tile_that_is_misspelled_or_not_there_yet_is_404_and_is_not_kept(api, path):
    reply = api.auditor.get(f"/tile/{path}")
    assert (reply.status_code, reply.headers["Cache-Control"]) == (404, "no-store")
    assert api.auditor.get("/tile/0/000.p/1").headers["Cache-Control"].startswith("private")


@pytest.mark.parametrize(
    ("query", "remedy"), [("runs=a", "Use run, outcome"), ("outcome=not_sure", "Try not-sure")]
)
def test_a_misspelt_filter_is_refused(log, query, remedy):
    with served(log) as api:
        reply = api.auditor.get(f"/v1/verdicts?{query}")
    assert (reply.status_code, remedy in reply.json()["message"]) == (400, True)


def test_a_probe_can_use_head(log):
    with served(log) as api, httpx.Client(base_url=api.url, trust_env=False) as client:
        assert [client.head(path).status_code for path in ("/health", "/v1/runs")] == [200, 401]
        assert client.get("/health").json() == {"ok": True}
