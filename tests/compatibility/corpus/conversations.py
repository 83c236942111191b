"""Seeded conversations under drawn rules, recorded through the API, and drawn claims on drawn sources."""

import json
import random
from contextlib import suppress
from datetime import datetime, timedelta

from ledger import ConflictError
from projections.events.lifecycle import Exchange, PersonsView, StatementResolved

from .entailment import claim, of

TOOLS = {
    "order": {"class": "lookup", "arguments": {"id": {"source": "flag"}}},
    "find": {
        "class": "search",
        "arguments": {"month": {"role": "period", "assume": "2031-03"}},
        "columns": {"rows": "lines", "types": {"price": "number", "count": "integer"}, "hold_back": True},
    },
    "refund": {
        "class": "action",
        "schema": {"type": "object", "required": ["amount"], "properties": {"amount": {"type": "number"}}},
        "arguments": {"id": {"ask": "Which order?", "source": "ask"}},
    },
    "sql": {"arguments": {"query": {"role": "code"}}},
}
ANSWER_RULES = {
    "schema": {"type": "object", "required": ["total"]},
    "retries": 1,
    "required_tools": ["order"],
    "required_within": "run",
    "steps": ["triage"],
    "negative_claims": True,
    "facts": {"total": {"entity_from": "id", "field": "total"}},
    "rules": {"cheap": {"claim": {"op": "<", "left": "total", "right": 900}}, "tone": {"callback": True}},
}
DECLARED = {
    "precision": {"lines[*].price": "exact", "kg": "unit"},
    "not_composable": ["rate"],
    "labels": ["state"],
    "segments": {"first": "lines[0]"},
    "cases": "lines",
    "relations": {"follows": "route"},
}
PATHS = ["total", "kg", "rate", "wait_minutes", "lines[0].price", "lines[1].count", "price", "state", "paid"]
QUERY = "SELECT total FROM orders"


def some(chance, options, share=0.5):
    return {key: value for key, value in options.items() if chance.random() < share}


def drawn_rules(chance):
    effect = chance.choice(["check-in", "check-in", "deny", "halt", "allow"])
    policy = [{"tool": "refund", "when": {"op": ">", "left": "amount", "right": 200}, "then": effect}]
    rules = {
        "posture": chance.choice(["assist", "guard", "rails"]),
        "mode": chance.choice(["observe", "enforce"]),
    }
    return rules | some(
        chance, {"tools": TOOLS, "policy": policy, "answer": some(chance, ANSWER_RULES, 0.3)}, 0.7
    )


def drawn_order(chance):
    lines = [
        {"price": chance.randrange(100, 30_000) / 100, "count": chance.choice([1, 2, 3, 4, 2.5])}
        for _ in range(chance.randint(2, 5))
    ]
    due = datetime(2031, 1, 1) + timedelta(minutes=chance.randrange(500_000))
    return {
        "id": f"{chance.choice(['B-', 'ORD_', '#W', 'k'])}{chance.randrange(1000, 99_999)}",
        "lines": lines,
        "total": round(sum(line["price"] for line in lines), 2),
        "kg": chance.randrange(1000, 90_000) / 1000,
        "rate": chance.randrange(1, 400) / 1000,
        "wait_minutes": chance.randrange(15, 400, 15),
        "due": due.isoformat(),
        "state": chance.choice(["paid", "sent"]),
        "paid": chance.random() < 0.5,
        "route": [["a", "b"], ["b", chance.choice("cd")]],
    }


