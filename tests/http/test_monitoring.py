import json
import queue
import sqlite3
import subprocess
import sys
from base64 import b64encode
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from standardwebhooks import Webhook as Verifier

from ledger import InputError
from ledger.http.webhook import Webhook
from tests.support.http_service import published, served
from tests.support.server_thread import running

SECRET = b64encode(bytes(range(32))).decode()


def scraped(server):
    text = server.auditor.get("/metrics").text
    assert "ticket" not in text
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return {(each.name.removeprefix("claimledger_"), *each.labels.values()): each.value for each in samples}


def test_metrics_count_the_whole_log_and_name_no_run(log):
    run = log.run("ticket-1")
    run.answer("It is $35.")
    run.declare({"policy": [{"tool": "refund", "then": "check-in"}]})
    run.message("user", "Refund both.")
    with served(log) as server:
        first, _ = run.call("refund", {"n": 1}), run.call("refund", {"n": 2})
        before = scraped(server)
        run.approve(first, by="desk")
        after = scraped(server)
        log.erase(run, "a request")

        assert before["answers_total", "not-sure"] == after["answers_total", "not-sure"] == 1
        assert (before["reasons_total", "value-unsupported"], before["commit_seconds_count",]) == (1, 2)
        assert [each["waiting_calls",] for each in (before, after, scraped(server))] == [2, 1, 0]
        assert server.stranger.get("/metrics").status_code == 401


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.end_headers()
        self.server.posts.put(Verifier(SECRET).verify(body, dict(self.headers))["data"])

    def log_message(self, *_):
        pass


def test_adverse_verdicts_are_posted_signed_through_a_failure_and_a_restart(log):
    run = log.run("ticket-1")
    run.answer("Before the webhook, it was $12.50.")
    with running(HTTPServer(("127.0.0.1", 0), Receiver)) as receiver:
        receiver.posts, receiver.statuses = queue.Queue(), [500]
        hook = Webhook(f"http://127.0.0.1:{receiver.server_port}/", SECRET)
        with served(log, webhook=hook):
            run.answer("Hello.")
            first = run.answer("It is $35.")
            failed, again = (receiver.posts.get(timeout=30) for _ in range(2))
        missed = run.answer("It is $36.")
        with served(log, webhook=hook):
            later = receiver.posts.get(timeout=30)

    assert (
        failed
        == again
        == {
            "origin": log.origin,
            "run": run.id,
            "index": first.index + 1,
            "kind": "answer",
            "outcome": "not-sure",
            "codes": ["value-unsupported"],
        }
    )
    assert later["index"] == missed.index + 1


@pytest.mark.parametrize(
    ("url", "secret", "cause"),
    [
        ("http://127.0.0.1/", "", "WEBHOOK_SECRET"),
        ("http://127.0.0.1/", "?" * 40, "base64"),
        ("x", SECRET, "address"),
    ],
)
def test_a_webhook_that_cannot_work_is_refused(url, secret, cause):
    with pytest.raises(InputError, match=cause):
        Webhook(url, secret)


def test_verdicts_are_printed_as_they_come(log):
    run = log.run("ticket-1")
    run.answer("It was $12.50.")
    command = [sys.executable, "-m", "ledger", "verdicts", "--follow", "--adverse", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as follower:
        try:
            assert "Waiting" in follower.stderr.readline()
            run.answer("Hello.")
            answer = run.answer("It is $35.")
            printed = json.loads(follower.stdout.readline())
        finally:
            follower.terminate()
    assert (printed["index"], printed["run_name"]) == (answer.index + 1, "ticket-1")


def test_no_optional_member_has_a_default_which_generators_would_take_for_a_promise():
    for schema in published()["components"]["schemas"].values():
        optional = [
            each
            for name, each in schema.get("properties", {}).items()
            if name not in schema.get("required", ())
        ]
        assert not any("default" in each for each in optional)


def test_a_ledger_without_its_checkpoint_is_not_healthy(log):
    with served(log) as server:
        assert httpx.get(f"{server.url}/health", trust_env=False).json() == {"ok": True}
        with closing(sqlite3.connect(log.path / "ledger.db")) as database, database:
            database.execute("DELETE FROM checkpoint")
        answer = httpx.get(f"{server.url}/health", trust_env=False)
    assert answer.status_code >= 500
