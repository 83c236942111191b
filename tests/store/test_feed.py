import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from eventsourcing.persistence import StoredEvent
from eventsourcing.system import NotificationLogReader

from ledger import DamageError, InputError, Ledger, LedgerApplication, NotFoundError
from ledger.store import feed
from ledger.store import postgres as postgres_store
from ledger.store.directory import Directory
from tests.support import first_release
from tests.support.postgres import PASSWORD, Server

MESSAGE = "message.recorded"


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(feed, "PAGE", 3)


@pytest.fixture
def filled(log):
    for n in range(4):
        log.run(f"r{n % 2}").message("user", f"message {n}")
        log.run(f"r{n % 2}").record("tool", {}, {"n": n})
    assert log.size == 11
    return log


@pytest.fixture
def application(filled):
    with LedgerApplication({"CLAIMLEDGER_DIR": str(filled.path)}) as application:
        yield application


def indexes(events):
    return [event.index for event in events]


def test_following_gives_each_event_after_an_index_in_order(filled):
    everything = [filled.event(index) for index in range(11)]
    assert list(filled.follow(timeout=0)) == everything
    for after in range(-1, 11):
        assert list(filled.follow(after=after, timeout=0)) == everything[after + 1 :]
    assert indexes(filled.follow(types=MESSAGE, timeout=0)) == [2, 5, 7, 9]
    assert indexes(filled.follow(2, types=[MESSAGE, "run.opened"], timeout=0)) == [4, 5, 7, 9]


def test_a_commit_that_failed_leaves_no_gap(log):
    def work(transaction):
        transaction.open_run("lost")
        transaction.session()
        raise RuntimeError

    with pytest.raises(RuntimeError):
        log._connection.commit(work)
    log.run("r").message("user", "hello")
    with LedgerApplication() as application:
        assert [each.id for each in application.recorder.select_notifications(None, 9)] == [1, 2, 3]


def test_a_follower_misses_nothing_of_writers_that_race(log):
    def write(name):
        with Ledger.open(log.path) as writer:
            for n in range(10):
                writer.run(name).message("user", str(n))

    with Ledger.open(log.path, read_only=True) as reader, ThreadPoolExecutor(3) as pool:
        events = reader.follow(timeout=60)
        writers = [pool.submit(write, name) for name in "abc"]
        assert [next(events).index for _ in range(34)] == list(range(34))
        assert [writer.result() for writer in writers] == [None] * 3


def test_a_follower_sees_what_the_first_release_writes(log):
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(next, log.follow(types=MESSAGE, timeout=60))
        first_release.cli("message", "user", "hello", "--ledger", log.path, check=True)
        assert waiting.result().body.text == "hello"


def test_postgresql_wakes_a_follower_without_a_poll(postgres, monkeypatch):
    monkeypatch.setattr(postgres_store, "POLL_SECONDS", 60)
    with Ledger.open("a", create=True, database=postgres) as log, ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(next, log.follow(after=0))
        time.sleep(0.3)
        log.run("r").message("user", "hello")
        assert waiting.result(timeout=30).type == "run.opened"


@pytest.mark.usefixtures("postgres_server")
def test_a_postgresql_standby_can_be_followed(monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    server = Server()
    try:
        with Ledger.open("a", create=True, database=server.new_database()) as log:
            log.run("r").message("user", "hello")
        server.stop()
        (server.folder / "data/standby.signal").touch()
        server.start()
        with Ledger.open("a", read_only=True) as reader:
            assert indexes(reader.follow(timeout=0.1)) == [0, 1, 2]
    finally:
        server.remove()


def test_closing_the_ledger_ends_a_follower_that_waits(log):
    with Ledger.open(log.path) as reader, ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(next, reader.follow(after=0, timeout=60))
        time.sleep(0.1)
        reader.close()
        with pytest.raises(InputError, match="closed"):
            waiting.result()


def test_an_erased_body_is_told_apart_and_a_paused_follower_does_not_hold_up_erasure(filled):
    paused = filled.follow()
    next(paused)
    erasure = filled.erase("r1", "a request", wait=0)
    events = list(filled.follow(timeout=0))
    assert indexes(event for event in events if event.erased) == [4, 5, 6, 9, 10]
    assert all((event.body is None) == (event.run == erasure.run) for event in events)
    assert events[-1].body.target == erasure.run


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("DELETE FROM bodies WHERE idx = 5", "its body is missing"),
        (
            "UPDATE bodies SET body = (SELECT body FROM bodies WHERE idx = 2) WHERE idx = 5",
            "its body does not",
        ),
        ("DELETE FROM stored_events WHERE originator_version = 5", "it is missing"),
    ],
)
def test_damage_is_never_passed_over_or_taken_for_erasure(filled, damage, problem):
    with Directory(filled.path).store().writing() as session:
        session.query(damage)
    with pytest.raises(DamageError, match=f"Entry 5 is damaged: {problem}"):
        list(filled.follow(timeout=0))


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"after": "3"}, "not an event's index"),
        ({"after": -2}, "not an event's index"),
        ({"timeout": -1}, "not a number of seconds"),
        ({"types": "verdict"}, "not a type of event.*verdict.issued"),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, problem):
    with Ledger.open("a", create=True) as log, pytest.raises(InputError, match=problem):
        log.follow(**arguments)


def test_a_position_beyond_the_log_is_refused(log):
    with pytest.raises(NotFoundError, match="no event 1 "):
        next(log.follow(after=1))


def test_the_recorder_selects_notifications_as_the_library_specifies(application, filled):
    def ids(*arguments, **options):
        return [each.id for each in application.recorder.select_notifications(*arguments, **options)]

    assert application.recorder.max_notification_id() == 11
    assert ids(None, 2) == ids(0, 2) == ids(1, 2) == ids(None, 2, inclusive_of_start=False) == [1, 2]
    assert ids(3, 99, 5) == [3, 4, 5]
    assert ids(3, 99, 5, inclusive_of_start=False) == [4, 5]
    assert ids(4, 2, topics=[MESSAGE]) == [6, 8]
    assert ids(12, 9) == []
    read = NotificationLogReader(application.notification_log, section_size=4).read(start=1)
    assert list(map(application.mapper.to_domain_event, read)) == list(filled.follow(timeout=0))


def test_the_recorder_selects_events_as_the_library_specifies(application):
    def versions(sequence="log", **options):
        return [event.originator_version for event in application.events.get(sequence, **options)]

    assert versions() == list(range(11))
    assert versions(gt=2, lte=5) == [3, 4, 5]
    assert versions(gt=2, limit=2) == [3, 4]
    assert versions(desc=True, limit=2) == [10, 9]
    assert versions(gt=2, lte=5, desc=True) == [5, 4, 3]
    assert versions(gt=10) == versions("another") == []


def test_nothing_unsigned_enters_through_the_recorder(application, filled):
    with pytest.raises(InputError, match="signed"):
        application.recorder.insert_events([StoredEvent("log", 11, MESSAGE, b"unsigned")])
    assert filled.size == 11
