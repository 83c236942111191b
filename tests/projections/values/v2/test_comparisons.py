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
        ({"premium_monthly": 61.4, "excess": 250}, "That comes to {} a year.", "£736.80", "£763.80"),
        (BUILD, "The build took {}.", "47 minutes", "57 minutes"),
    ],
)
def test_the_things_that_an_answer_names_lend_their_fields_as_operands(result, answer, right, wrong):
    assert served(result).statuses(answer.format(right)) == {right: "derived"}
    assert served(result).flags(answer.format(wrong)) == [wrong]


def test_a_gap_between_other_rows_than_those_named_is_not_derived():
    listed = "North made $48,210, South $39,875 and West $27,330. "
    assert served(REGIONS).flags(listed + "North made $20,880 more than West.") == []
    assert served(REGIONS).flags(listed + "North made $20,880 more than South.") == ["$20,880"]


def test_the_figures_after_a_comparison_may_be_either_things():
    assert served(REGIONS).flags("North sold more than South: $48,210 against $39,875.") == []
    assert served(REGIONS).flags("North sold more than South: $27,330 against $39,875.") == ["$27,330"]


def test_what_a_figure_changed_from_may_be_another_rows():
    months = served("month,churned\nOctober,198\nNovember,260\n")
    assert months.flags("Churn rose in November, from 198 to 260.") == []
    assert months.flags("Churn rose in November, from 189 to 260.") == ["189"]
