"""The report in pages, for `serve`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ledger.audit.audited_paths import Audit, audited
from ledger.audit.results import Replay
from ledger.audit.run_index import IndexedRun
from ledger.audit.selection import Selection
from ledger.audit.trust import Trust
from ledger.audit.verification import Terms
from ledger.errors import NotFoundError
from ledger.files import StrPath
from ledger.report import assets, disclosure
from ledger.report.page import Paging, render, replayed

RUNS_A_PAGE = 100
_EVENTS_A_PAGE = 10_000

# The last replay, under the checkpoint that it reached. Each page verifies the log afresh, and the same
# checkpoint then means the same bytes, whose replay would come out the same.
_last_replay: dict[bytes, Replay] = {}


@dataclass(frozen=True)
class ReportPage:
    html: str
    # For the Content-Security-Policy header.
    policy: str
    ok: bool
    pages: int


def report_page(path: StrPath, selection: Selection, number: int, link: Callable[[int], str]) -> ReportPage:
    """Page `number`, from 1, of a ledger's runs, newest first. `link` gives the address of another page."""

    def use(audit: Audit) -> ReportPage:
        if audit.contents is None:
            replay, pages = replayed(audit), 1
            html = render(path, audit, replay, selection, [])
        else:
            paged = _pages(reversed(selection.of(audit.contents, path)))
            pages = len(paged)
            if not 1 <= number <= pages:
                raise NotFoundError(f"There is no page {number}. The last is page {pages}.")
            room = disclosure.Room(audit.contents)
            left_out = [run.id for run in paged[number - 1] if not room.take(run)]
            replay = _replay(audit)
            html = render(
                path, audit, replay, selection, room.runs[::-1], Paging(number, pages, link, left_out)
            )
        return ReportPage(html, f"{assets.policy()}; frame-ancestors 'none'", replay.ok, pages)

    # One process, so that a reader does not take every core from those who are recording.
    return audited(path, Terms(Trust()), use, jobs=1)


def _pages(runs: Iterable[IndexedRun]) -> list[list[IndexedRun]]:
    pages: list[list[IndexedRun]] = [[]]
    events = 0
    for run in runs:
        events += len(run.indexes)
        if pages[-1] and (len(pages[-1]) == RUNS_A_PAGE or events > _EVENTS_A_PAGE):
            pages.append([])
            events = len(run.indexes)
        pages[-1].append(run)
    return pages


def _replay(audit: Audit) -> Replay:
    checkpoint = audit.verified().signed.data
    replay = _last_replay.get(checkpoint)
    if replay is None:
        replay = replayed(audit)
        _last_replay.clear()
        _last_replay[checkpoint] = replay
    return replay
