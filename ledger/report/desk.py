"""The review desk's pages. They are made from the read models and one run, so none audits the ledger."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from itertools import islice
from urllib.parse import urlencode

from markupsafe import Markup

from ledger.api import records
from ledger.api.ledger import Ledger, connection_of
from ledger.api.oversight import choice, indexes, search
from ledger.api.oversight.reviews import verdict_at
from ledger.audit.contents import VerifiedRow
from ledger.errors import ConflictError, LimitError
from ledger.explain.periods import Where, labels_in
from ledger.report import assets, disclosure
from ledger.report.commentary import Commentary
from ledger.report.markup import embedded, template
from ledger.store import queue_view
from ledger.store.history import entry_of, listed_row
from ledger.store.queue_view import Queued
from ledger.store.tables import Session
from ledger.store.views import Views
from projections.events.base import Verdict
from projections.events.lifecycle import ClaimStatus, StatusGiven
from projections.events.standing import AnswerServed, CallAction, CallRequested, CallVerdict

_ITEMS, _HITS, _SHOWN = 50, 20, 400


@dataclass(frozen=True)
class Chosen:
    """The queue's filters, which each link carries on."""

    kind: str = ""
    reason: str = ""
    where: str = ""
    text: str = ""

    def address(self, path: str, **more: int) -> str:
        query = urlencode({name: value for name, value in (asdict(self) | more).items() if value})
        return f"{path}?{query}" if query else path


@dataclass(frozen=True)
class Desk:
    """For one request."""

    log: Ledger
    name: str
    may_decide: bool
    chosen: Chosen

    def queue(self, after: int) -> str:
        among, chosen = self._filter(), self.chosen
        items, totals = indexes.ask(
            connection_of(self.log),
            queue_view,
            lambda session: (
                queue_view.items(session, among, _ITEMS + 1, after),
                queue_view.totals(session, among.runs),
            ),
        )
        kinds, reasons, matching = Counter[str](), Counter[str](), 0
        for kind, codes, count in totals:
            kinds[kind] += count
            if chosen.kind in ("", kind):
                reasons.update(dict.fromkeys(codes, count))
                matching += count * (chosen.reason in ("", *codes))
        found = (
            search.hits(connection_of(self.log), chosen.text, self._matches, self._where())
            if chosen.text
            else ()
        )
        page = {
            "totals": kinds,
            "reasons": dict(reasons.most_common())
            | ({chosen.reason: reasons[chosen.reason]} if chosen.reason else {}),
            "matching": matching,
            "items": connection_of(self.log).read(partial(self._rows, items[:_ITEMS])),
            "more": (items[_ITEMS:] and chosen.address("/desk", after=queue_view.place(items[_ITEMS - 1])))
            or None,
            "chosen": chosen,
            "hits": list(islice(found, _HITS)),
            "runs_found": len(among.runs or ()),
        }
        return self._page("Review desk", page)

    def following(self, after: int) -> str:
        """The address of the item after this place, or else of the queue."""
        among = self._filter()
        items = indexes.ask(
            connection_of(self.log), queue_view, lambda s: queue_view.items(s, among, 1, after)
        )
        return self.chosen.address(f"/desk/items/{items[0].index}" if items else "/desk")

    def item(self, index: int) -> str:
        """Any verdict can be one, whether or not it is in the queue."""
        event, verdict = connection_of(self.log).read(partial(verdict_at, index=index))
        queued = indexes.ask(connection_of(self.log), queue_view, lambda s: queue_view.item(s, event.index))
        following = self.chosen.address("/desk/next", after=queue_view.place(queued)) if queued else None
        item = {
            "index": event.index,
            "adverse": verdict.adverse,
            "next": following or f"/desk/runs/{event.run}#event={verdict.of}",
        }
        return self.run(event.run, item | self._open_question(event.run, verdict))

    def run(self, reference: str, item: dict[str, object] | None = None) -> str:
        rows, remarks = connection_of(self.log).read(partial(_events, reference)), Commentary()
        remarks.add(rows)
        events = list(map(disclosure.pair, rows))
        return self._page(
            "Review" if item else "Run", {"events": events, "commentary": remarks.__json__(), "item": item}
        )

    def _open_question(self, run: str, verdict: Verdict) -> dict[str, object]:
        """The call that still waits, or the claim that is still deviated."""
        if (
            isinstance(verdict, CallVerdict)
            and verdict.action is CallAction.WAIT
            and not verdict.retrospective
        ):
            call = self.log.run(run, create=False).decision(verdict.of)
            return {"call": call} if call.action is CallAction.WAIT else {}
        if isinstance(verdict, StatusGiven) and verdict.status is ClaimStatus.DEVIATED:
            claim = self.log.claims.show(verdict.claim, run=run)
            # What is decided must be what was shown.
            if claim.status == ClaimStatus.DEVIATED and claim.index == verdict.of:
                return {"claim": {"id": claim.id, "seen": claim.index}}
        return {}

    @cached_property
    def _matches(self) -> dict[int, list[int]]:
        return search.matches(connection_of(self.log), self.chosen.text)

    def _where(self) -> Where:
        return Where(labels_in([self.chosen.where] if self.chosen.where else []))

    def _filter(self) -> queue_view.Filter:
        chosen, connection, runs = self.chosen, connection_of(self.log), list[set[int]]()
        if chosen.where:
            runs.append({row.first for row in choice.chosen(connection, self._where())})
        if chosen.text:
            runs.append(set(self._matches))
        return queue_view.Filter(chosen.kind, chosen.reason, set.intersection(*runs) if runs else None)

    def _rows(self, items: list[Queued], session: Session) -> list[dict[str, object]]:
        rows: list[dict[str, object]] = []
        for item in items:
            event = records.read_event(session, item.index)
            opened = records.opening(session, records.find_run(session, event.run))
            if opened and isinstance(verdict := event.body, Verdict):
                address = self.chosen.address(f"/desk/items/{item.index}")
                told = {
                    "outcome": verdict.outcome,
                    "text": _gist(session, verdict)[:_SHOWN],
                    "time": event.time,
                }
                rows.append(asdict(item) | told | {"address": address, "run_name": opened.name})
        return rows

    def _page(self, title: str, page: dict[str, object]) -> str:
        shared = {"name": self.name, "may_decide": self.may_decide, "queue": self.chosen.address("/desk")}
        return _rendered(title, problem=None, is_queue="items" in page, page=embedded(page | shared))


