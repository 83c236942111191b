from jsonschema import Draft202012Validator

from tests.support.http_service import published


def test_the_published_document_is_the_one_served(api):
    assert api.writer.ask("/openapi.json") == published(), "run: python -m scripts.openapi"


def test_its_schemas_are_valid_and_only_an_answer_can_be_422():
    for name, schema in published()["components"]["schemas"].items():
        Draft202012Validator.check_schema(schema)
        assert "__" not in name, "Two types share a name, which a generated client would show."
    operations = [operation for path in published()["paths"].values() for operation in path.values()]
    assert [each["operationId"] for each in operations if "422" in each["responses"]] == ["answer"]
    assert len({each["operationId"] for each in operations}) == len(operations)
