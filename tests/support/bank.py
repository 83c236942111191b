"""A small year of a bank's conversations, for the auditor's tasks."""

import json
from pathlib import Path

from tests.support.transcripts import calls, gives, save, says, user

ASKING = {"policy": [{"name": "refunds", "tool": "refund", "then": "check-in"}]}


def chat(name, subject, model, time, answer="The fee is $12.50.", who="Mia Li"):
    result = json.dumps({"customer": who, "fee": 12.5})
    messages = [user("What does the airline charge?"), calls("fee"), gives(result), says(answer)]
    return {
        "conversation_id": name,
        "user_id": subject,
        "model": model,
        "timestamp": time,
        "messages": messages,
    }


CHATS = [
    chat("july-1", "c-17", "small", "2021-07-03T09:00:00Z"),
    chat("july-2", "c-18", "small", "2021-07-20T09:00:00Z", "The fee is $93.10.", "José Müller"),
    chat("august", "c-17", "large", "2021-08-02T09:00:00Z", "The fee is $71.40.", "Li Mia"),
]


def fill(log):
    """Three imported conversations, of which two are flagged, and a live one that is sound."""
    log.import_files(save(*CHATS))
    run = log.run("today", labels={"subject": "c-19", "model": "large"})
    run.message("user", "東京支店の手数料は?")
    run.record("fee", {}, {"fee": 12.5})
    run.answer("The fee is $12.50.")
    return log


def names(found):
    return [getattr(each, "run_name", None) or each.name for each in found]


def answer_in(log, run):
    return next(each for each in log.verdicts(run) if each.kind == "answer")


def deviated(log):
    claim = log.claims.submit("The harbour opened in 1912.", "https://example.com/harbour")
    Path("harbour.txt").write_text("The harbour opened in 1902.")
    log.claims.verify(claim, copy="harbour.txt")
    return log.claims.show(claim.id)
