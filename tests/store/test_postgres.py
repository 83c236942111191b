import contextlib
import re
import select
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

import ledger
from ledger import InputError, Ledger, StorageError
from ledger.store import postgres as store
from tests.support.postgres import PASSWORD
from tests.support.transcripts import fare_chat, model_span, save, send, settle


class Cutter:
    """Relays to the test's server, and can drop a connection just before or just after its COMMIT."""

    def __init__(self, port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.cut = self.listener.getsockname()[1], None
        threading.Thread(target=self.accept, args=(port,), daemon=True).start()

    def accept(self, port):
        with contextlib.suppress(OSError):
            while True:
                ends = self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                threading.Thread(target=self.relay, args=ends, daemon=True).start()

    def relay(self, client, server):
        with client, server, contextlib.suppress(OSError):
            while data := (source := select.select([client, server], [], [])[0][0]).recv(65536):
                if source is client and self.cut and b"COMMIT\0" in data:
                    when, self.cut = self.cut, None
                    if when == "after":
                        server.sendall(data)
                    return
                (server if source is client else client).sendall(data)


@pytest.fixture
def cutter(postgres, postgres_server):
    relay = Cutter(postgres_server.port)
    relay.address = postgres.replace(f":{postgres_server.port}/", f":{relay.port}/")
    yield relay
    relay.listener.close()


def test_a_commit_whose_answer_was_lost_is_found_and_not_doubled(cutter):
    with Ledger.open("a", create=True, database=cutter.address) as log:
        cutter.cut = "after"
        receipt = log.run("r").record("tool", {}, "once")
        assert cutter.cut is None
        log.run("r").message("user", "next")
        assert [event.receipt for event in log.events("r")] == [None, receipt.id, None]
    assert ledger.verify("a").ok


def test_a_commit_that_never_arrived_raises(cutter):
    with Ledger.open("a", create=True, database=cutter.address) as log:
        cutter.cut = "before"
        with pytest.raises(StorageError):
            log.run("r").record("tool", {}, "never")
        assert log.size == 1
        log.run("r").message("user", "next")
    assert ledger.verify("a").ok


def test_stopping_the_server_in_mid_commit_loses_nothing_acknowledged(
    postgres, postgres_server, monkeypatch, cli
):
    monkeypatch.setattr(store, "SETTLE_SECONDS", 0.3)
    with Ledger.open("a", create=True, database=postgres) as log, ThreadPoolExecutor(1) as pool:
        kept = log.run("r").record("tool", {}, "acknowledged")
        with psycopg.connect(postgres, autocommit=True) as admin:
            # A deferred trigger runs within COMMIT, and so holds the server there.
            admin.execute(
                "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS"
                " 'BEGIN PERFORM pg_sleep(60); RETURN NULL; END';"
                " CREATE CONSTRAINT TRIGGER stall AFTER INSERT ON bodies INITIALLY DEFERRED FOR EACH ROW"
                " WHEN (position('stalled' IN NEW.body) > 0) EXECUTE FUNCTION stall()"
            )
            stalled = pool.submit(log.run("r").record, "tool", {}, "stalled")
            sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query = 'COMMIT'"
            while not stalled.done() and not admin.execute(sleeping).fetchall():
                time.sleep(0.01)
        postgres_server.stop()
        try:
            with pytest.raises(StorageError, match="may have happened"):
                stalled.result()
            down = cli("message", "user", "hello", "--ledger", "a"), cli("verify", "a")
        finally:
            postgres_server.start()
        later = log.run("r").record("tool", {}, "later")
        assert [event.receipt for event in log.events("r")] == [None, kept.id, later.id]
    assert [(outcome.code, PASSWORD in outcome.err) for outcome in down] == [(3, False)] * 2
    assert ledger.replay("a").ok


def test_a_second_host_joins_with_a_copy_of_the_key(postgres, tmp_path, cli):
    first = cli("init", "--ledger", "a", "--database", postgres, "--json").json
    assert "no private key" in cli("init", "--ledger", "b", "--database", postgres).err
    shutil.copy("a/log.key", "b/log.key")
    assert cli("init", "--ledger", "b", "--database", postgres, "--json").json["vkey"] == first["vkey"]
    cli("message", "user", "It costs $45.", "--ledger", "a")
    assert cli("answer", "That is $45.", "--ledger", "b", "--json").json["standing"] == "consistent"
    assert not any(PASSWORD.encode() in file.read_bytes() for file in tmp_path.glob("*/*"))


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/x",
        "postgresql://me@127.0.0.1:{port}/x?password=hunter2",
        "postgresql://me:hunter2%zz@127.0.0.1:{port}/x",
        "postgresql://me:hunter2/more@127.0.0.1:{port}/x",
        "host=127.0.0.1 port={port} password=hunter2",
        "mysql://me:hunter2@127.0.0.1:{port}/x",
    ],
)
def test_a_password_in_the_address_is_refused_and_never_repeated(cli, tmp_path, postgres_server, address):
    outcome = cli("init", "--database", address.format(port=postgres_server.port))
    assert outcome.code == 2
    assert "hunter2" not in outcome.out + outcome.err
    assert list(tmp_path.iterdir()) == []


