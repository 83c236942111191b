"""An auditor's sample, drawn again from the verified events of the runs that a report shows."""

from base64 import b64encode
from collections.abc import Sequence

from ledger.audit.contents import Contents, LogContents, VerifiedRow, readable
from ledger.errors import InputError
from ledger.explain import sampling
from ledger.explain.sampling import Sample, SampledAnswer
from projections.events.base import Verdict
from projections.events.reviews import ReviewRecorded
from projections.events.standing import AnswerServed


def sample_of(
    contents: Contents, runs: Sequence[Sequence[VerifiedRow]], size: int, seed: str, at: int
) -> Sample:
    if not isinstance(contents, LogContents):
        raise InputError("A sample is drawn from a whole log. Give a ledger or an export.")
    sampling.check_terms(size, seed, at, contents.signed.size)
    answers = {
        row.position: rows
        for rows in runs
        for row in rows
        if row.type == AnswerServed.TYPE and row.position < at
    }
    root = contents.root_at(at)
    drawn = [_answer(index, answers[index]) for index in sampling.draw(answers, size, seed, root)]
    return sampling.summed_up(seed, at, b64encode(root).decode(), len(answers), drawn)


def _answer(index: int, rows: Sequence[VerifiedRow]) -> SampledAnswer:
    wanted = (
        row
        for row in rows
        if row.type == ReviewRecorded.TYPE or row.position in (rows[0].position, index + 1)
    )
    bodies = [event.body for event in readable(wanted)]
    verdict = next((body for body in bodies if isinstance(body, Verdict)), None)
    if verdict is None:
        return SampledAnswer(index, rows[0].run)
    reviews = [
        each.outcome for each in bodies if isinstance(each, ReviewRecorded) and each.verdict == index + 1
    ]
    name = getattr(bodies[0], "name", None)
    return SampledAnswer(
        index, rows[0].run, name, verdict.outcome, verdict.adverse, reviews[-1] if reviews else None
    )
