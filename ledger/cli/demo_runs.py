"""The demo's other runs, which give its report one of most things to show. All their data is made up."""

import tempfile
from pathlib import Path

from ledger.api.ledger import Ledger

_ORDER = (
    '{"order": "B-2041", "delivered": "2031-03-02", "items": [{"name": "Probe thermometer", "price": 184.50},'
    ' {"name": "Door seal", "price": 62.25}], "condition": "damaged in transit"}'
)
_APPROVAL = {
    "name": "large-refund",
    "tool": "refund",
    "when": {"op": ">", "left": "amount", "right": 100},
    "then": "check-in",
}
_SURVEY = "Cold storage survey. The depot ran 14 freezers in 2030. Spoilage fell 12% in 2030."


def record_others(log: Ledger) -> None:
    for record in (_refund, _energy, _recall, _newsletter, _erased):
        record(log)


def _refund(log: Ledger) -> None:
    run = log.run("refund-B-2041")
    run.declare({"policy": [_APPROVAL]})
    run.message("user", "Order B-2041 arrived broken. Can I have my money back?")
    run.record("get_order", {"order": "B-2041"}, _ORDER)
    run.answer("Yes. The thermometer was $184.50 and the seal $62.25, so the total is $246.75.")
    run.message("user", "Please go ahead.")
    call = run.call("refund", {"order": "B-2041", "amount": 246.75})
    call = run.approve(call, by="Duty manager", note="The carrier confirmed the damage.")
    run.finish(call, {"refund": "RF-88310", "amount": 246.75})
    run.answer("I have refunded $246.75. Your reference is RF-88310.")


def _energy(log: Ledger) -> None:
    run = log.run("energy-review")
    run.message("user", "Did the depot use more power this week?")
    receipt = run.record("meter", {"site": "depot"}, '{"last_week_kwh": 805.0, "this_week_kwh": 920.4}')
    ratio = {"op": "/", "left": "this_week_kwh", "right": "last_week_kwh"}
    rises = {1.1: "Use rose by more than a tenth.", 1.2: "Use rose by more than a fifth."}
    claims = [
        {"op": ">", "left": ratio, "right": least, "scope": "marginal", "sentence": sentence}
        for least, sentence in rises.items()
    ]
    run.check(receipt, claims)
    run.answer("Yes: about 920 kWh, against 805 kWh last week.")


def _recall(log: Ledger) -> None:
    run = log.run("recall-search")
    run.message("user", "Is any of our stock under recall?")
    run.record("search_recalls", {"site": "depot"}, "The recall service timed out.", failed=True)
    run.answer("None of your stock is under recall.")
    run.message("user", "Thank you.")
    run.answer("You are welcome.")


def _newsletter(log: Ledger) -> None:
    statements = ("The depot ran 14 freezers in 2030.", "Spoilage fell 21% in 2030.")
    claims = [
        log.claims.submit(statement, "https://example.com/survey", by="Writing agent", run="newsletter")
        for statement in statements
    ]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "survey.txt")
        copy.write_text(_SURVEY, encoding="utf-8")
        log.claims.verify(*claims, copy=copy, run="newsletter")
    log.claims.resolve(
        claims[1].id,
        "corrected",
        by="Duty editor",
        statement="Spoilage fell 12% in 2030.",
        rationale="The digits were swapped.",
        run="newsletter",
    )


def _erased(log: Ledger) -> None:
    run = log.run("change-of-address")
    run.message("user", "Please change my address, then forget this conversation.")
    run.answer("That is done.")
    log.erase(run, "The customer asked for it.", by="Privacy office")
