"""What the end of a field's name says of its number."""

import pytest

from tests.support.conversation import served


@pytest.mark.parametrize(
    ("field", "said"),
    [
        *(
            (field, "$87.40")
            for field in (
                "revenue_last_month", "spendLast30Days", "this_week", "pay_hour", "second", "s", "price_kg",
                "rate_kwh", "price_gb", "budget_hr", "price_eur_kwh", "address_change_fee",
            )
        ),
        ("rate_15yr", "87.4%"),
        ("return_5_years", "87.4%"),
        ("usage_last_month", "87.4 kWh"),
        ("co2_g_km", "87.4 g/km"),
        ("wind_ms", "87.4 m/s"),
    ],
)  # fmt: skip
def test_a_period_or_what_is_paid_for_is_not_the_numbers_unit(field, said):
    assert served({field: 87.4}).flags(f"It is {said}.") == []
    assert served({field: 78.4}).flags(f"It is {said}.")


@pytest.mark.parametrize(
    "field",
    ["wait_minutes", "minutes", "budget_hours", "weight_kg", "total_kg", "latency_p99_ms", "wait_min_ms"],
)
def test_a_length_or_a_weight_is_no_price(field):
    assert served({field: 87.4}).flags("It costs $87.40.") == ["$87.40"]


def test_a_unit_that_is_not_sure_still_converts():
    assert served({"duration_hour": 1.5}).flags("It takes 90 minutes.") == []


def test_a_period_over_a_record_is_not_the_unit_of_its_amount():
    assert served({"last_30_days": {"amount": 812.4}}).flags("You spent $812.40.") == []


def test_small_savings_are_money_and_passengers_are_not():
    assert served({"savings": 9, "passengers": 4}).flags("It is $9, and $4.") == ["$4"]
