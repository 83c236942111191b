import http.client
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256

import pytest

from ledger.errors import ConflictError, DamageError, InputError
from ledger.log import witness_server
from ledger.log.checkpoint import Checkpoint, parse_checkpoint
from ledger.log.cosignature import cosigned_at
from ledger.log.keyfile import LocalKey
from ledger.log.note import Note, NoteSigner
from ledger.log.witness import Witness
from ledger.log.witness_protocol import MAX_MESSAGE, Submission
from projections import merkle
from tests.support.witnesses import serving

ORIGIN = "example.com/log"
KEY, NEXT, STRANGER = (NoteSigner.named(ORIGIN, LocalKey()) for _ in range(3))


def tree(variant=b""):
    """Variants share their first three leaves."""
    return merkle.nodes_of([merkle.leaf_hash(b"%d%b" % (i, variant * (i > 2))) for i in range(20)])


def request(old, size, nodes=None, signer=KEY, origin=ORIGIN, proof=None, lines=b""):
    nodes = nodes or tree()
    if proof is None:
        proof = merkle.prove_consistency(nodes, old, size) if 0 < old <= size else []
    note = signer.sign(Checkpoint(origin, size, merkle.root(nodes, size)).text())
    return bytes(Submission(old, tuple(proof), note + lines))


def connect(server):
    return closing(http.client.HTTPConnection(*server.server_address, timeout=60))


def ask(server, body, method="POST", path="/add-checkpoint"):
    with connect(server) as connection:
        connection.request(method, path, body)
        response = connection.getresponse()
        return response.status, response.read(), response.getheader("Content-Type")


def held(server):
    status, body, _ = ask(server, None, "GET", f"/{sha256(ORIGIN.encode()).hexdigest()}/checkpoint")
    return parse_checkpoint(body)[0] if status == 200 else None


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path / "witness", KEY.key, NEXT.key) as server:
        yield server


def test_it_cosigns_a_growing_log_over_one_connection(server):
    with connect(server) as connection:
        for old, size in [(0, 0), (0, 1), (1, 1), (1, 7), (7, 16)]:
            connection.request("POST", "/add-checkpoint", request(old, size))
            response = connection.getresponse()
            note = Note.parse(request(old, size).partition(b"\n\n")[2] + response.read())
            assert response.status == 200 and not response.will_close
            assert cosigned_at(note, server.witness.key) > 1_700_000_000
    assert held(server).size == 16


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (request(5, 4), 400),
        (b"", 400),
        (b"\xff" * 100, 400),
        (request(5, 8).replace(b"old 5", b"old 05"), 400),
        (request(5, 8).replace(b"\n", b"\r\n"), 400),
        (request(5, 8, proof=[bytes(31)]), 400),
        (request(5, 8, proof=[bytes(32)] * 64), 400),
        (request(5, 8, signer=STRANGER), 403),
        (request(5, 8, lines=NEXT.line(b"other text\n")), 403),
        (request(5, 8).replace(b"\n8\n", b"\n9\n"), 403),
        (request(5, 8, origin="example.com/other"), 404),
        (request(0, 8), 409),
        (request(3, 3), 409),
        (request(6, 8), 409),
        (request(5, 8, proof=[]), 422),
        (request(5, 8, proof=[bytes(32)] * 63), 422),
        (request(5, 5, proof=[bytes(32)]), 422),
        (request(5, 8, tree(b"fork")), 422),
        (request(5, 5, tree(b"fork")), 422),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_each_refusal_has_its_status_and_changes_nothing(server, body, status):
    assert ask(server, request(0, 5))[0] == 200
    reply = ask(server, body)
    assert reply[0] == status
    assert status != 409 or reply[1:] == (b"5\n", "text/x.tlog.size")
    assert held(server) == Checkpoint(ORIGIN, 5, merkle.root(tree(), 5))


def test_a_first_checkpoint_takes_no_proof_and_an_empty_one_has_the_empty_root(server):
    assert ask(server, request(0, 5, proof=[bytes(32)]))[0] == 422
    assert ask(server, b"old 0\n\n" + KEY.sign(Checkpoint(ORIGIN, 0, bytes(32)).text()))[0] == 422
    assert held(server) is None


