import pytest

from ledger.importers.labels import happened
from tests.importers.test_exchanges import logged
from tests.support.transcripts import calls, fare_chat, gives, labels_of, save, says, story, user

CHAT = fare_chat()
GREETING = [user("Hi"), says("Hello.")]
BACK = [user("And back?"), says("Also $412.50.")]


@pytest.mark.parametrize(
    "record",
    [
        {"input_messages": CHAT[:1], "output_messages": CHAT[1:]},
        {"inputs": {"messages": CHAT[:1]}, "outputs": {"messages": CHAT}},
        {"input": {"messages": CHAT[:3]}, "output": CHAT[3]},
        {"inputs": {"messages": CHAT[:3]}, "outputs": {"answer": CHAT[3]["content"]}},
        {"asked": CHAT[:1], "given": CHAT[1:]},
        {"history": CHAT[:3], "messages": CHAT[3:]},
        {"input": CHAT[:1], "messages": CHAT, "new_messages": CHAT[1:]},
        {"messages": CHAT, "grader": [user("Mark this."), says("9 of 10")]},
        {"messages": CHAT, "choices": ["A", "B"]},
        {"thread_id": "t", "steps": [{"messages": CHAT[:3]}, {"messages": CHAT[3:]}]},
        {"thread_id": "t", "steps": [{"id": n, "messages": CHAT[:n]} for n in (4, 1, 3)]},
    ],
)
def test_several_lists_of_one_conversation_are_one_run(log, record):
    report = log.import_files(save(record))
    assert (report.runs, report.messages, report.results, report.answers, report.unsupported) == (
        1,
        1,
        1,
        1,
        (),
    )


def test_rival_replies_each_follow_the_prompt(log):
    log.import_files(save({"prompt": CHAT[:3], "chosen": CHAT[3:], "rejected": [says("$9.")]}))
    assert [story(log, run.id)[2:] for run in log.runs()] == [
        ['result fare {"fare": 412.50}', f"answer: {answer}"] for answer in ("The fare is $412.50.", "$9.")
    ]


def test_a_stray_among_a_wrappers_conversations_is_counted(log):
    report = log.import_files(save({"runs": [{"messages": CHAT}, {"log": "It is $9."}]}))
    assert (report.runs, list(report.skipped.values())) == (1, [1])


def test_whole_conversations_under_their_own_keys_stay_apart(log):
    assert log.import_files(save({"first": CHAT, "second": GREETING})).runs == 2


@pytest.mark.parametrize("second", [BACK, CHAT + BACK])
def test_records_of_one_thread_are_one_run_whether_or_not_they_repeat_it(log, second):
    turns = [{"thread_id": "t", "system": "Be brief.", "messages": each} for each in (CHAT, second)]
    report = log.import_files(save(turns[0], GREETING, turns[1]))
    assert (report.runs, len(story(log, "t")), report.unsupported) == (2, 7, ())


@pytest.mark.parametrize(
    "beside",
    [
        {"policy": "Bags cost $35."},
        {"system_prompt": "Bags cost $35."},
        {"systemInstruction": {"parts": [{"text": "Bags cost $35."}]}},
        {"config": {"system_instruction": "Bags cost $35."}},
        {"contexts": ["Bags cost $35."]},
        {"documents": [{"title": "Bags: $35"}]},
    ],
)
def test_evidence_beside_the_messages_counts(log, beside):
    report = log.import_files(save(beside | {"messages": [user("Bags?"), says("$35, or $61.")]}))
    assert report.unsupported[0].values == ("$61",)


@pytest.mark.parametrize("key", ["conversations", "runs"])
def test_a_wrappers_prompt_and_user_are_those_of_its_conversations(log, key):
    log.import_files(save({"system": "Be brief.", "user_id": "ann", key: [{"messages": GREETING}]}))
    assert (story(log)[0], labels_of(log, "chat-1")) == ("system: Be brief.", [("subject", "ann")])


def test_tau2s_policy_counts_and_what_its_simulated_user_looked_up_does_not(log):
    own = [
        calls("peek") | {"role": "user"},
        {"role": "tool", "id": "c1", "requestor": "user", "content": "$61"},
    ]
    info = {"environment_info": {"policy": "Bags cost $35."}, "agent_info": {"llm": "m"}}
    simulation = {"id": "s", "messages": [user("Bags?"), *own, says("$35, or $61.")]}
    report = log.import_files(save({"info": info, "simulations": [simulation]}))
    assert (report.unsupported[0].values, report.calls) == (("$61",), 0)
    assert labels_of(log, "chat-1") == [("model", "m"), ("id", "s")]


def test_structured_output_is_known_by_its_copy_beside_the_messages(log):
    messages = [*CHAT[:3], calls("Fare", '{"fare": 99.15}', "c2"), gives("Noted.", "c2")]
    report = log.import_files(save({"messages": messages, "structured_response": {"fare": 99.15}}))
    assert (report.results, report.unsupported[0].values) == (1, ("99.15",))


def held_as(form, key, name, messages):
    if form == "lines":
        return [{key: name} | message for message in messages]
    return [{key: name} | each for each in (logged(messages) if form == "log" else [{"messages": messages}])]


@pytest.mark.parametrize(
    ("form", "key"),
    [("list", "id"), ("list", "user_id"), ("list", "customer"), ("lines", "user_id"), ("log", "user")],
)
def test_two_customers_who_open_alike_are_apart_and_one_can_be_erased(log, form, key):
    ann, bob = held_as(form, key, "ann", GREETING), held_as(form, key, "bob", GREETING + BACK)
    log.import_files(save(*ann))
    log.erase("chat-1", "asked to")
    report = log.import_files(save(*ann, *bob))
    assert (report.erased, report.runs, report.answers) == (1, 1, 2)


def test_the_lines_of_sessions_may_interleave(log):
    lines = zip(
        held_as("lines", "session_id", "a", CHAT), held_as("lines", "session_id", "b", CHAT), strict=True
    )
    log.import_files(save(*(line for pair in lines for line in pair)))
    assert [(run.name, run.results) for run in log.runs()] == [("a", 1), ("b", 1)]


def test_labels_are_kept_and_added_to_as_a_conversation_grows(log):
    record = {"session_id": "s", "metadata": {"customer_id": 7}, "model": "m1", "created": 1719792000}
    log.import_files(save(record | {"messages": CHAT}))
    log.import_files(save(record | {"messages": CHAT + BACK, "model": "m2", "created": 1719799999}))
    assert sorted(labels_of(log, "s")) == [
        ("happened", "2024-07-01T00:00:00Z"),
        ("model", "m1"),
        ("model", "m2"),
        ("subject", "7"),
        ("thread", "s"),
    ]


@pytest.mark.parametrize(
    "time",
    [
        "1719792000.5",
        "1719792000000",
        "1719792000000000000",
        "2024-07-01",
        "2024-07-01 02:00:00+02:00",
        "Mon, 01 Jul 2024 00:00:00 GMT",
    ],
)
def test_a_sources_time_is_read_in_any_usual_form(time):
    assert happened(time) == (("happened", "2024-07-01T00:00:00Z"),)


@pytest.mark.parametrize("time", ["yesterday", "3", "0001-01-01T00:00:00+05:00", "01/02/2024"])
def test_a_time_that_cannot_be_read_is_no_label(time):
    assert happened(time) == ()
