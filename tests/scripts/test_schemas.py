import json

from jsonschema import Draft202012Validator

from ledger.log.entry import parse_entry
from scripts import schemas, vectors


def validator(name):
    return Draft202012Validator(json.loads((schemas.FOLDER / f"{name}.json").read_bytes()))


def test_the_published_schemas_are_current():
    published = {file.name: file.read_text(encoding="utf-8") for file in schemas.FOLDER.iterdir()}
    assert published == schemas.schemas(), "run: python -m scripts.schemas"


def test_each_is_a_valid_schema():
    for text in schemas.schemas().values():
        Draft202012Validator.check_schema(json.loads(text))


def test_stored_bodies_fit_them_and_need_their_salt():
    for event in vectors.vectors()["events"]:
        if event["body"]:
            body, name = json.loads(event["body"]), parse_entry(event["entry"].encode()).type
            schema = validator(f"{name}.{body['kind']}" if name == "verdict.issued" else name)
            schema.validate(body)
            assert not schema.is_valid(body | {"other": 1})
            assert not schema.is_valid({key: value for key, value in body.items() if key != "salt"})