def test_all_keys_of_an_origin_share_one_state_and_unknown_signatures_are_skipped(server):
    assert ask(server, request(0, 5, lines=STRANGER.line(b"other text\n")))[0] == 200
    assert ask(server, request(0, 5, tree(b"fork"), NEXT))[0] == 409
    assert ask(server, request(5, 8, signer=NEXT))[0] == 200


def test_a_crowd_of_signatures_does_not_spoil_what_is_stored(server):
    assert ask(server, request(0, 5, lines=b"".join(STRANGER.line(b"%d" % n) for n in range(99))))[0] == 200
    assert ask(server, request(5, 8))[0] == 200


def test_one_log_cannot_sign_for_another(tmp_path):
    other = NoteSigner.named("example.com/other", LocalKey())
    with serving(tmp_path / "witness", KEY.key, other.key) as server:
        assert ask(server, request(0, 5, signer=other))[0] == 403
        assert ask(server, request(0, 9, signer=other, origin=other.key.name))[0] == 200
        assert ask(server, request(0, 5))[0] == 200


def test_of_racing_forks_exactly_one_is_cosigned_even_by_two_servers(server, tmp_path):
    ask(server, request(0, 3))
    forks = [tree(b"fork %d" % i) for i in range(16)]
    with serving(tmp_path / "witness", KEY.key) as twin, ThreadPoolExecutor(16) as pool:
        replies = pool.map(ask, [server, twin] * 8, [request(3, 9, fork) for fork in forks])
        statuses = [status for status, _, _ in replies]
    assert sorted(statuses) == [200] + [409] * 15
    assert held(server).root == merkle.root(forks[statuses.index(200)], 9)


def test_nothing_is_cosigned_that_could_not_be_stored(server, tmp_path):
    with closing(sqlite3.connect(tmp_path / "witness/witness.db")) as database:
        database.execute("CREATE TRIGGER full BEFORE INSERT ON logs BEGIN SELECT RAISE(FAIL, 'full'); END")
    assert ask(server, request(0, 5))[:2] == (503, b"The witness cannot use its storage.\n")


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"POST /add-checkpoint HTTP/1.1\r\nContent-Length: %d" % (MAX_MESSAGE + 1), b"413"),
        (b"POST /add-checkpoint HTTP/1.1\r\nContent-Length: -1", b"411"),
        (b"POST /add-checkpoint HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2", b"411"),
        (b"POST /add-checkpoint HTTP/1.1\r\nTransfer-Encoding: chunked", b"411"),
        (b"POST /add-checkpoint HTTP/1.1\r\nContent-Length: 10", b"400"),
        (b"POST /other HTTP/1.1\r\nContent-Length: 0", b"404"),
        (b"GET /add-checkpoint HTTP/1.1", b"405"),
        (b"GET /witness.key HTTP/1.1", b"404"),
    ],
)
def test_bad_http_is_turned_away(server, head, status):
    with socket.create_connection(server.server_address, timeout=60) as connection:
        connection.sendall(head + b"\r\n\r\n")
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(100).split()[1] == status


def test_a_request_that_never_ends_is_dropped(server, monkeypatch):
    monkeypatch.setattr(witness_server, "REQUEST_SECONDS", 0.05)
    with socket.create_connection(server.server_address, timeout=60) as connection:
        assert connection.recv(100) == b""


def test_connections_beyond_the_limit_are_closed(server, monkeypatch):
    monkeypatch.setattr(witness_server, "MAX_CONNECTIONS", 1)
    with connect(server) as first:
        first.connect()
        with socket.create_connection(server.server_address, timeout=20) as second:
            assert second.recv(100) == b""
        first.request("POST", "/add-checkpoint", request(0, 1))
        assert first.getresponse().status == 200


def test_it_keeps_its_name_and_key_and_will_not_start_without_its_memory(tmp_path):
    folder = tmp_path / "witness"
    key = Witness(folder, [KEY.key], "example.org/w1").key
    assert Witness(folder, [KEY.key]).key == key
    assert (folder / "witness.key").stat().st_mode & 0o777 == 0o600
    with pytest.raises(ConflictError, match="already the witness"):
        Witness(folder, [KEY.key], "example.org/w2")
    with pytest.raises(InputError, match="is a witness's key"):
        Witness(folder, [key])
    (folder / "witness.db").unlink()
    with pytest.raises(DamageError, match="forgotten"):
        Witness(folder, [KEY.key])
