"""What the holder of the key can sign."""

from ledger.log.entry import LOG_RUN, NO_HASH
from tests.tampering.edits import Tamper
from tests.tampering.sample import AT, ERASURE, ROTATION


def _forged(kind, edit):
    def change(path, sample):
        forgery = sample.forgery()
        edit(forgery, sample)
        forgery.write(path, kind, sample.run)

    return change


def by_operator():
    """Logs that are signed throughout, and wrong."""

    def line(index, **overrides):
        return lambda forgery, sample: setattr(forgery.drafts[index], "overrides", overrides)

    def signed_by(index, number):
        return lambda forgery, sample: setattr(forgery.drafts[index], "signer", sample.signers[number])

    def fork(forgery, sample):
        forgery.drafts[AT].body = forgery.drafts[AT].body.replace(b"12.50", b"21.50")

    def write_on(forgery, sample):
        forgery.insert(20, sample.erased, "message.recorded", {"role": "user", "text": "Still here"})

    def erase_own(forgery, sample):
        forgery.order(20, "run.erased", LOG_RUN)

    def mislead(forgery, sample):
        draft = forgery.drafts[ERASURE]
        draft.body = draft.body.replace(sample.erased.encode(), sample.other.encode())

    past = "2001-01-01T00:00:00.000000Z"
    for kind in ("ledger", "export", "bundle"):
        for name, edit, index, flags in [
            ("sign it all with another key", lambda forgery, sample: forgery.rekey(), None, {}),
            ("cut the tail", lambda forgery, sample: forgery.drafts.pop(), None, {"since": True}),
            ("fork", fork, None, {"since": True}),
            ("sign with the retired key", signed_by(10, 0), 10, {"signature": True}),
            ("sign with a key before its time", signed_by(AT, 1), AT, {"signature": True}),
            ("have a key sign its own rotation", signed_by(ROTATION, 1), ROTATION, {}),
            ("break the chain", line(AT + 1, prev=NO_HASH), AT + 1, {}),
            ("break a run's chain", line(AT, run_prev=NO_HASH), AT, {}),
            ("break a run's chain far on", line(299, run_prev=NO_HASH), 299, {}),
            ("give a run a past", line(1, run_prev=b"x" * 32), 1, {}),
            ("turn time back", line(AT, time=past), AT, {}),
            ("give a date that never was", line(299, time="2999-02-30T00:00:00.000000Z"), 299, {}),
            ("misnumber an entry", line(AT, position=AT + 1), AT, {}),
        ]:
            yield Tamper(kind, name, _forged(kind, edit), index, **flags)
    for kind in ("ledger", "export"):
        for name, edit, index in [
            ("break the chain between tiles", line(256, prev=NO_HASH), 256),
            ("turn time back between tiles", line(256, time=past), 256),
            ("write to an erased run", write_on, 20),
            ("erase under a hold", lambda forgery, sample: forgery.drafts.pop(ERASURE - 1), ERASURE - 1),
            ("drop bodies with no erasure", lambda forgery, sample: forgery.drafts.pop(ERASURE), 7),
            ("erase the log's own run", erase_own, 20),
            ("name another target in the body", mislead, ERASURE),
            (
                "open the log twice",
                lambda forgery, sample: line(ROTATION, type="log.opened")(forgery, sample),
                9,
            ),
        ]:
            yield Tamper(kind, name, _forged(kind, edit), index)