def drawn_sentence(chance, order):
    a, b = (line["price"] for line in order["lines"][:2])
    total, rate, due = order["total"], order["rate"], datetime.fromisoformat(order["due"])
    return chance.choice(
        [
            f"Order {order['id']} comes to ${total:,.2f}.",
            f"It is about ${round(total, -1):.0f}.",
            f"Es kostet {total:.2f} €.".replace(".", ",", 1),
            f"订单的价格是 {total} 美元。",
            f"${a:.2f} and ${b:.2f} make ${a + b:.2f} together.",
            f"The difference between ${a:.2f} and ${b:.2f} is ${abs(a - b):.2f}.",
            f"3 × ${a:.2f} + ${b:.2f} = ${3 * a + b:.2f}",
            f"Tax of {rate:.1%} on ${total:.2f} is ${rate * total:.2f}.",
            f"${a:.2f} of ${total:.2f} is {a / total:.1%}.",
            f"It weighs {order['kg']:.1f} kg, or {order['kg'] * 2.20462:.0f} lb.",
            f"The wait is {order['wait_minutes'] / 60:g} hours.",
            f"It is due on {due:%B} {due.day}, {due.year} at {due.hour % 12 or 12}:{due:%M %p}.",
            f"It comes the day after, on {due + timedelta(1):%d.%m.%Y}.",
            f"The order ending in {order['id'][-4:]} is {order['state']}.",
            f"\n| Item | Price ($) |\n|---|---|\n| A | {a} |\n| B | {b} |\n| Total | {a + b:.2f} |\n",
            f"\n```sql\n{chance.choice([QUERY, 'SELECT name FROM people'])}\n```\n",
            "No refunds were found.",
        ]
    )


def drawn_claim(chance, order):
    def operand(depth):
        if depth and chance.random() < 0.4:
            return of(operand(depth - 1), chance.choice("+-*/"), operand(depth - 1))
        return chance.choice([*PATHS[:6] * 3, *PATHS, 0, 2, order["total"], order["kg"]])

    scope = chance.choice([*["marginal"] * 6, "per_case", {"per_segment": "first"}])
    return chance.choice(
        [
            *[claim(operand(2), chance.choice(["<", "<=", ">", ">=", "==", "!="]), operand(1), scope)] * 6,
            claim("price", "<", 200, scope),
            claim("state", "in", ["paid"], scope),
            claim("paid", "==", True, scope),
            {"rel": "follows", chance.choice(["edge", "reaches"]): ["a", "c"], "scope": scope},
        ]
    )


def use_tool(chance, run, order, careful):
    """Gives the receipt, if there is a result."""
    if careful:
        return run.record("order", {}, order, declare=DECLARED)
    tool = chance.choice([*TOOLS, "order"])
    given = {
        "id": chance.choice([order["id"], order["id"], "ZX-77310"]),
        "amount": chance.choice([80, 250, "all"]),
    }
    arguments = some(chance, given | {"month": "2031-04"}, 0.7) | ({"query": QUERY} if tool == "sql" else {})
    marks = {
        "facts": [{"entity": order["id"], "field": "total", "value": chance.choice([order["total"], 5])}],
        "absent": ["refunds"],
        "coverage": some(chance, {"checked": ["shop"], "not_checked": ["phone"]}, 0.7),
        "period": {"from": "2031-03-01", "to": chance.choice(["2031-03-20", "2031-05-01"])},
    }
    result = chance.choice([*[order] * 6, [], repr(order)])
    served = {"declare": DECLARED, "marks": some(chance, marks, 0.25), "failed": chance.random() < 0.1}
    if chance.random() < 0.3:
        return run.record(tool, arguments, result, **served)
    call = run.call(tool, arguments, sources=some(chance, {"id": "user"}))
    # No person can decide on a call that a halt has overtaken.
    with suppress(ConflictError):
        if call.action == "wait" and chance.random() < 0.8:
            answers = {"answers": {"id": order["id"]}} if call.asks else {}
            call = (
                run.approve(call, by="clerk", **answers)
                if chance.random() < 0.7
                else run.decline(call, by="clerk")
            )
    return run.finish(call, result, **served) if call.action == "run" or chance.random() < 0.2 else None


