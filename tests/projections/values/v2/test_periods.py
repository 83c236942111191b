"""Things that have a row for each period or each way of paying."""

import pytest

from tests.support.conversation import served

SALES = (
    "region,quarter,revenue\nNorth,Q1,412000\nNorth,Q2,467500\nSouth,Q1,238000\nSouth,Q2,221300\n"
    "West,Q1,655200\nWest,Q2,701900"
)
TRAINS = [
    {"train": "Express", "departs": "08:04", "fare": 47},
    {"train": "Local", "departs": "07:33", "fare": 33.5},
]
PLANS = [{"plan": "Team", "seat_price": 15.25}, {"plan": "Business", "seat_price": 24.75}]


@pytest.mark.parametrize(
    ("result", "answer", "right", "wrong"),
    [
        (SALES, "North grew {} to $467,500.", "13.5%", "12.5%"),
        (SALES, "South fell {} to $221,300.", "7%", "9%"),
        (SALES, "North rose {} to $467,500.", "$55,500", "$46,700"),
        (SALES, "Q2 revenue totalled $1,390,700, against {} in Q1.", "$1,305,200", "$1,315,200"),
        (SALES, "Across both quarters West brought in {}.", "$1.36M", "$1.38M"),
        (SALES, "In Q2, North beat its earlier {}.", "$412,000", "$421,000"),
        (TRAINS, "Although the Express is quicker, you can get there for {}.", "$33.50", "$35.50"),
        (TRAINS, "Although the Express is quicker, it costs {}.", "$47", "$33.50"),
        (PLANS, "You have 14 people. Business comes to {}.", "$346.50", "$364.50"),
    ],
)
def test_a_figure_that_follows_passes_and_one_beside_it_does_not(result, answer, right, wrong):
    def flags(value):
        return served(result).user("We are 14 people.").flags(answer.format(value))

    assert (flags(right), flags(wrong)) == ([], [wrong])


def test_a_change_on_the_line_that_closes_a_fence_is_checked():
    assert served(SALES).flags("```\nNorth\n``` It rose by $9,137.") == ["$9,137"]
