"""Every verdict on a claim, and every cause."""

from functools import reduce

RESULT = """{"sd": 11.42, "samples": 120, "line": 3, "rank": 2, "zero": 0.0, "ok": true, "state": "paid",
"range": {"lower_end": 2, "upper_end": null}, "regions": {"eu": {"sd": 9.1}}, "цена": 7.10,
"orders": [{"total": 19.99}, {"total": 5.00}], "lineage": [["a", "b"], ["b", "c"]]}"""
DECLARED = {
    "precision": {"orders[*].total": "exact"},
    "not_composable": ["rank"],
    "labels": ["state"],
    "segments": {"eu": "regions.eu"},
    "cases": "orders",
    "relations": {"built_from": "lineage"},
}


def claim(left, op, right, scope="marginal", **more):
    return {"op": op, "left": left, "right": right, "scope": scope, **more}


def arithmetic(left, op, right):
    return {"op": op, "left": left, "right": right}


def lineage(rel="built_from", scope="marginal", **link):
    return {"rel": rel, "scope": scope, **link}


def claims(run):
    receipt = run.record("noise", {"line": 3}, RESULT, declare=DECLARED)
    empty = run.record("orders", {}, '{"orders": []}', declare={"cases": "orders"})
    huge = run.record("count", {}, '{"a": ' + "7" * 1000 + "}")
    run.record("raw", b"\xff", b'\xff\x00{"a": NaN}')
    run.check(
        receipt,
        [
            claim("sd", "<=", 12, sentence="The noise is at most 12."),
            claim("sd", ">", 12),
            claim("sd", "==", 11.42),
            claim("цена", ">", 7.09),
            claim("range", ">=", 2),
            claim("ok", "==", True),
            claim("state", "in", ["paid", "sent"]),
            claim("sd", "<", 10, {"per_segment": "eu"}),
            claim("total", "<=", 19.99, "per_case"),
            claim("total", ">", 6, "per_case"),
            claim(arithmetic(arithmetic("sd", "-", "цена"), "/", "цена"), ">", 0.6),
            claim("samples", "<", {"receipt": huge.id, "path": "a"}),
            lineage(reaches=["a", "c"]),
            lineage(edge=["a", "c"]),
            claim("line", "==", 3),
            claim(arithmetic("rank", "+", 1), ">", 0),
            claim(1, "<", 2),
            claim(arithmetic("sd", "/", "zero"), ">", 0),
            claim("missing", ">", 0),
            claim({"receipt": "r999-0000", "path": "a"}, ">", 0),
            claim("sd", ">", 0, {"per_segment": "us"}),
            lineage("owns", edge=["a", "b"]),
            lineage(scope="per_case", edge=["a", "b"]),
            "sd is small",
            claim("sd", ">", 0, negated=True),
            claim("sd", ">", 0, "everywhere"),
            claim("sd", ">", 0, sentence=1),
            claim("sd", "~", 0),
            claim("sd", ">", None),
            claim("orders[", ">", 0),
            claim("state", "in", "paid"),
            lineage(edge=["a"]),
            claim("ok", ">", 0),
            claim("state", ">", 0),
        ],
    )
    run.check(empty, claim("total", ">", 0, "per_case"))
    power = reduce(lambda base, _: arithmetic(base, "*", base), range(9), "a")
    run.check(huge, [claim(power, ">", 0), claim("a", ">", 0, "per_case")])
    run.quote(receipt, "The noise is 11.4 over 120 samples.")
    run.quote(receipt, "The noise is 14.2.")
    run.quote(receipt, "It is quiet.")