def turn(chance, run):
    order, careful = drawn_order(chance), chance.random() < 0.35
    run.message("user", chance.choice([f"What of {order['id']}?", "Pay in $50 tomorrow.", "Сколько стоит?"]))
    receipts = [
        each for _ in range(chance.randint(careful, 3)) if (each := use_tool(chance, run, order, careful))
    ]
    for receipt in receipts[:1]:
        run.check(receipt, [drawn_claim(chance, order) for _ in range(6)])
        run.quote(receipt, drawn_sentence(chance, order))
        if chance.random() < 0.3:
            run.judge(receipt, by="classifier", passed=chance.choice([True, False, None]))
            run.finding("It is settled.", relies_on=receipts)
    if chance.random() < 0.5:
        run.record_step("triage")
    for _ in range(chance.randint(1, 3)):
        # Now and then the answer is about an order that nothing has shown.
        orders = chance.choices([order, drawn_order(chance)], [6, not careful], k=chance.randint(1, 4))
        prose = " ".join(drawn_sentence(chance, each) for each in orders)
        run.answer(
            prose if chance.random() < 0.75 else {key: orders[0][key] for key in ("id", "total")},
            claims={each: [drawn_claim(chance, order)] for each in receipts if chance.random() < 0.2},
            callbacks={"tone": chance.random() < 0.8},
            streamed=chance.random() < 0.1,
            raises=False,
        )


def generated_conversations(book):
    for seed in range(45):
        chance, run = random.Random(seed), book.run()
        for number in range(chance.randint(1, 4)):
            if chance.random() < (0.1 if number else 0.8):
                run.declare(drawn_rules(chance))
            turn(chance, run)


def drawn_statement(chance):
    pick = chance.choice
    figure = pick(["412", "512", "about 400", "more than 300", "1.2 million", "twelve"])
    statement = pick(
        [
            f"the harbour handled {figure} ships in {pick(['2023', '2024', 'March 2024'])}",
            f"freight revenue {pick(['rose', 'did not rise'])} {pick(['12%', '12.4%', '21%'])}",
            f"the crane is {pick(['', 'not ', 'never '])}safe in high winds",
            f"Tern is a {pick(['', 'small coastal ', 'former '])}ferry",
            f"the port uses {pick(['', 'modern '])}radar",
            f"the master said “we will {pick(['', 'never '])}reopen the north quay before winter”",
            f"порт {pick(['', 'не '])}открыт круглый год",
        ]
    )
    statement = pick([*[""] * 6, "if ", "critics claim ", "according to the report, "]) + statement
    return f"{statement[0].upper()}{statement[1:]}."


def generated_sources(book):
    for seed in range(30):
        chance = random.Random(seed)
        blocks = [" ".join(drawn_statement(chance) for _ in range(chance.randint(1, 3))) for _ in range(3)]
        claims = [drawn_statement(chance) for _ in range(4)]
        excerpt = chance.choice([blocks[0], blocks[1][:20], "on", "Every ferry is full."])
        explanation = chance.choice(["It may differ.", "It is wrong."])
        findings = [
            {"type": "data_staleness", "severity": "low", "excerpt": excerpt, "explanation": explanation}
        ]
        replies = [
            {"verdict": "deviated", "findings": findings},
            {"verdict": "supported", "supporting_excerpt": excerpt},
        ]
        reply = chance.choice([*map(json.dumps, replies), "Yes.", None])
        views = {
            "person": PersonsView(by="editor", **some(chance, {"support": excerpt, "findings": findings})),
            "exchange": Exchange(model="stand-in", instructions="Judge.", prompt="The claim.", reply=reply),
        }
        scene = book.scene().submit(*claims).capture(*blocks).attest(*claims).find(claims[0])
        scene.assess(**some(chance, views, 0.3))
        for name in scene.claims:
            # Only a claim that deviates can be resolved.
            with suppress(ConflictError):
                scene.add(
                    StatementResolved(claim=name, action="disputed", rationale="Read.", resolved_by="editor")
                )


CASES = [generated_conversations, generated_sources]
