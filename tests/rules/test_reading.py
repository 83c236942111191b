import json
from decimal import Decimal
from pathlib import Path

import pytest

from ledger import InputError
from ledger.rules.rules_file import rules_text

JSON = '{"policy":[{"when":{"op":">","left":"amount","right":1000.10},"then":"deny"}]}'
TOML = '[[policy]]\nwhen = { op = ">", left = "amount", right = +1_000.10 }\nthen = "deny"\n'


def test_every_form_gives_the_same_text_with_numbers_as_they_were_spelled():
    Path("a.toml").write_text(TOML)
    Path("b").write_text(TOML.replace("\n", "\r\n"), encoding="utf-8-sig")
    Path("c.json").write_text(JSON.replace(",", ",\n "), encoding="utf-16")
    forms = ["a.toml", Path("b"), "c.json", f" {JSON}\n", json.loads(JSON, parse_float=Decimal)]
    assert {rules_text(form) for form in forms} == {JSON}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.json", '{"mode":\n}', "r.json, line 2, column 1"),
        ("r.json", "[]", "r.json: the top level must be an object"),
        ("r.toml", "", "r.toml is empty"),
        ("r.toml", "\nmode = enforce", "r.toml: .*line 2"),
        ("r.toml", 'mode = "enforced"', "r.toml: mode must be one of observe, enforce"),
        (
            "r.toml",
            "answer.retries = inf",
            "answer.retries is given twice, is nested too deep or is not a finite",
        ),
        ("r.toml", "answer.retries = 11", "answer.retries must be a whole number from 0 to 10"),
        ("r.toml", 'tools.a.klass = "search"', 'tools.a has the unknown key "klass"'),
        ("r.toml", 'tools.a.schema.type = "objec"', r"tools.a.schema is not a JSON Schema: type"),
        ("r.toml", 'answer.schema.pattern = "("', "answer.schema is not a JSON Schema"),
        ("r.toml", 'answer.schema.items."$ref" = "other.json"', "refers to 'other.json'.*Nothing is fetched"),
        ("r.toml", 'tools.a.arguments.x = { ask = "X?", assume = 1 }', "both ask and assume"),
        (
            "r.toml",
            'tools.a = {}\npolicy = [{ tool = "b", then = "deny" }]',
            r'policy\[0\].tool names the tool "b"',
        ),
        (
            "r.toml",
            'policy = [{ when = { op = "=", left = "a", right = 1 }, then = "deny" }]',
            "bad-comparison",
        ),
        ("r.toml", 'answer.rules.a.claim = { op = "<", left = 1, right = 2 }', "at least one path"),
        ("r.toml", "answer.rules.a = {}", "either a claim or callback"),
        ("r.toml", 'answer.facts."a[*]" = { entity = "e", field = "f" }', "not the path of one value"),
    ],
)
def test_an_error_names_the_file_and_the_place(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(InputError, match=message):
        rules_text(name)


def test_a_number_in_quotes_is_not_taken_for_a_path():
    rule = {"when": {"op": ">", "left": "amount", "right": "100.00"}, "then": "deny"}
    with pytest.raises(InputError, match=r'policy\[0\]\.when has "100.00" in quotes'):
        rules_text({"policy": [rule]})
    assert rules_text({"policy": [rule | {"when": {"op": "in", "left": "code", "right": ["100"]}}]})