def problem_page(title: str, message: str) -> str:
    return _rendered(title, problem=message)


def _rendered(title: str, **parts: object) -> str:
    style, script = Markup(assets.style(assets.DESK)), Markup(assets.script(assets.DESK))
    return template("desk.html").render(title=title, style=style, script=script, **parts)


def _gist(session: Session, verdict: Verdict) -> str:
    if isinstance(verdict, StatusGiven):
        return (
            f"The source says: {verdict.deviations[0].excerpt.text}" if verdict.deviations else verdict.claim
        )
    about = records.read_event(session, getattr(verdict, "call", None) or verdict.of).body
    if isinstance(about, CallRequested):
        return f"{about.tool} {about.arguments}"
    return about.text if isinstance(about, AnswerServed) else ""


def _events(reference: str, session: Session) -> list[VerifiedRow]:
    run, rows, size = records.find_run(session, reference), list[VerifiedRow](), 0
    if run.erased is not None:
        raise ConflictError(f"Run {run.id} was erased, by event {run.erased}.")
    for index in Views(session).indexes(run):
        row = listed_row(session, index)
        entry, size = entry_of(row), size + len(row.body or b"")
        rows.append(VerifiedRow(index, row.entry, row.body, entry.run, entry.time, entry.type))
        if len(rows) > disclosure.MAX_EVENTS or size > disclosure.MAX_BYTES:
            raise LimitError("This run is too large for a page. Read it with `claimledger show`.")
    return rows
