"""Ledgers that release 1.0 wrote: what it imported is recognised, and what it erased stays out."""

import json
import random

import pytest

from ledger import Ledger
from ledger.importers.first_release.reader import FirstReader
from ledger.importers.first_release.runs import may_hold_any
from ledger.importers.records import records
from ledger.importers.spool import spooling
from tests.importers.test_exchanges import STREAMS, logged
from tests.importers.test_frameworks import SAVED
from tests.support import first_release
from tests.support.transcripts import bodies, calls, fare_chat, gives, labels_of, save, says, story, user

IMPORT = """
import sys
from ledger import Ledger
with Ledger.open(".claimledger", create=True) as log:
    log.import_files(sys.argv[1])
    for run in list(log.runs()) if sys.argv[2:] else ():
        log.erase(run.id, "asked to")
"""
HASHES = """
import sys
from ledger.importers.conversation_runs import _chain
from ledger.importers.reading import Reader
from ledger.importers.spool import spooling
with spooling() as spool:
    reader = Reader(spool, True, lambda: None)
    reader.read(sys.argv[1])
    for each in reader.gathered():
        for _, link in _chain(each.origin, each.items)[-1:]:
            print(link.hex())
"""
GREETING = [user("Hi"), says("Hello.")]
THOUGHT = fare_chat("<think>Say $90?</think>The fare is $412.50.")
# Each is read otherwise today.
MISREAD = {
    "reasoning": [THOUGHT],
    "a title": [
        [
            user([{"type": "document", "title": "Tariff", "source": {"type": "text", "data": "$7"}}]),
            says("$7"),
        ]
    ],
    "structured output": [
        [user("Fare?"), calls("final_result", '{"fare": 3}'), gives("Final result processed.")]
    ],
    "two lists": [{"input_messages": [user("Port?")], "output_messages": [says("Brill.")]}],
    "a policy": [{"runs": [{"policy": "Be brief.", "messages": [user(n), says("Yes.")]} for n in "ab"]}],
    "a log": logged([user("Log?"), *THOUGHT[1:]]),
    "lines": [user("Lines?"), *THOUGHT[1:]],
}


def old_ledger(file, *, erased=False):
    first_release.script(IMPORT, file, *["erase"] * erased)
    return Ledger.open(".claimledger")


def test_the_hashes_are_those_of_the_release_even_for_spoiled_records():
    chance = random.Random(7)
    blocks = [
        {"type": "thinking"},
        {"type": "image", "source": {"data": "A"}},
        {"type": "text", "text": "See"},
    ]
    hosted = {
        "type": "mcp_call",
        "id": "m",
        "name": "fare",
        "arguments": "{}",
        "output": "7",
        "created_at": 5,
    }
    samples = [[record] for _, record in SAVED] + list(MISREAD.values())
    samples += [logged([*fare_chat(), user("yes"), says("So?"), user("yes"), says("Done")], 4)]
    samples += [[{"exchanges": logged(fare_chat())}], [{"prompt": GREETING[:1], "completion": GREETING[1:]}]]
    samples += [
        [{"system": "Be brief.", "session_id": "s", "messages": [user(blocks), hosted], "response": "7"}]
    ]
    samples += [[{"request": {"messages": [user("Go")]}, "response": each}] for each in STREAMS.values()]

    def spoiled(value):
        if chance.random() < 0.02:
            return chance.choice([None, True, 7, "", "x", [], {}, [None], {"type": "image"}])
        if isinstance(value, dict):
            return {key: spoiled(each) for key, each in value.items()}
        return [spoiled(each) for each in value] if isinstance(value, list) else value

    file = save(*(spoiled(record) for sample in samples * 40 for record in sample))
    with spooling() as spool:
        reader = FirstReader(spool)
        for record in records(file):
            reader.take(record, lambda _: "all")
        reader.next_file()
        ours = [reading.links[-1].hex() for reading in reader.readings(["all"])]
    assert len(set(ours)) > 150
    assert ours == first_release.script(HASHES, file).stdout.split()


def test_what_it_read_rightly_is_held_already_though_ids_and_users_now_count():
    file = save(
        {"id": "t1", "user_id": "ann", "messages": fare_chat()},
        *logged(GREETING),
        {"session_id": "s", "messages": fare_chat()},
    )
    with old_ledger(file) as log:
        size = log.size
        report = log.import_files(file, afresh=True)
        assert (report.unchanged, report.misread, log.size) == (3, (), size)


