"""What the verifier page runs under Pyodide: the same audit as `replay`, and the views of its result."""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from ledger.audit.audited_files import NOT_THE_PAGE
from ledger.audit.audited_paths import Audit, audited
from ledger.audit.results import Replay
from ledger.audit.selection import Selection
from ledger.audit.trust import Trust, trust_from
from ledger.audit.verification import Terms
from ledger.errors import InputError, LimitError
from ledger.log.note import FormatError, VerifierKey
from ledger.report.markup import template
from ledger.report.page import is_part, replayed, views
from ledger.report.questions import for_auditor, for_reader, questions
from ledger.report.report_file import shown_runs

_TOO_LARGE = " It is too large to show here."


def check(path: str, name: str, fields: str, progress: Callable[[str, int, int | None], None]) -> str:
    """`fields` is the JSON of what the reader typed. Gives the JSON of what the page is to show."""

    def use(audit: Audit) -> dict[str, object]:
        progress("Working the verdicts out again", 0, 1)
        replay = replayed(audit, lambda done, total: progress("Working the verdicts out again", done, total))
        progress("Drawing the runs", 0, 0)
        said = _outcome(audit, replay)
        try:
            shown = views(audit, replay, shown_runs(audit, Selection(), path))
        except LimitError:
            said["detail"] += _TOO_LARGE
            shown = views(replace(audit, contents=None), replay, [])
        # The page that came with a report is not shown, and the views count the imports for themselves.
        limits = [
            each for each in replay.verification.not_established if each != NOT_THE_PAGE and for_reader(each)
        ]
        html = template("verified.html").render(
            shown,
            questions=questions(replay.verification, for_auditor),
            limits=map(for_auditor, limits),
            paging=None,
            sample=None,
        )
        return {**said, "html": html, "disclosure": shown["disclosure"], "commentary": shown["commentary"]}

    progress("Checking signatures and proofs", 0, 0)
    try:
        return json.dumps(audited(path, Terms(_trust(**json.loads(fields))), use))
    except InputError as error:
        detail = for_auditor(str(error)).replace(path, name)
        return json.dumps(_said("refused", "note", "Nothing was checked.", detail) | {"html": ""})


def _trust(key: str, witnesses: str, reviewers: str, since: str) -> Trust:
    def vkey(text: str, whose: str) -> str:
        try:
            return str(VerifierKey.parse(re.sub(r"\s", "", text)))
        except FormatError as error:
            raise InputError(f"{whose} key cannot be read: {error}.") from None

    return trust_from(
        vkey(key, "The log's"),
        since.encode(errors="replace") if since.strip() else None,
        [vkey(each, "A witness's") for each in witnesses.split()],
        reviewers=[vkey(each, "A reviewer's") for each in reviewers.split()],
    )


def _outcome(audit: Audit, replay: Replay) -> dict[str, str]:
    if replay.failure:
        return _said(
            "failed", "bad", "FAILED. Do not rely on this file.", for_auditor(replay.failure.message)
        )
    if is_part(audit):
        why = "Your key signed it. It is not a whole run, so no verdict could be worked out again."
        return _said("verified", "note", "Verified, and not replayed.", why)
    same = f"Your key signed it. {replay.identical:,} of {replay.verdicts:,} verdicts came out the same here."
    if replay.complete:
        return _said("replayed", "good", "Replayed.", f"{same} That does not say that they were favourable.")
    return _said("replayed", "note", "Replayed, but not completely.", f"{same} See what was not established.")


def _said(state: str, tone: str, heading: str, detail: str) -> dict[str, str]:
    return {"state": state, "tone": tone, "heading": heading, "detail": detail}
