"""A sample of a ledger's answers."""

from base64 import b64encode

from ledger.api import records
from ledger.api.connection import Connection
from ledger.api.oversight import choice
from ledger.explain import sampling
from ledger.explain.periods import Where
from ledger.explain.sampling import Sample, SampledAnswer
from ledger.store.tables import SEQUENCE, Session, Tables
from ledger.store.views import Views
from projections import merkle
from projections.events.base import Verdict
from projections.events.standing import AnswerServed

_ANSWERS = (
    "SELECT originator_version FROM stored_events"
    " WHERE originator_id = ? AND topic = ? AND originator_version < ?"
)


def sample(connection: Connection, size: int, seed: str, at: int | None, where: Where) -> Sample:
    rows = list(choice.chosen(connection, where)) if where else None

    def work(session: Session) -> Sample:
        tables = Tables(session)
        end = tables.size() if at is None else at
        sampling.check_terms(size, seed, end, tables.size())
        if rows is None:
            answers = [index for (index,) in session.query(_ANSWERS, (SEQUENCE, AnswerServed.TYPE, end))]
        else:
            answers = [
                index for row in rows for index in Views(session).indexes(row, [AnswerServed.TYPE], -1, end)
            ]
        root = merkle.root(tables.node, end)
        drawn = [_answer(session, index) for index in sampling.draw(answers, size, seed, root)]
        return sampling.summed_up(seed, end, b64encode(root).decode(), len(answers), drawn)

    return connection.read(work)


def _answer(session: Session, index: int) -> SampledAnswer:
    event = records.read_event(session, index + 1)
    row = records.find_run(session, event.run)
    if not (isinstance(event.body, Verdict) and (opened := records.opening(session, row))):
        return SampledAnswer(index, event.run)
    reviews = records.reviews_in(session, row).get(event.index)
    latest = reviews[-1].outcome if reviews else None
    return SampledAnswer(index, event.run, opened.name, event.body.outcome, event.body.adverse, latest)
