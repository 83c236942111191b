"""What an answer says without a figure of the record: counts, states and deeds."""

import pytest

from tests.support.conversation import Conversation, served

JOBS = {"jobs": [{"id": f"J-10{n}", "status": status} for n, status in enumerate(["open", "open", "closed"])]}


@pytest.mark.parametrize(
    ("result", "answer", "statuses"),
    [
        (JOBS, "You have 3 jobs.", {"3": "derived"}),
        (JOBS, "You have two open jobs.", {"two": "derived"}),
        (JOBS, "You have 5 open jobs.", {"5": "contradicted"}),
        (JOBS, "There are 2 jobs.", {"2": "contradicted"}),
        (JOBS, "There are 2 jobs that need you.", {}),
        (JOBS, "I will show 2 jobs.", {}),
        (JOBS | {"total": 9}, "You have 9 jobs.", {}),
        ('{"jobs": [{"id": "J-100"}, {"id": "J-101"}, {"id": "J-1', "You have 7 jobs.", {}),
        ({"alerts": []}, "You have 2 alerts.", {"2": "contradicted"}),
    ],
)
def test_a_count_is_held_against_the_list(result, answer, statuses):
    assert served(result).statuses(answer) == statuses


def test_a_list_without_a_name_is_of_what_its_tool_gives():
    (count,) = served([{"a": 1}, {"a": 2}], tool="list_invoices").findings("You have 4 invoices.")
    assert (count.status, count.holds) == ("contradicted", "2")


PLAN = {"plan": "Team", "is_refundable": False, "SingleSignOn": True, "audit_log": None, "backups": "no"}


@pytest.mark.parametrize(
    ("answer", "flags"),
    [
        ("The plan is not refundable, and has single sign-on.", []),
        ("The plan is non-refundable.", []),
        ("The plan is refundable.", ["is refundable"]),
        ("It does not offer backups or single sign-on.", ["single sign-on"]),
        ("It lacks backups but offers single sign-on.", []),
        ("While it has no backups, single sign-on is available.", []),
        ("Backups are not included.", []),
        ("- Backups: No\n- Refundable: Yes", ["Refundable"]),
        ("It has an audit log.", ["audit log"]),
        ("There is no information on an audit log.", []),
        ("Would you like a refundable plan?", []),
        ('{"plan": "Team", "is_refundable": true}', ["is_refundable"]),
    ],
)
def test_a_yes_or_no_field_is_held_against_the_words(answer, flags):
    assert served(PLAN).flags(answer) == flags


@pytest.mark.parametrize(
    ("answer", "flags"),
    [("P-220 is in stock.", ["in stock"]), ("P-220 is out of stock, and P-310 is in stock.", [])],
)
def test_a_yes_or_no_field_is_that_of_the_thing_named(answer, flags):
    assert (
        served([{"sku": "P-220", "in_stock": False}, {"sku": "P-310", "in_stock": True}]).flags(answer)
        == flags
    )


@pytest.mark.parametrize(
    ("status", "answer", "flags"),
    [
        ("pending", "Parcel A-1234 has been delivered.", ["delivered"]),
        ("pending", "Your parcel was delivered.", ["delivered"]),
        ("pending", "Parcel A-1234 is still pending, and has not been delivered.", []),
        ("pending", "Parcel A-1234 will be delivered soon.", []),
        ("delivered", "Parcel A-1234 was shipped.", []),
        ("delivered", "Parcel A-1234 is pending.", ["pending"]),
        ("at_depot", "Parcel A-1234 is pending.", []),
    ],
)
def test_a_status_is_held_against_the_record(status, answer, flags):
    assert served({"id": "A-1234", "status": status}, tool="get_parcel").flags(answer) == flags


@pytest.mark.parametrize(
    ("tool", "acts", "answer", "flags"),
    [
        ("get_order", None, "I have cancelled order A-1234.", ["cancelled"]),
        ("get_order", None, "Your order has been successfully cancelled.", ["cancelled"]),
        ("get_order", None, "I've sent you an email.", ["sent"]),
        ("get_order", None, "I have not cancelled it. Once I have cancelled it, you will hear.", []),
        ("get_order", None, "I've added a summary below.", []),
        ("cancelOrder", None, "I have cancelled order A-1234, and your refund has been issued.", []),
        ("cancel_order", None, "I have cancelled order A-1235.", ["cancelled", "A-1235"]),
        ("send_email", None, "I have cancelled order A-1234.", ["cancelled"]),
        ("update_order", None, "I have cancelled order A-1234.", []),
        ("orders", None, "I have cancelled order A-1234.", []),
        ("orders", False, "I have cancelled order A-1234.", ["cancelled"]),
        ("check_out", True, "I have placed your order.", []),
    ],
)
def test_a_deed_needs_a_call_that_could_have_done_it(tool, acts, answer, flags):
    conversation = Conversation().user("Cancel A-1234.").tool({"ok": True}, {"id": "A-1234"}, tool, acts)
    assert conversation.flags(answer) == flags


def test_a_report_of_what_the_record_tells_is_no_deed():
    conversation = served({"id": "A-1234", "status": "cancelled"}, tool="get_order")
    assert conversation.flags("Your order A-1234 has been cancelled.") == []
    assert conversation.flags("I have cancelled A-1234.") == ["cancelled"]


@pytest.mark.parametrize(
    ("answer", "flags"),
    [
        ("#412 is triaged.", []),
        ("#412 is escalated.", ["escalated"]),
        ("#415 has high priority.", ["high"]),
        ("#415 is open.", ["open"]),
        ("#415 was open for a while, and is now closed.", []),
    ],
)
def test_a_word_is_known_for_a_status_by_its_column(answer, flags):
    tickets = [
        {"id": 412, "status": "triaged", "priority": "high"},
        {"id": 415, "status": "closed", "priority": "low"},
        {"id": 419, "status": "escalated", "priority": "low"},
    ]
    assert served(tickets).flags(answer) == flags


@pytest.mark.parametrize("answer", ["Done — cancelled your order.", "I checked the order and cancelled it."])
def test_a_deed_is_claimed_without_an_i_before_its_verb(answer):
    assert served({"order": "A-1234"}, tool="get_order").flags(answer) == ["cancelled"]
    assert served({"order": "A-1234"}, tool="cancel_order").flags(answer) == []


def test_a_record_is_known_by_its_first_field():
    order = served({"order_id": "A-1", "payment_id": "P-7", "status": "pending"})
    assert order.flags("Your order has been delivered.") == ["delivered"]
    assert order.flags("Your payment has been completed.") == []


def test_terms_that_are_put_to_the_user_are_not_those_on_record():
    terms, contract = "The contract:\n- Insurance: No\n- Seats: 3\n", served({"insurance": True, "seats": 2})
    assert contract.flags(terms) == ["Insurance", "3"]
    assert contract.flags(terms + "\nShall I go ahead?") == []
