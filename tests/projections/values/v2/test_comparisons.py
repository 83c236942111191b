import pytest

from tests.support.conversation import served

REGIONS = [
    {"region": "North", "revenue": 48210, "orders": 312},
    {"region": "South", "revenue": 39875, "orders": 287},
    {"region": "West", "revenue": 27330, "orders": 198},
]
BUILD = {"job": "build", "started": "2031-03-04T10:05:00", "finished": "2031-03-04T10:52:00"}


@pytest.mark.parametrize(
    ("result", "answer", "right", "wrong"),
    [
        (REGIONS, "North made {} more than South.", "$8,335", "$8,435"),
        (REGIONS, "North was {} higher than South.", "20.9%", "24.9%"),
        (REGIONS, "North accounts for {} of revenue.", "41.8%", "44.8%"),
        (REGIONS, "North took {} per order.", "$154.52", "$164.52"),
        (BUILD, "The build took {}.", "47 minutes", "57 minutes"),
    ],
)
def test_the_things_that_an_answer_names_lend_their_fields_as_operands(result, answer, right, wrong):
    assert served(result).statuses(answer.format(right)) == {right: "derived"}
    assert served(result).flags(answer.format(wrong)) == [wrong]
