"""No commit is acknowledged that a synchronous standby lacks."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

import ledger
from ledger import Ledger, StorageError
from tests.support.postgres import PASSWORD, Server, programs

pytestmark = pytest.mark.skipif(not programs(), reason="PostgreSQL is not installed")


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as stack:
        stack.callback((primary := Server()).remove)
        stack.callback((standby := Server(primary)).remove)
        primary.admin("ALTER SYSTEM SET synchronous_standby_names = '*'")
        # The defaults under which a commit would neither wait nor be warned.
        primary.admin("ALTER SYSTEM SET synchronous_commit = local")
        primary.admin("ALTER SYSTEM SET client_min_messages = error")
        primary.stop()
        primary.start()
        yield primary, standby


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)


def waiting_backend(primary, other_than=None):
    for _ in range(600):
        for (pid,) in primary.admin("SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"):
            if pid != other_than:
                return pid
        time.sleep(0.05)
    pytest.fail("No commit waits for the standby.")


@pytest.mark.parametrize("ending", ["cancel", "terminate"])
def test_a_wait_that_is_ended_is_no_success_and_a_retry_waits_again(servers, ending):
    primary, standby = servers
    with (
        Ledger.open("audit", create=True, database=primary.new_database()) as log,
        ThreadPoolExecutor() as pool,
    ):

        def record():
            with log.idempotent("once"):
                return log.run("r").message("user", "Hello")

        standby.stop()
        try:
            attempt, pid = pool.submit(record), waiting_backend(primary)
            primary.admin(f"SELECT pg_{ending}_backend({pid})")
            if ending == "cancel":
                with pytest.raises(StorageError, match=r"outcome is unknown.*ends at event 2"):
                    attempt.result(30)
                attempt, pid = pool.submit(record), None
            waiting_backend(primary, other_than=pid)
            assert not attempt.done()
        finally:
            standby.start()
        assert (attempt.result(60), log.size) == (2, 3)


def test_a_database_in_sql_ascii_holds_any_text(servers):
    servers[0].admin("CREATE DATABASE plain ENCODING 'SQL_ASCII' TEMPLATE template0")
    with Ledger.open("audit", create=True, database=servers[0].address("admin", "plain")) as log:
        log.run("café").message("user", "Péage: 75 €")
        assert log.run("café").answer("75 €").standing == "consistent"
    assert ledger.replay("audit").ok


@pytest.mark.parametrize(
    "act",
    [
        lambda log: log.run("r").label({"subject": "c-17"}),
        lambda log: log.run("r").raise_versions(),
        lambda log: log.checkpoint(),
        lambda log: log.prove(1),
    ],
    ids=["label", "raise_versions", "checkpoint", "prove"],
)
def test_a_commit_that_the_standby_lacks_is_neither_handed_out_nor_taken_for_done(servers, act):
    primary, standby = servers
    with (
        Ledger.open("audit", create=True, database=primary.new_database()) as log,
        ThreadPoolExecutor() as pool,
    ):
        log.run("r").message("user", "Hello")
        standby.stop()
        try:
            assert pool.submit(log.checkpoint).result(30)
            for work in (lambda log: log.run("r").label({"subject": "c-17"}), act):
                attempt = pool.submit(work, log)
                primary.admin(f"SELECT pg_cancel_backend({waiting_backend(primary)})")
                with pytest.raises(StorageError, match="outcome is unknown"):
                    attempt.result(30)
        finally:
            standby.start()
        pool.submit(act, log).result(60)


def test_a_reader_does_not_wait_for_ever_and_can_still_take_a_backup(servers, monkeypatch, caplog):
    primary, standby = servers
    monkeypatch.setattr("ledger.store.postgres.STANDBY_SECONDS", 0.5)
    with Ledger.open("audit", create=True, database=primary.new_database()) as log:
        log.run("r").message("user", "Hello")
        Path("audit/checkpoint.seen").unlink()
        standby.stop()
        try:
            with pytest.raises(StorageError, match="No synchronous standby has confirmed"):
                log.checkpoint()
            assert log.export("out").size == 3 and "Do not publish" in caplog.text
        finally:
            standby.start()
