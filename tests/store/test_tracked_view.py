from concurrent.futures import ThreadPoolExecutor

import pytest
from eventsourcing.persistence import IntegrityError, Tracking
from eventsourcing.projection import BaseProjectionRunner, Projection

import ledger
from ledger import DamageError, LedgerApplication
from ledger.store import feed
from ledger.store.directory import Directory
from ledger.store.tracked_view import APPLICATION, TrackedView, catch_up


class Messages(TrackedView):
    name = "messages"
    tables = ("messages",)
    # With no key, so that an event which took effect twice would show.
    schema = ("CREATE TABLE messages (idx BIGINT, run TEXT, said TEXT)",)

    def said(self):
        with self.store.reading() as session:
            return [said for (said,) in session.query("SELECT said FROM messages ORDER BY idx")]


class KeepMessages(Projection[Messages]):
    topics = ("message.recorded", "run.erased")
    fails_at = None

    def process_event(self, event, tracking):
        with self.view.transaction(tracking) as session:
            if event.type == "run.erased":
                session.query("DELETE FROM messages WHERE run = ?", (event.body.target,))
            elif not event.erased:
                session.query(
                    "INSERT INTO messages VALUES (?, ?, ?)", (event.index, event.run, event.body.text)
                )
                if event.body.text == self.fails_at:
                    raise RuntimeError("half way")


@pytest.fixture
def projection(log, monkeypatch):
    monkeypatch.setattr(feed, "PAGE", 2)
    for n, text in enumerate("abcde"):
        log.run(f"r{n % 2}").message("user", text)
    store = Directory(log.path).store()
    yield KeepMessages(Messages(store))
    store.close()


def runner(projection):
    return BaseProjectionRunner(
        projection=projection,
        application_class=LedgerApplication,
        tracking_recorder=projection.view,
        topics=projection.topics,
    )


def test_a_projection_follows_the_log_and_is_dropped_and_rebuilt(log, projection):
    view = projection.view
    with runner(projection) as running:
        running.wait(log.size, timeout=30)
        assert view.said() == list("abcde")
        log.run("r0").message("user", "f")
        log.erase("r1", "a request")
        running.wait(log.size, timeout=30)
    assert view.said() == list("acef")

    note = log.checkpoint()
    view.drop()
    assert view.max_tracking_id(APPLICATION) is None
    with pytest.raises(DamageError, match="messages"):
        view.said()

    with runner(projection) as running:
        running.wait(log.size, timeout=30)
    assert (view.said(), log.checkpoint()) == (list("acef"), note)
    assert ledger.replay(log.path).ok


def test_a_runner_that_failed_goes_on_from_its_last_commit(log, projection):
    projection.fails_at = "c"
    with pytest.raises(RuntimeError, match="half way"), runner(projection) as running:
        running.run_forever(timeout=30)
    assert projection.view.said() == list("ab")
    projection.fails_at = None
    with runner(projection) as running:
        running.wait(log.size, timeout=30)
    assert projection.view.said() == list("abcde")


def test_catching_up_commits_whole_pages_and_passes_other_topics(log, projection):
    projection.fails_at = "d"
    with pytest.raises(RuntimeError):
        catch_up(projection)
    assert projection.view.said() == list("ab")
    projection.fails_at = None
    log.run("r0").record("tool", {}, "of no interest")
    catch_up(projection)
    assert (projection.view.said(), projection.view.max_tracking_id(APPLICATION)) == (list("abcde"), log.size)
    projection.view.drop()
    catch_up(projection)
    assert projection.view.said() == list("abcde")


def test_each_event_takes_effect_once_however_many_catch_up(log, projection):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(catch_up, [projection] * 4))
    with pytest.raises(IntegrityError):
        projection.process_event(log.event(2), Tracking(APPLICATION, 3))
    assert projection.view.said() == list("abcde")


def test_a_view_whose_position_was_lost_starts_again(log, projection):
    catch_up(projection)
    with projection.view.store.writing() as session:
        session.query("DROP TABLE tracking")
    log.rebuild()
    catch_up(projection)
    assert projection.view.said() == list("abcde")
