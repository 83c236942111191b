"""What every store promises. `log` is on SQLite once and on PostgreSQL once."""

import pytest

import ledger
from ledger import ConflictError, DamageError, InputError, Ledger
from ledger.log.checkpoint import parse_checkpoint
from ledger.store import warm_runs
from ledger.store.tables import Tables
from ledger.store.views import VIEW_TABLES
from projections import merkle
from projections.events.conversation import MessageRecorded
from projections.events.encoding import bytes_of

CLAIM = [{"op": "<", "left": "n", "right": 100, "scope": "marginal"}]


def sql(log, *statements):
    with log._connection.store().writing() as session:
        for statement in statements:
            session.query(statement)


def checkpoint(log):
    return parse_checkpoint(log.checkpoint().encode())[0]


def test_each_commit_stores_a_checkpoint_that_the_stored_hashes_prove(log):
    seen = [checkpoint(log)]
    for n in range(18):
        log.run(f"run-{n % 3}").record("tool", {}, {"n": n})
        seen.append(checkpoint(log))
    last = seen[-1]
    assert last.size == log.size == 22
    with log._connection.store().reading() as session:
        tables = Tables(session)
        for row in list(tables.rows(0, last.size)):
            proof = merkle.prove_inclusion(tables.node, row.position, last.size)
            assert merkle.check_inclusion(
                proof, merkle.leaf_hash(row.entry), row.position, last.size, last.root
            )
        for old in seen:
            proof = merkle.prove_consistency(tables.node, old.size, last.size)
            assert merkle.check_consistency(proof, old.size, old.root, last.size, last.root)


@pytest.mark.parametrize(
    "result", [b"", b"\x00", b"\xff\xfe\x00 not UTF-8", b'{"a": 7.10, "a": NaN}', "é\u2028中".encode()]
)
def test_a_result_comes_back_byte_for_byte(log, result):
    receipt = log.run("r").record("tool", {}, result)
    assert bytes_of(log.event(receipt).body.result) == result
    assert ledger.replay(log.path).ok


def test_an_input_and_its_verdict_are_in_one_checkpoint(log):
    run = log.run("r")
    receipt = run.record("tool", {}, {"n": 5})
    before = log.size
    run.check(receipt, CLAIM)
    assert [event.type for event in log.events("r")][-2:] == ["claims.submitted", "verdict.issued"]
    assert checkpoint(log).size == before + 2


def test_work_that_fails_half_way_writes_nothing_and_spoils_nothing(log):
    def work(commit):
        commit.append(commit.open_run("r"), MessageRecorded(role="user", text="lost 4711"))
        commit.session()
        raise RuntimeError("half way")

    with pytest.raises(RuntimeError, match="half way"):
        log._connection.commit(work)
    assert (log.size, list(log.runs())) == (1, [])
    assert log.run("r").answer("It is 4711.").standing == "not-sure"
    assert ledger.replay(log.path).ok


def test_the_primary_key_forbids_a_second_entry_at_an_index(log):
    with pytest.raises(DamageError):
        sql(log, "INSERT INTO stored_events (originator_id, originator_version) VALUES ('log', 0)")


def test_a_writer_catches_up_with_another_before_it_judges(log):
    log.run("r").answer("Hello.")
    with Ledger.open(log.path) as other:
        other.run("r").record("price", {}, {"total": 4711})
    assert log.run("r").answer("The total is 4711.").standing == "consistent"
    assert ledger.replay(log.path).ok


def test_runs_that_fall_out_of_memory_are_folded_again(log, monkeypatch):
    monkeypatch.setattr(warm_runs, "MEMORY", 10_000)
    for n in range(5):
        log.run(f"r{n}").record("price", {}, {"total": 4710 + n})
    standings = [log.run(f"r{n}").answer("The total is 4712.").standing for n in range(5)]
    assert standings == ["not-sure", "not-sure", "consistent", "not-sure", "not-sure"]
    assert ledger.replay(log.path).ok


def test_rebuild_brings_back_dropped_read_models(log, cli):
    for name in ("kept", "held", "erased"):
        with log.idempotent(name):
            receipt = log.run(name).record("tool", {}, {"n": 1})
        log.run(name).check(receipt, CLAIM)
    log.hold("held", "a dispute")
    log.erase("erased", "a request")
    before, note = list(log.runs()), log.checkpoint()
    sql(log, *(f"DROP TABLE {table}" for table in VIEW_TABLES))
    assert "run rebuild" in cli("runs").err
    assert ledger.replay(log.path).ok

    assert cli("rebuild", "--json").json == {"size": log.size}

    with Ledger.open(log.path) as again:
        with again.idempotent("kept"):
            again.run("kept").record("tool", {}, {"n": 1})
        assert (list(again.runs()), again.checkpoint()) == (before, note)
        with pytest.raises(ConflictError, match="erased"):
            again.run("erased").message("user", "again")


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM stored_events WHERE originator_version = 3",
        "UPDATE tree SET hashes = (SELECT hashes FROM tree WHERE idx = 1) WHERE idx = 3",
        "UPDATE stored_events SET state = (SELECT state FROM stored_events WHERE originator_version = 2)"
        " WHERE originator_version = 3",
        "DELETE FROM checkpoint",
    ],
)
def test_nothing_is_signed_onto_a_damaged_end(log, damage):
    log.run("r").record_many([("tool", {}, "1"), ("tool", {}, "2")])
    sql(log, damage)
    with Ledger.open(log.path) as writer, pytest.raises(DamageError):
        writer.run("r").message("user", "hello")
    assert not ledger.verify(log.path).ok


def test_a_retried_write_returns_what_the_first_did_even_in_another_process(log):
    def request(opened):
        with opened.idempotent("key-1", b"the request"):
            receipt = opened.run("r").record("tool", {}, {"n": 1})
            return receipt, opened.run("r").check(receipt, CLAIM).claims[0].verdict

    first, size = request(log), log.size
    with Ledger.open(log.path) as other:
        assert request(other) == first
    assert log.size == size
    with log.idempotent("key-1", b"another request"), pytest.raises(ConflictError, match="different request"):
        log.run("r").record("tool", {}, {"n": 2})


def test_reading_needs_no_private_key_and_cannot_write(log):
    log.run("r").message("user", "hello")
    (log.path / "log.key").unlink()
    with Ledger.open(log.path, read_only=True) as reader:
        assert [run.name for run in reader.runs()] == ["r"]
        with pytest.raises(InputError, match="reading only"):
            reader.run("r").message("user", "again")
    with Ledger.open(log.path) as keyless, pytest.raises(InputError, match="no private key"):
        keyless.run("r").message("user", "again")


def test_the_stock_recorder_reads_our_entries(log, database, monkeypatch):
    log.run("r").message("user", "hello")
    if database:
        import os

        from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore
        from psycopg.conninfo import conninfo_to_dict

        place = conninfo_to_dict(database) | {"password": os.environ["PGPASSWORD"]}
        datastore = PostgresDatastore(**place, schema=place["user"], originator_id_type="text")
        recorder = PostgresApplicationRecorder(datastore)
    else:
        from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore

        datastore = SQLiteDatastore(str(log.path / "ledger.db"), originator_id_type="text")
        recorder = SQLiteApplicationRecorder(datastore)
    stored = [
        (each.originator_version, each.topic, each.state) for each in recorder.select_notifications(0, 9)
    ]
    datastore.close()
    assert stored == [(i, log.event(i).type, log.event(i).entry.encode()) for i in range(3)]
