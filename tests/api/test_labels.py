from datetime import datetime, timedelta, timezone

import pytest

from ledger import ConflictError, InputError, replay


def test_labels_are_only_added_and_never_twice(log):
    log.run("a", labels={"subject": 4417, "model": "small", "agent": None})
    size = log.size
    run = log.run("a", labels={"subject": "4417"})
    assert log.size == size
    run.label({"model": ["small", "large"]})
    assert run.labels() == log.summary("a").labels == {"subject": ["4417"], "model": ["small", "large"]}
    assert replay(log.path).ok


def test_a_run_happened_once_and_in_utc(log):
    run = log.run("a", labels={"happened": datetime(2026, 8, 1, 1, tzinfo=timezone(timedelta(hours=2)))})
    assert run.labels() == {"happened": ["2026-07-31T23:00:00Z"]}
    with pytest.raises(ConflictError, match="happened once"):
        run.label({"happened": "2026-07-01"})


@pytest.mark.parametrize(
    "labels", [["a"], {"": "x"}, {"a=b": "x"}, {"a": ""}, {"a": 1.5}, {"a": {}}, {"happened": "July"}]
)
def test_bad_labels_record_nothing(log, labels):
    with pytest.raises(InputError):
        log.run("a", labels=labels)
    assert log.size == 1


def test_labels_go_with_the_run(log):
    run = log.run("a", labels={"subject": "mia_li_3668"})
    log.erase("a", "asked")
    assert log.summary("a").labels == {}
    assert not any(b"mia_li" in file.read_bytes() for file in log.path.iterdir())
    with pytest.raises(ConflictError, match="erased"):
        run.label({"model": "small"})


def test_labelling_within_a_retry_does_not_record_the_rest_again(log):
    for _ in range(2):
        with log.idempotent("request 1"):
            log.run("a", labels={"subject": "x"}).message("user", "Hello")
    assert log.summary("a").events == 3
