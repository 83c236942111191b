from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger import Ledger
from tests.support.transcripts import bodies, calls, fare_chat, gives, save, says, story, user

LONG = [*fare_chat(), user("And back?"), calls("fare", '{"back": true}'), gives("$99"), says("$99.")]
RULES = {"answer": {"required_tools": ["identify"]}}


def test_the_same_conversation_adds_nothing_whatever_holds_it(log):
    log.import_files(save(LONG))
    size = log.size
    report = log.import_files(save({"messages": LONG, "timestamp": 5}, name="other.json"))
    assert (report.runs, report.unchanged, log.size) == (0, 1, size)


def test_a_shorter_copy_adds_nothing(log):
    log.import_files(save(LONG))
    size = log.size
    assert log.import_files(save(*(LONG[:end] for end in range(1, len(LONG))))).unchanged == len(LONG) - 1
    assert log.size == size


def test_a_conversation_that_grows_message_by_message_ends_as_if_imported_whole(database):
    with (
        Ledger.open("whole", create=True) as whole,
        Ledger.open("grown", create=True, database=database) as grown,
    ):
        whole.import_files(save(LONG))
        reports = [
            grown.import_files(save({"messages": LONG[:end], "timestamp": end})) for end in range(1, 9)
        ]
        assert [(report.runs, report.extended) for report in reports] == [(1, 0), *[(0, 1)] * 7]
        assert story(grown) == story(whole)
        assert [v.outcome for v in grown.verdicts()] == [v.outcome for v in whole.verdicts()]
        assert [grown.event(r.call).body.arguments for r in bodies(grown, "result.served")] == [
            "{}",
            '{"back": true}',
        ]


def test_conversations_that_open_alike_stay_distinct(log):
    log.import_files(save(LONG[:4]))
    log.import_files(save(LONG))
    assert log.import_files(save([*LONG[:4], user("Thanks")], fare_chat("No idea."))).runs == 2
    assert len({run.name for run in log.runs()}) == 3


def test_the_same_words_under_other_conversation_ids_are_other_conversations(log):
    log.import_files(save(*({"conversation_id": name, "messages": LONG} for name in ("t-1", "t-2"))))
    assert [run.name for run in log.runs()] == ["t-1", "t-2"]


def test_a_name_that_is_taken_is_not_written_into(log):
    log.run("chat-1").message("user", "Mine")
    log.import_files(save(LONG))
    assert [run.name for run in log.runs()] == ["chat-1", "chat-1.2"]


def test_other_rules_make_another_run_and_the_same_rules_do_not(log):
    file = save(LONG)
    spaced = '{ "answer" : {"required_tools": ["identify"]} }'
    assert [log.import_files(file, rules=rules).runs for rules in (None, RULES, spaced, None)] == [1, 1, 0, 0]
    assert [declared.retrospective for declared in bodies(log, "rules.declared")] == [True]
    answers = [record.outcome for record in log.verdicts() if record.kind == "answer"]
    assert answers == ["consistent", "consistent", "not-sure", "not-sure"]


@pytest.mark.parametrize("length", [2, 4, 8])
@pytest.mark.parametrize("rules", [None, RULES])
def test_an_erased_conversation_is_never_brought_back(log, length, rules):
    log.import_files(save(LONG[:4]))
    log.erase("chat-1", "asked to")
    log.rebuild()
    size = log.size
    report = log.import_files(save(LONG[:length], name="renamed.json"), rules=rules)
    assert (report.runs, report.erased, log.size) == (0, 1, size)


def test_an_erasure_does_not_bar_a_conversation_that_only_opens_alike(log):
    log.import_files(save(fare_chat()))
    log.erase("chat-1", "asked to")
    assert log.import_files(save(fare_chat("No idea."))).runs == 1


def many(count):
    return save(*([user(f"Question {n}, part {part}") for part in range(20)] for n in range(count)))


def test_an_interrupted_import_resumes(log):
    def interrupt(done, total):
        if total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        log.import_files(many(25), progress=interrupt)
    before = len(list(log.runs()))
    report = log.import_files(many(25))
    assert 0 < before < 25
    assert (report.unchanged, report.runs) == (before, 25 - before)


def test_two_imports_at_once_add_nothing_twice(log):
    file = many(25)

    def work(_):
        with Ledger.open(log.path) as own:
            return own.import_files(file).runs

    with ThreadPoolExecutor(2) as pool:
        assert sum(pool.map(work, range(2))) == 25
    assert len(bodies(log, "message.recorded")) == 500
