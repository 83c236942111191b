"""What release 1.1 added: its rules' words, sub-agents, labels, opinions, reviews and reports."""

import json
from dataclasses import replace
from pathlib import Path

from ledger import Ledger
from ledger.sources.local_model import Relation
from tests.support.claim_servers import LOOPBACK, PASSENGERS, WRONG, standing_in
from tests.support.transcripts import export, model_span, root, says, user

STOCK = {
    "items": [
        {"name": "Kettle", "price": 42.50, "in_stock": True, "status": "shipped"},
        {"name": "Toaster", "price": 61.00, "in_stock": False, "status": "cancelled"},
    ]
}


def shop(run, reviewer, log):
    run.declare({"policy": [{"tool": "refund", "then": "check-in"}]})
    run.message("user", "What do the kettle and the toaster cost?")
    helper = run.scope("stock")
    helper.message("user", "Look both up.")
    helper.finish(helper.call("stock", {}), STOCK, read_only=True)
    helper.answer("The Kettle costs $42.50.")
    run.record("ask_stock", {}, "The Kettle costs $42.50.", from_scope="stock")
    wrong = run.answer("The Kettle costs $61.00. The Toaster is in stock.")
    log.review(wrong.index, "confirmed", by=reviewer, note="The prices are swapped.")
    run.answer("I have refunded the Kettle. For example, you could set a limit of 750.")
    run.message("user", "Refund the kettle.")
    served = replace(reviewer, _token=True)
    run.finish(run.approve(run.call("refund", {"name": "Kettle"}), by=served), "timeout", failed=True)
    sound = run.answer("I couldn't reach the refund system. The Kettle costs $42.50.")
    log.review(sound.index, "missed-error", by=served)
    return wrong


def redacted(folder):
    with Ledger.open(folder, redact=["emails"]) as log:
        run = log.run("redacted")
        run.declare({"tools": {"mail": {"arguments": {"copy": {"ask": "Who gets a copy?"}}}}})
        run.message("user", "Write to orders@example.com.")
        call = run.call("mail", {"to": "orders@example.com"})
        run.finish(run.approve(call, by="customer", answers={"copy": "desk@example.com"}), {"sent": True})
        run.answer("I wrote to orders@example.com, and to sales@example.com.")


def repeating_trace(log):
    history, spans = [user("Read this manifest. " + "One crate of pears, sealed. " * 90)], []
    for number in (2, 3):
        spans.append(model_span(number, list(history), [says("Noted.")], name="chat", trace="cd" * 16))
        history += [says("Noted."), user("And again?")]
    for span in (*spans, root(trace="cd" * 16)):
        log.receive_spans(json.dumps(export(span)))
    log.settle_traces(quiet=0, patience=0)


class _Scorer:
    name, revision = "stand-in", "first"

    def relate(self, passages, claim):
        return [Relation(400_000, 600_000, 0)] * len(passages)


def report(log, reviewer):
    claims, run = log.claims, "claims of a report"
    with standing_in() as site:
        cited = (WRONG, "Passenger numbers on the island route were twice as high.", PASSENGERS)
        Path("report.md").write_text(
            " ".join(f"{each[:-1]} ([report]({site.url}/report))." for each in cited)
        )
        claims.submit_report("report.md", run=run)
        deviated = claims.verify(limits=LOOPBACK, run=run)[0]
    claims.queue(run=run).score(_Scorer())
    served = replace(reviewer, _token=True)
    claims.resolve(deviated, "discarded", by=served, rationale="The page says otherwise.", run=run)
