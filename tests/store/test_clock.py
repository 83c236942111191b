from datetime import UTC, datetime, timedelta

import pytest

import ledger
from ledger import Ledger, StorageError
from ledger.store import clock
from tests.support.transcripts import FARE, fare_chat, model_span, send, story


@pytest.fixture
def shift(monkeypatch):
    def by(**amount):
        moment = datetime.now(UTC) + timedelta(**amount)
        monkeypatch.setattr(clock, "now", lambda: f"{moment:%Y-%m-%dT%H:%M:%S.%f}Z")

    return by


@pytest.fixture
def ahead(tmp_path, shift, monkeypatch):
    """A ledger on SQLite whose entries 3 and 4 came from a clock that was a year fast."""
    with Ledger.open(tmp_path / "ahead", create=True) as log:
        log.run("r").message("user", "On time.")
        shift(days=365)
        log.run("r").message("user", "A year fast.")
        shift()
        log.run("r").message("user", "On time again.")
        yield log


def test_time_never_goes_backwards(log, shift, caplog):
    shift(minutes=-1)
    assert log.event(log.run("r").message("user", "hello")).time == log.event(0).time
    assert not caplog.text


@pytest.mark.parametrize("minutes", [6, -6])
def test_a_writer_whose_clock_disagrees_with_postgresql_is_refused(postgres, shift, minutes):
    with Ledger.open("log", create=True, database=postgres) as log:
        shift(minutes=minutes)
        with pytest.raises(StorageError, match="must agree within 5 minutes"):
            log.run("r").message("user", "hello")
        assert log.size == 1


def test_a_leap_and_a_log_that_is_ahead_are_each_warned_of_once(ahead, caplog):
    ahead.run("r").message("user", "And again.")
    leap, behind = (each.getMessage() for each in [*caplog.get_records("setup"), *caplog.records])
    assert "365 days past the log's last entry" in leap
    assert f"its last entry is dated {ahead.event(3).time}" in behind


def test_an_audit_names_entries_from_the_future_and_a_strict_one_fails(ahead):
    named = f"The time of entries 3 to 4: {ahead.event(3).time} is after this machine's clock."
    lenient = ledger.replay(ahead.path)
    assert lenient.ok and any(each.startswith(named) for each in lenient.verification.not_established)
    assert named in ledger.replay(ahead.path, strict=True).failure.message


def test_traces_wait_and_settle_while_the_log_is_ahead(ahead):
    chat = fare_chat()
    send(ahead, model_span(2, chat[:3], chat[3:]))
    assert ahead.settle_traces(quiet=60, patience=60).runs == 0
    assert ahead.settle_traces(quiet=1e-6, patience=1e-6).answers == 1
    assert story(ahead, list(ahead.runs())[-1].id) == FARE
