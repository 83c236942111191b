import pytest

from tests.support.conversation import Conversation, served

ACCOUNT = {"account": "LN-55120", "autopay": False, "paper_bills": True}


@pytest.mark.parametrize(
    "answer",
    [
        "Autopay is off.",
        "You can turn on autopay in settings.",
        "Setting up autopay avoids late fees.",
        "To get autopay, call us.",
        "I recommend autopay.",
        "Autopay saves time.",
        "Without paper bills, the fee is lower.",
        "Fees are waived only when autopay begins.",
        "The plan excludes autopay.",
        "You asked about autopay: your account does not have it.",
        "I will open the second account without paper bills.",
        "For the new account, no paper bills are sent.",
    ],
)
def test_a_field_that_is_only_named_sought_or_planned_is_not_said_to_hold(answer):
    assert served(ACCOUNT).flags(answer) == []


@pytest.mark.parametrize(
    ("answer", "flag"),
    [
        ("Autopay is on.", "Autopay"),
        ("You get autopay.", "autopay"),
        ("Your settings:\n- Autopay\n- Paper bills", "Autopay"),
        ("Autopay and paper bills are both enabled.", "Autopay"),
        ("I recommend this account, which has autopay.", "autopay"),
        ("Paper bills are switched off.", "Paper bills"),
    ],
)
def test_a_field_that_is_said_to_hold_is_still_checked(answer, flag):
    assert served(ACCOUNT).flags(answer) == [flag]


def test_a_call_does_not_vouch_for_what_its_own_result_denies(log):
    run = log.run("r")
    events = [{"title": "Standup", "cancelled": False}, {"title": "Review", "cancelled": True}]
    run.record("calendar", {}, events)
    assert [each.status for each in run.answer("Standup has been cancelled.").values] == ["contradicted"]
    run.record("cancel_event", {"title": "Standup"}, "ok")
    assert [each.status for each in run.answer("Standup has been cancelled.").values] == ["quoted"]


@pytest.mark.parametrize(
    ("answer", "flags"),
    [
        ('{"flight": "HAT271", "date": "2024-05-26"}', []),
        ("HAT271\n- Date: May 26, 2024", []),
        ("HAT271\n- Date: 2024-06-11", ["2024-06-11"]),
        ("HAT271\n- Meal: included", ["Meal"]),
    ],
)
def test_an_empty_fields_name_that_labels_a_value_is_not_held_against_the_answer(answer, flags):
    asked = Conversation().user("Flights on 2024-05-26?")
    assert asked.tool([{"flight": "HAT271", "date": None, "meal": None}]).flags(answer) == flags


@pytest.mark.parametrize(
    ("answer", "flags"),
    [
        ("The cancellation of your order has been completed.", []),
        ("Your order has been completed.", ["completed"]),
        ("Your cancelled order has been delivered.", ["delivered"]),
    ],
)
def test_an_act_that_is_completed_is_not_the_status_of_what_it_stopped(answer, flags):
    assert served({"order_id": "B-2041", "status": "cancelled"}, tool="get_order").flags(answer) == flags
