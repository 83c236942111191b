import gzip
import json
import re
import socket
import zlib
from base64 import b64encode

import pytest

from ledger import StorageError
from ledger.http.app import ROUTES
from tests.support.claim_servers import LOOPBACK
from tests.support.http_service import NAMES, Client, served

SAID = json.dumps({"role": "user", "text": "Hello"}).encode()
LIMIT = 1 << 20

# Written out apart from the routes' own declarations, so that a new route needs a decision here.
ALLOWED = {
    "writer": "message record record_many check quote finding record_step judge declare call answer capture"
    " find attest cite submit_claims receive_spans receive_logs judge_answer raise_versions",
    "reviewer": "approve decline review_claim withdraw_claim resolve_claim review",
    "custodian": "gather erase",
    "writer reviewer": "verify_claims label",
    "reviewer auditor": "runs summary events explain event verdicts prove extract bundle report search"
    " sample stats rejudge desk desk_next desk_item desk_run",
    "writer reviewer auditor": "waiting decision source list_claims show_claim",
    "writer reviewer auditor custodian": "key checkpoint tile openapi metrics",
    "writer reviewer auditor custodian stranger": "health",
}


def test_every_route_admits_its_roles_and_no_other(log):
    allowed = {name: roles.split() for roles, names in ALLOWED.items() for name in names.split()}
    assert sorted(allowed) == sorted(route.function.__name__ for route in ROUTES)
    with served(log, fetching=LOOPBACK) as api:
        for route in ROUTES:
            for role in (*NAMES, "stranger"):
                path = re.sub("{.*?}", "7", route.path)
                status = (
                    getattr(api, role).request(route.method, path, content="?", params="page=0").status_code
                )
                refusal = None if role in allowed[route.function.__name__] else 403 if role in NAMES else 401
                assert status == refusal if refusal else status in (200, 400, 404), (route.path, role)
    assert log.size == 1


def test_a_token_works_from_its_making_until_it_is_revoked(api, cli):
    where = ("--ledger", api.log.path, "--json")
    made = cli("token", "make", "visitor", "--role", "auditor", *where).json
    with Client(api.url, made["token"]) as client:
        assert client.get("/v1/key").status_code == 200
        assert cli("token", "revoke", made["id"], *where).code == 0
        refused = client.get("/v1/key")
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, 'Bearer realm="claimledger"')


def test_only_the_whole_token_will_do_and_basic_is_for_the_report_alone(api):
    token, stored = api.auditor.token, api.service.tokens.all()[2].sha256
    basic = "Basic " + b64encode(f"me:{token}".encode()).decode()
    for header in (f"Bearer {token[:-1]}", f"Bearer {stored}", token, "Bearer", b"Bearer \xff", basic):
        assert api.stranger.get("/v1/key", headers={"Authorization": header}).status_code == 401
    assert api.stranger.get("/v1/key", headers={"Authorization": f"bearer  {token}"}).status_code == 200
    for header in ("Basic", "Basic ?", "Basic /w==", b"Basic \xff"):
        refused = api.stranger.get("/report", headers={"Authorization": header})
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (
            401,
            'Basic realm="claimledger"',
        )


def test_public_tiles_open_the_log_and_none_of_its_content(log):
    log.run("a secret").message("user", "a secret")
    with served(log, public_tiles=True) as api:
        for path in ("/checkpoint", "/tile/0/000.p/3", "/tile/entries/000.p/3"):
            reply = api.stranger.get(path)
            assert reply.status_code == 200 and b"secret" not in reply.content
        for path in ("/bodies/000.p/3", "/tile/bodies/000.p/3", "/tile/..%2Fbodies/000.p/3"):
            assert api.stranger.get(path).status_code == 404
        for path in ("/v1/events/2", "/v1/events/2/proof", "/v1/runs", "/report"):
            assert api.stranger.get(path).status_code == 401


@pytest.mark.parametrize(("role", "status"), [("stranger", b"401"), ("auditor", b"403"), ("writer", b"413")])
def test_a_refusal_comes_before_any_of_the_body_is_sent(api, run, role, status):
    head = f"POST {run}/messages HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {getattr(api, role).token}\r\n"
    with socket.create_connection(("127.0.0.1", api.writer.base_url.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Length: {LIMIT + 1}\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == status


@pytest.mark.parametrize("coding", ["identity", "gzip", "deflate"])
@pytest.mark.parametrize("chunked", [False, True])
def test_the_limit_holds_however_the_body_is_sent(api, run, coding, chunked):
    def post(size):
        data = {"identity": bytes, "gzip": gzip.compress, "deflate": zlib.compress}[coding](SAID.ljust(size))
        content = iter([data[:9], data[9:]]) if chunked else data
        return api.writer.post(f"{run}/messages", content=content, headers={"Content-Encoding": coding})

    assert post(LIMIT).status_code == 200
    assert post(LIMIT + 1).json()["error"] == "too_large"


@pytest.mark.parametrize(
    ("coding", "data"),
    [("gzip", SAID), ("gzip", gzip.compress(SAID)[:-3]), ("deflate", zlib.compress(SAID)[:-3]), ("br", SAID)],
    ids=["plain", "cut", "cut deflate", "unknown"],
)
def test_a_body_that_cannot_be_decompressed_is_400(api, run, coding, data):
    assert (
        api.writer.post(f"{run}/messages", content=data, headers={"Content-Encoding": coding}).status_code
        == 400
    )


def test_a_fault_of_the_server_is_told_to_its_operator_and_not_to_the_caller(log, run, monkeypatch, caplog):
    def fail(*_, **__):
        raise faults.pop()

    faults = [KeyError("/srv/private"), StorageError("/srv/private: No space left on device.")]
    with served(log) as api:
        monkeypatch.setattr(log._connection, "commit", fail)
        full, bug = (api.writer.post(f"{run}/messages", content=SAID) for _ in range(2))
        (log.path / "tokens.json").write_text("{")
        unreadable = api.auditor.get("/v1/key")
    assert (full.status_code, full.json()["error"], full.headers["Retry-After"]) == (503, "unavailable", "2")
    assert (bug.status_code, bug.json()["error"], unreadable.status_code) == (500, "internal", 503)
    assert "private" not in full.text + bug.text and "tokens.json" not in unreadable.text
    assert "No space left" in caplog.text and "tokens.json is damaged" in caplog.text