def test_another_programs_database_is_left_alone(postgres):
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute("CREATE TABLE runs (id int); INSERT INTO runs VALUES (1)")
        with pytest.raises(InputError, match="another program"):
            Ledger.open("a", create=True, database=postgres)
        assert admin.execute("SELECT * FROM runs").fetchall() == [(1,)]


def test_commits_are_synchronous_whatever_the_servers_default(postgres):
    with Ledger.open("a", create=True, database=postgres + "?options=-csynchronous_commit%3Doff") as log:
        assert log._connection.read(lambda session: session.query("SHOW synchronous_commit")) == [("on",)]


def test_many_threads_share_a_bounded_number_of_connections(postgres, postgres_server):
    held = f"SELECT count(*) FROM pg_stat_activity WHERE usename = '{urlsplit(postgres).username}'"
    with Ledger.open("pooled", create=True, database=postgres) as log, ThreadPoolExecutor(40) as pool:

        def work(n):
            log.run(f"r{n}").answer("Done.")
            return len(list(log.follow(0, types="log.opened", timeout=0.05)))

        assert list(pool.map(work, range(40))) == [0] * 40
        assert 1 < postgres_server.admin(held)[0][0] <= 9


def test_a_writer_needs_only_the_grants_that_the_manual_gives(postgres, postgres_server):
    owner = urlsplit(postgres).username
    with Ledger.open("owned", create=True, database=postgres) as log:
        log.run("first").message("user", "The owner writes once.")
    manual = (Path(__file__).parents[2] / "docs/reference/operations.md").read_text()
    grants = re.search(r"```sql\n(.*?)```", manual, re.DOTALL)[1]
    writer = f"{owner}_writer"
    postgres_server.admin(
        f"CREATE USER {writer} PASSWORD '{PASSWORD}'; ALTER USER {writer} SET search_path = {owner};"
        f" SET search_path = {owner};" + grants.replace("writer", writer).replace("audit", owner)
    )
    shutil.copytree("owned", "limited")
    settings = Path("limited/ledger.toml")
    settings.write_text(settings.read_text().replace(f"//{owner}@", f"//{writer}@"))
    with Ledger.open("limited") as log:
        log.import_files(save(fare_chat()))
        send(log, model_span(2, fare_chat()[:3], fare_chat()[3:]))
        assert settle(log).answers == 1
        log.hold("first", "Dispute.")
        log.release("first")
        log.erase("first", "Asked.")
        log.rotate_key()
        log.export("out")
        assert ledger.replay("limited").ok
        for statement in ("DELETE FROM stored_events", "UPDATE bodies SET body = ''", "DELETE FROM tree"):
            with (
                pytest.raises(StorageError, match="permission denied"),
                log._connection.store().writing() as s,
            ):
                s.query(statement)
