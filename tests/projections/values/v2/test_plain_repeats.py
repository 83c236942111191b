"""Answers that only repeat a result in other words, each beside one that says otherwise."""

import pytest

from tests.support.conversation import served

TICKET = {"id": "T-41", "title": "Lift stuck", "assignee": None, "discount": None, "locked": False}
FEATURES = {"name": "Quay Cafe", "features": {"parking": None, "terrace": True, "wifi": False}}
USER = {"mfa_enabled": False, "paid": True, "refunded": False, "has_wiki": False, "disabled": False}
REPOSITORY = {"fork": False, "forks_count": 7104}
ORDER = {"order_id": "W-1001", "status": "shipped", "eta": "2031-07-18"}
BILL = {"subtotal": 80, "tax": 6.4, "shipping": 5, "total": 91.4}
BASKET = {"items": [{"name": "Mug", "quantity": 2}, {"name": "Pen", "quantity": 1}]}
FLIGHT = {"airline": "UA", "flight_number": 523, "departs": "2031-05-12T09:00:00-07:00"}


@pytest.mark.parametrize(
    ("result", "right", "wrong"),
    [
        (TICKET, "There is no assignee.", "It has an assignee."),
        (TICKET, "- Assignee: N/A", "It has a discount."),
        (TICKET, "- Assignee: Unassigned", "- Locked: yes"),
        (
            TICKET,
            "| Ticket | Locked |\n|---|---|\n| T-41 | No |",
            "| Field | Value |\n|---|---|\n| Locked | Yes |",
        ),
        (FEATURES, "Quay Cafe has a terrace.", "Quay Cafe has no parking."),
        (USER, "- MFA: ❌", "- MFA: ✅"),
        (USER, "- **MFA:** Off", "- Paid: ❌"),
        (USER, "- ❌ MFA\n- ✅ Paid", "- ❌ Paid"),
        (USER, "Nothing has been refunded.", "Nothing has been paid."),
        (USER, "It has yet to be refunded.", "It is refunded."),
        (USER, "It was kept rather than refunded.", "It was refunded rather than kept."),
        (USER, "No, it is paid.", "No, it is not paid."),
        (USER, "It was not refunded, and the bill is paid.", "It was not refunded or paid."),
        (USER, "The wiki is disabled.", "It is disabled."),
        (REPOSITORY, "It has 7,104 forks.", "It is a fork."),
        (REPOSITORY, "- Forks: 7,104", "- Forks: 7,410"),
        (ORDER, "Your order is scheduled to arrive on July 18.", "Your order is pending."),
        (ORDER, "Order W-1001 was paid by card.", "Order W-1001 was cancelled."),
        (BILL, "The price before tax is $80.", "The tax is $80."),
        (BILL, "The amount after tax and shipping is $91.40.", "Shipping is $91.40."),
        (BASKET, "Your basket has 3 items.", "Your basket has 4 items."),
        (FLIGHT, "UA523 leaves at 9:00 AM (UTC-7).", "DL523 leaves at 9:00 AM."),
        (FLIGHT, "Times are in UTC-07:00.", "It leaves at 07:40."),
        ({"orders_last_30_days": 412}, "412 orders came in the last 30 days.", "412 orders came in 60 days."),
        ({"change_24h": 3.6}, "It is up 3.6% in 24 hours.", "It is up 3.6% in 48 hours."),
        ({"p95_ms": 480}, "The 95th percentile is 480 ms.", "The 99th percentile is 480 ms."),
        ({"change_percent": -1.33}, "ACME ▼1.33%", "ACME ▲1.33%"),
        ({"change_percent": -1.33}, "ACME dipped 1.3%.", "ACME gained 1.3%."),
        ({"additions": 100, "deletions": 37}, "It is +100 -37.", "It is +100 -73."),
        ({"amount_cents": 1099}, "It is $10.99, or 1099 cents.", "It is $1,099."),
        ({"costMicros": "45230000"}, "It is $45.23.", "It is $452.30."),
        ({"visibility": 10000}, "Visibility is 10 km.", "Visibility is 16 km."),
    ],
)
def test_the_right_answer_passes_and_the_wrong_one_is_flagged(result, right, wrong):
    assert served(result, tool="get_order").flags(right) == []
    assert served(result, tool="get_order").flags(wrong)
