import shutil
import sqlite3
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

import pytest

from ledger import CheckFailedError, DamageError, InputError, Ledger, StorageError, verify
from ledger.log.cosignature import cosignature_line, cosigned_at, cosigner_key
from ledger.log.keyfile import LocalKey
from ledger.log.note import Note
from ledger.log.witness_client import WitnessRefusedError
from ledger.store.tables import Tables
from tests.support.server_thread import running
from tests.support.witnesses import serving

SIGNER = LocalKey()
VKEY = str(cosigner_key("example.org/w1", SIGNER))


@pytest.fixture
def server(log, tmp_path):
    with serving(tmp_path / "witness", log.vkey) as server:
        yield server


def cosign(log, server):
    return log.cosign(server.url, str(server.witness.key))


def grow(log, count=1, text="Hello"):
    for _ in range(count):
        log.run("a").message("user", text)


def stored(log):
    with log._connection.store().reading() as session:
        return dict(Tables(session).witnessed())


def scripted(log, *replies):
    """Cosign with a server that gives these (status, body) replies in turn, and then the last again."""
    pending = list(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status, body = pending.pop(0) if len(pending) > 1 else pending[0]
            self.send_response_only(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

    with running(TCPServer(("127.0.0.1", 0), Handler)) as server:
        return log.cosign(f"http://127.0.0.1:{server.server_address[1]}", VKEY)


def line_for(log, time=1000):
    return cosignature_line(Note.parse(log.checkpoint().encode()).text, time, "example.org/w1", SIGNER)


def test_each_cosigned_size_is_kept(log, server):
    assert cosign(log, server).size == 1
    grow(log, 5)
    cosigned = cosign(log, server)
    assert cosigned.size == 7 and cosigned.checkpoint.startswith(log.checkpoint())
    assert list(stored(log)) == [1, 7]
    assert all(cosigned_at(Note.parse(note), server.witness.key) for note in stored(log).values())


def test_cosignatures_of_one_size_are_merged_and_not_repeated(log, server, tmp_path):
    with serving(tmp_path / "second", log.vkey) as second, ThreadPoolExecutor(4) as pool:
        list(pool.map(cosign, [log] * 4, [server, second] * 2))
    note = Note.parse(stored(log)[1])
    assert len(note.signatures) == 3
    assert cosigned_at(note, server.witness.key) and cosigned_at(note, second.witness.key)


def test_the_first_time_from_a_witness_stays(log):
    assert scripted(log, (200, line_for(log, 1000))).time == "1970-01-01T00:16:40Z"
    assert scripted(log, (200, line_for(log, 2000))).time == "1970-01-01T00:16:40Z"


def test_writers_that_race_to_the_witness_are_not_taken_for_a_fork(log, server):
    def write_and_cosign(_):
        grow(log)
        return cosign(log, server).size

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(write_and_cosign, range(12))) == log.size


@pytest.mark.parametrize(("added", "said"), [(0, "went back"), (2, "has forked"), (5, "has forked")])
def test_a_log_that_went_back_or_forked_is_refused(log, server, tmp_path, added, said):
    grow(log)
    shutil.copytree(log.path, tmp_path / "copy")
    grow(log, 2)
    cosign(log, server)
    with Ledger.open(tmp_path / "copy") as copy:
        grow(copy, added, "Something else")
        with pytest.raises(WitnessRefusedError, match=said):
            cosign(copy, server)
        assert not stored(copy)
    grow(log)
    assert cosign(log, server).size == 6


@pytest.mark.parametrize("body", [b"1\n", b"another root\n"])
def test_409_at_the_same_size_is_a_fork(log, body):
    with pytest.raises(WitnessRefusedError, match="has forked"):
        scripted(log, (409, b"1\n"), (409, body))


def test_damage_to_the_stored_tree_is_not_called_a_fork(log, server):
    cosign(log, server)
    grow(log, 2)
    with closing(sqlite3.connect(log.path / "ledger.db")) as database, database:
        database.execute("UPDATE tree SET hashes = zeroblob(64) WHERE idx = 1")
    with pytest.raises(DamageError, match="stored tree"):
        cosign(log, server)


def test_it_works_across_a_rotation_once_the_witness_has_the_new_key(log, server, tmp_path):
    first = log.vkey
    cosign(log, server)
    log.rotate_key()
    assert cosign(log, server).size == 2, "both keys sign the checkpoint at the rotation"
    grow(log)
    with pytest.raises(InputError, match=r"does not trust the key in force.*not been told of the rotation"):
        cosign(log, server)
    with serving(tmp_path / "witness", first, log.vkey) as restarted:
        assert cosign(log, restarted).size == 4


def test_what_the_witness_holds_shows_an_auditor_that_the_log_was_cut_back(log, server):
    first = log.vkey
    cosign(log, server)
    log.export("old")
    log.rotate_key()
    cosign(log, server)
    latest = server.witness.latest(sha256(log.origin.encode()).hexdigest()).body
    assert verify(log.path, first, latest, witnesses=[str(server.witness.key)]).ok
    assert verify("old", first, witnesses=[str(server.witness.key)]).ok
    assert not verify("old", first, latest).ok


def test_only_a_good_cosignature_from_the_named_witness_is_stored(log):
    text = Note.parse(log.checkpoint().encode()).text
    strangers = cosignature_line(text, 5, "example.org/w1", LocalKey())
    of_other_text = cosignature_line(b"other\n", 5, "example.org/w1", SIGNER)
    of_longer_text = b"more\n\n" + cosignature_line(text + b"\nmore\n", 5, "example.org/w1", SIGNER)
    for body in (b"", b"<html>", strangers, of_other_text, of_longer_text, line_for(log)[:-1]):
        with pytest.raises(CheckFailedError, match="no good cosignature"):
            scripted(log, (200, body))
    assert not stored(log)
    scripted(log, (200, strangers + line_for(log)))
    assert stored(log) == {1: log.checkpoint().encode() + line_for(log)}


@pytest.mark.parametrize(
    "replies",
    [[(500, b"")], [(307, b"")], [(422, b"")], [(409, b"0\n")], [(409, b"1\n"), (409, b"0\n")] * 20],
)
def test_a_witness_that_misbehaves_is_a_failure_of_the_machine(log, replies):
    with pytest.raises(StorageError):
        scripted(log, *replies)


def test_a_read_only_ledger_is_refused_before_the_witness_is_asked(log, server):
    with Ledger.open(log.path, read_only=True) as reader, pytest.raises(InputError, match="reading only"):
        cosign(reader, server)


def test_an_ml_dsa_key_is_named_for_what_it_is(log, cli):
    vkey = "witness.example/pq+0a1b2c3d+" + b64encode(bytes([6]) + bytes(1312)).decode()
    with pytest.raises(InputError, match=r"an ML-DSA-44 key.*their Ed25519 vkey"):
        log.cosign("http://127.0.0.1:1", vkey)
    assert "an ML-DSA-44 key" in cli("verify", "--witness", vkey).err