def test_a_conversation_that_has_grown_goes_on_in_its_run_under_the_latest_rules():
    with old_ledger(save({"user_id": "ann", "messages": fare_chat()[:2]})) as log:
        grown = save({"user_id": "ann", "messages": fare_chat()}, name="later.jsonl")
        assert (log.import_files(grown).extended, log.import_files(grown).unchanged) == (1, 1)
        assert story(log)[2:] == ['result fare {"fare": 412.50}', "answer: The fare is $412.50."]
        assert log.event(bodies(log, "result.served")[0].call).body.tool == "fare"
        assert log.run("chat-1").raise_versions() == ()
        log.erase("chat-1", "asked to")
        assert log.import_files(grown).erased == 1


def test_another_customer_who_opens_alike_is_not_added_to_its_run():
    with old_ledger(save({"user_id": "ann", "messages": GREETING})) as log:
        other = save({"user_id": "bob", "messages": [*GREETING, user("Close it")]}, name="other.jsonl")
        assert log.import_files(other).runs == 1
        assert len(story(log, "chat-1")) == 2


def test_two_customers_that_it_made_one_run_of_are_reported():
    file = save(
        {"user_id": "ann", "messages": GREETING},
        {"user_id": "bob", "messages": [*GREETING, user("Close it")]},
    )
    with old_ledger(file) as log:
        assert log.import_files(file).misread == ("chat-1",)
        assert log.import_files(file, afresh=True).runs == 1
        assert log.import_files(file).unchanged == 2


def test_what_it_erased_stays_out_however_it_is_read_today():
    file = save(*(record for sample in MISREAD.values() for record in sample))
    with old_ledger(file, erased=True) as log:
        size = log.size
        for options in ({}, {"afresh": True}, {"system": "Be kind."}, {"rules": {"posture": "guard"}}):
            assert (log.import_files(file, **options).erased, log.size) == (8, size)
        for messages in (THOUGHT[:2], [*THOUGHT, user("Thanks")]):
            assert log.import_files(save({"user_id": "ann", "messages": messages})).erased == 1
        assert log.import_files(save({"runs": [{"messages": THOUGHT}, {"messages": GREETING}]})).runs == 1


@pytest.mark.parametrize("kind", ["reasoning", "two lists"])
def test_what_it_misread_is_said_and_can_be_imported_afresh(cli, kind):
    file = save(*MISREAD[kind])
    with old_ledger(file) as log:
        old, size = [run.id for run in log.runs()], log.size
        told = cli("import", file)
        assert ("Release 1.0 misread" in told.err, "--afresh" in told.err, log.size) == (True, True, size)
        assert json.loads(cli("import", file, "--afresh", "--json").out)["runs"] == 1
        new = list(log.runs())[-1].id
        assert labels_of(log, new) == [("replaces", each) for each in old]
        assert [labels_of(log, each) for each in old] == [[("replaced_by", new)]] * len(old)
        again = log.import_files(file, afresh=True)
        assert (again.unchanged, again.misread) == (1, ())
    assert cli("replay").code == 0


def test_a_ledger_with_none_of_its_imports_is_spared_the_second_reading():
    def suspected(log):
        return log._connection.read(may_hold_any)

    with Ledger.open("later", create=True) as log:
        log.import_files(save(GREETING, fare_chat()))
        log.erase("chat-1", "asked to")
        assert not suspected(log)
    with old_ledger(save(GREETING), erased=True) as log:
        log.import_files(save(fare_chat()))
        log.rebuild()
        assert suspected(log)


def test_what_it_misread_and_has_grown_since_is_recorded_unasked():
    with old_ledger(save(THOUGHT)) as log:
        (old,) = log.runs()
        grown = save([*THOUGHT, user("And tax?"), says("It is $73.19.")])
        report = log.import_files(grown)
        assert (report.runs, report.misread, report.unsupported[0].values) == (1, (), ("$73.19",))
        assert labels_of(log, list(log.runs())[-1].id) == [("replaces", old.id)]
        assert log.import_files(grown).unchanged == 1
