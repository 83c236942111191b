"""Every standing, action, check and code."""

from tests.golden.making.entailment import claim

AMOUNT = {"type": "object", "required": ["amount"], "properties": {"amount": {"type": "number"}}}


def fact(value):
    return {"facts": [{"entity": "B-2041", "field": "total", "value": value, "provenance": "billing"}]}


def plain(run):
    run.message("system", "أجب بإيجاز. 请简短回答。")
    run.message("user", "Сколько стоит заказ B-2041? 🧾")
    order = run.record(
        "get_order",
        {"order": "B-2041"},
        '{"total": 84.50, "shipping": 12.00, "tax": 0.19, "weight_kg": 2.345, "due": "2031-03-20T14:30"}',
    )
    run.check(order, claim("total", "<", 90))
    run.answer("Заказ B-2041 стоит $84.50.")
    run.answer("It is $84.50 plus $12.00 for shipping, so $96.50 in all.")
    run.answer("It weighs 2.3 kg, tax is 19%, and it is due on March 20, 2031 at 2:30 PM.")
    run.answer("订单 B-2041 的价格是 48.75 美元。")
    run.answer("Anything else?")
    run.message("user", "And the other?")
    run.finish(run.call("get_order", {"order": "ZX-77310"}), '{"order": "ZX-77310"}')
    run.finish(run.call("find_orders", {}), "[]")
    run.finish(run.call("get_stock", {}), "It timed out.", failed=True)
    run.call("get_prices", {})
    run.answer("I looked at ZX-77310.")


def calls(run):
    rules = {
        "tools": {
            "refund": {"class": "action", "schema": AMOUNT},
            "look": {"arguments": {"customer": {"ask": "Which customer?"}, "month": {"assume": "2031-03"}}},
            "mail": {"arguments": {"to": {"source": "ask"}}},
            "note": {"arguments": {"text": {"source": "flag"}}},
            "loop": {"schema": {"$ref": "#"}},
            "delete": {},
            "shutdown": {},
        },
        "policy": [
            {"tool": "refund", "when": {"op": ">", "left": "amount", "right": 100}, "then": "check-in"},
            {"tool": "delete", "then": "deny"},
            {"tool": "shutdown", "then": "halt"},
        ],
    }
    run.declare(rules)
    run.declare(rules)
    run.message("user", "Refund $250, and then $300.")
    run.call("unheard_of", {})
    run.call("refund", {"amount": "all"})
    run.call("loop", {})
    first, second = run.call("refund", {"amount": 250}), run.call("refund", {"amount": 300})
    run.answer("I have asked for approval.")
    run.finish(run.approve(first, by="duty manager"), {"refunded": 250})
    run.decline(second, by="duty manager", note="One is enough.")
    run.finish(run.approve(run.call("look", {}), by="customer", answers={"customer": "Ōta"}), {"open": 1})
    run.call("mail", {"to": "the depot"}, sources={"to": "user"}, why="To confirm.")
    run.finish(run.call("note", {"text": "urgent"}, sources={"text": "user"}), {"noted": True})
    run.finish(run.call("delete", {}), {"deleted": True})
    run.call("shutdown", {})
    run.answer("$250 was refunded.")
    run.declare(rules | {"posture": "guard"})


def results(run):
    columns = {"types": {"id": "string", "total": "number"}}
    run.declare(
        {
            "tools": {
                "find": {"class": "search", "arguments": {"month": {"role": "period"}}, "columns": columns},
                "rows": {"columns": columns | {"hold_back": True}},
                "order": {"class": "lookup"},
                "sql": {"arguments": {"query": {"role": "code"}}},
            }
        }
    )
    run.message("user", "What was ordered in 2031-03?")
    marks = {
        "absent": ["refunds"],
        "coverage": {"checked": ["web shop"], "not_checked": ["phone orders"]},
        "period": {"from": "2031-03-01", "to": "2031-03-20", "grain": "day"},
    }
    found = run.finish(run.call("find", {"month": "2031-03"}), [{"id": 7, "total": 84.5}], marks=marks)
    run.finish(run.call("rows", {}), [{"id": "B-2041", "total": "unknown"}])
    receipts = [run.record("order", {}, {"total": total}, marks=fact(total)) for total in (84.5, 91.0)]
    run.finding("The order is settled.", relies_on=receipts)
    run.finish(run.call("sql", {"query": "SELECT id FROM orders"}), {"rows": 1})
    for passed in (True, None, False):
        run.judge(found, by="injection classifier", passed=passed)
    run.answer("No refunds were found.\n```sql\nSELECT name FROM people\n```", none_found=True)


def answers(run):
    run.declare(
        {
            "mode": "enforce",
            "answer": {
                "schema": {"type": "object", "required": ["order", "total"]},
                "retries": 1,
                "required_tools": ["order"],
                "steps": ["triage"],
                "facts": {"total": {"entity_from": "order", "field": "total"}},
                "rules": {
                    "not-negative": {"claim": {"op": ">=", "left": "total", "right": 0}},
                    "tone": {"callback": True},
                },
            },
        }
    )
    good, polite = {"order": "B-2041", "total": 84.5}, {"tone": True}
    run.message("user", "What does B-2041 cost?")
    run.answer("It is cheap.", raises=False)
    run.answer(good, raises=False)
    run.message("user", "Look it up.")
    receipt = run.record("order", {}, '{"total": 84.5}', marks=fact(84.5))
    run.record_step("triage", read={"orders": ["B-2041"]}, wrote={"urgent": False})
    run.answer(good, callbacks=polite)
    run.answer(good | {"total": -3}, callbacks=polite, raises=False)
    claims = [claim("total", ">", 90), claim("total", "==", 84.5)]
    run.answer(good, callbacks=polite, claims={receipt: claims}, raises=False)


def postures(run):
    run.declare({"posture": "rails"})
    run.message("user", "What is the fare?")
    run.record("fare", {}, '{"fare": 412.50}')
    run.answer("It is $421.75.")
    run.answer("It is $433.25.", raises=False)
    "".join(run.stream(["It is ", "$412.50."]))
