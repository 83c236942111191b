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
STAY = {"price_per_night": 189, "total": 567}
CANCELLED = {"order_id": "W-1001", "status": "cancelled"}
TASKS = {"tasks": [{"name": name, "quantity": 5} for name in ("Essay", "Quiz", "Lab")]}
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
        ({"p95_ms": 480}, "The 95th percentile is 480 ms.", "There were 95 errors."),
        ({"change_percent": -1.33}, "ACME ▼1.33%", "ACME ▲1.33%"),
        ({"change_percent": -1.33}, "ACME dipped 1.3%.", "ACME gained 1.3%."),
        ({"additions": 100, "deletions": 37}, "It is +100 -37.", "It is +100 -73."),
        ({"amount_cents": 1099}, "It is $10.99, or 1099 cents.", "It is $1,099."),
        ({"costMicros": "45230000"}, "It is $45.23.", "It is $452.30."),
        ({"revenue_30d": 5000}, "It made $5,000 in 30 days.", "It had 30 orders."),
        (STAY, "Your total for 3 nights is $567.", "The price per night is $567."),
        (STAY, "A 3-night stay costs $567.", "A 3-night stay costs $576."),
        (CANCELLED, "Order W-1001 is cancelled and the refund is pending.", "Order W-1001 is pending."),
        (CANCELLED, "Your order cancellation was successful.", "Your order is scheduled for delivery."),
        ({"status": "closed", "decision": "denied"}, "Your order was denied.", "Your order is pending."),
        (
            {"invoice": "I-7741", "status": "unpaid"},
            "Invoice I-7741 is unpaid.",
            "Invoice I-7741 was paid by card.",
        ),
        (USER, "It is paid because the card was not declined.", "It is not paid, because the card expired."),
        (USER, "It is paid and the receipt is not sent.", "The wiki and MFA are enabled."),
        (USER, "The wiki and MFA are not enabled.", "It was not declined, so it is refunded."),
        (TASKS, "You have 2 tasks left.", "You have 2 tasks."),
        (TASKS, "Tomorrow you have 1 task.", "You have 15 tasks."),
        ({"rate_per_kwh": 0.19}, "It is 19 cents per kWh.", "It is 91 cents per kWh."),
        ({"cents_per_kwh": 19}, "It is $0.19.", "It is $19."),
        ({"hours": 1.5}, "It takes 90 minutes.", "It takes 80 minutes."),
        (ORDER, "Your order has been placed.", "Your order has been refunded."),
        ({"visibility": 10000}, "Visibility is 10 km.", "Visibility is 16 km."),
    ],
)
def test_the_right_answer_passes_and_the_wrong_one_is_flagged(result, right, wrong):
    assert served(result, tool="get_order").flags(right) == []
    assert served(result, tool="get_order").flags(wrong)


@pytest.mark.parametrize(
    ("tool", "done", "not_done"),
    [
        ("transfer_funds", "I've sent the money.", "I've cancelled the card."),
        ("reset_password", "I've emailed you a link.", "I've deleted the account."),
        ("create_ticket", "I've escalated this.", "I've emailed you a copy."),
        ("create_deployment", "I've deployed it.", "I've restarted it."),
    ],
)
def test_a_tool_does_more_than_it_is_named_for_but_not_everything(tool, done, not_done):
    assert served({"ok": True}, tool=tool).flags(done) == []
    assert served({"ok": True}, tool=tool).flags(not_done)


def test_a_lookup_does_not_do_what_the_user_asked_for():
    looked = served({"rooms": "free"}, tool="get_booking").user("Book me a room.")
    assert looked.flags("Your room has been booked.") == ["booked"]
