"""Verifying a batch: each address is fetched once, several at a time, and committed with its claims."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime

from ledger.api.lifecycle.claim_set import ClaimSet
from ledger.explain.claim_records import SourcedClaim
from ledger.files import StrPath
from ledger.sources import model_prompts
from ledger.sources.ahead import ahead
from ledger.sources.capture_bodies import CaptureBodies, capture_file, capture_url
from ledger.sources.limits import CaptureLimits
from ledger.sources.model_endpoint import ModelEndpoint, chat_with
from projections.events.base import Body, Event, Input
from projections.events.evidence import SourceCaptured
from projections.events.lifecycle import Exchange, PersonsView, StatementAssessed
from projections.evidence.v1 import RecordedCapture
from projections.lifecycle.v1 import address
from projections.lifecycle.v2 import read_source

# Claims to a commit. Other writers wait while they are assessed, and an interruption loses no more than this.
_CHUNK = 50
# In characters. Reading a longer source would hold up other writers.
_LONG_SOURCE = 50_000
_BEST_SENTENCES = 12


@dataclass(frozen=True)
class Verification:
    model: ModelEndpoint | None = None
    person: PersonsView | None = None
    copy: StrPath | None = None
    limits: CaptureLimits | None = None
    workers: int = 1
    progress: Callable[[int, int], None] | None = None
    withdraws: bool = False


@dataclass(frozen=True)
class _Task:
    claim: SourcedClaim
    capture: CaptureBodies
    # What a model is to be shown, if one is to be asked.
    passages: list[str] | None
    last_of_source: bool


def verify_claims(recorded: ClaimSet, claims: Sequence[SourcedClaim], how: Verification) -> None:
    groups: dict[str, list[SourcedClaim]] = {}
    for claim in claims:
        groups.setdefault(address(claim.source_url) if how.copy is None else "", []).append(claim)
    today = datetime.now(UTC).date().isoformat()

    def fetch(group: list[SourcedClaim]) -> CaptureBodies:
        if how.copy is not None:
            return capture_file(how.copy, how.limits)
        url = address(group[0].source_url)
        blocks, captured = capture_url(url, how.limits)
        return CaptureBodies(blocks, captured.model_copy(update={"url": url}))

    def ask(task: _Task) -> Exchange | None:
        if chat is None or task.passages is None:
            return None
        return model_prompts.assess(chat, task.claim.statement, task.passages, today)

    with ExitStack() as stack:
        chat = stack.enter_context(closing(chat_with(how.model))) if how.model else None
        fetched = stack.enter_context(closing(ahead(fetch, groups.values(), how.workers)))
        tasks = (task for group, capture in fetched for task in _tasks(group, capture, chat is not None))
        answers: Iterable[tuple[_Task, Exchange | None]] = ((task, None) for task in tasks)
        if chat:
            answers = stack.enter_context(closing(ahead(ask, tasks, min(how.workers, chat.at_once))))
        _commit_all(recorded, answers, how, len(claims))


def _tasks(group: list[SourcedClaim], capture: CaptureBodies, for_model: bool) -> Iterator[_Task]:
    source = read_source(RecordedCapture(0, "", capture.captured, capture.blocks))
    blocks = [block.text for block in capture.blocks.blocks]
    short = sum(map(len, blocks)) <= model_prompts.SOURCE_BUDGET
    sentences = [each.text for each in source.sentences] if for_model and not short else []
    for claim in group:
        passages = None
        if for_model and blocks:
            best = [] if short else source.nearest(claim.statement, _BEST_SENTENCES)
            passages = blocks if short else model_prompts.passages_for(sentences, best)
        yield _Task(claim, capture, passages, claim is group[-1])


def _commit_all(
    recorded: ClaimSet, answers: Iterable[tuple[_Task, Exchange | None]], how: Verification, total: int
) -> None:
    report = how.progress or (lambda done, total: None)
    report(0, total)
    pending: list[Input] = []
    # The `source.captured` of the claims in hand, once it is committed.
    captured: list[Event[Body]] = []
    for done, (task, exchange) in enumerate(answers, 1):
        if how.copy is not None and not captured:
            captured = recorded.commit(task.capture)[-1:]
        pending.append(
            StatementAssessed(
                claim=task.claim.id,
                copy_at=None if how.copy is None else captured[0].index,
                exchange=exchange,
                person=how.person,
                withdraws=how.withdraws,
                # An opinion is about the words that were read, which a resolution may since have changed.
                seen=task.claim.index if exchange or how.person else None,
            )
        )
        # A model's answer is slow to come and may have been paid for, so it is kept at once.
        if task.last_of_source or exchange or len(pending) == _CHUNK:
            slow = sum(len(block.text) for block in task.capture.blocks.blocks) > _LONG_SOURCE
            events = recorded.commit([*(() if captured else task.capture), *pending], captured, slow=slow)
            captured += [event for event in events if isinstance(event.body, SourceCaptured)]
            pending, captured = [], [] if task.last_of_source else captured
        report(done, total)
