import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

import ledger
from ledger import Ledger
from ledger.store.directory import Directory
from ledger.store.sqlite_snapshot import ChangedWhileReading
from ledger.store.tables import Tables


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("left_out", [(), ("*-shm",)], ids=["whole", "without its index"])
def test_a_copy_of_a_ledger_in_use_is_read_with_its_wal_and_left_unchanged(tmp_path, left_out):
    with Ledger.open("live", create=True) as log:
        log.run("r").message("user", "still in the WAL")
        shutil.copytree("live", "copy", ignore=shutil.ignore_patterns(*left_out))
    before = files(tmp_path / "copy")
    assert before["ledger.db-wal"]
    assert ledger.verify("copy").size == 3
    assert files(tmp_path / "copy") == before


def test_a_read_that_a_writer_may_have_torn_is_not_called_damage():
    Ledger.open("a", create=True).close()
    with pytest.raises(ChangedWhileReading), Directory("a").store(read_only=True).reading() as session:
        with Ledger.open("a") as writer:
            writer.run("r").record("tool", {}, "x" * 100_000)
        Tables(session).node(5, 5)


def test_a_view_in_place_of_a_table_is_damage():
    Ledger.open("a", create=True).close()
    connection = sqlite3.connect("a/ledger.db")
    connection.executescript(
        "DROP TABLE bodies; CREATE VIEW bodies AS"
        " WITH RECURSIVE endless(idx, body) AS (SELECT 9, '' UNION ALL SELECT 9, '' FROM endless)"
        " SELECT * FROM endless"
    )
    connection.close()
    assert not ledger.verify("a").ok


def test_a_writer_can_start_while_this_process_reads_another_processs_wal():
    with Ledger.open("live", create=True) as log:
        log.run("r").message("user", "still in the WAL")
        shutil.copytree("live", "copy")
    with Ledger.open("copy") as writer, ThreadPoolExecutor(1) as pool:
        with Directory("copy").store(read_only=True).reading() as session:
            written = pool.submit(writer.run("r").message, "user", "more")
            wait([written], timeout=0.3)
            assert Tables(session).size() == 3
        assert written.result() == 3
