import json

import pytest

from projections import exactjson
from projections.entailment.v1.declaration import parse_declaration


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "must be a JSON object"),
        ('{"label": []}', "'label' is not one of its keys"),
        ('{"precision": {"a": "rough"}}', "precision of 'a'"),
        ('{"precision": {"a": "exact", "a": "unit"}}', "given once"),
        ('{"precision": "exact"}', "must be one object"),
        ('{"labels": "status"}', "one list of paths"),
        ('{"not_composable": ["a..b"]}', "'a..b'"),
        ('{"segments": {"eu": "regions.*"}}', "one subtree"),
        ('{"cases": 3}', "not a path"),
        ('{"relations": {"r": null}}', "not a path"),
        (json.dumps({"labels": [f"*.k{i}" for i in range(1001)]}), "limit of 1,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_declaration_is_refused_with_its_cause(text, message):
    with pytest.raises(ValueError, match=message):
        parse_declaration(exactjson.loads(text))
