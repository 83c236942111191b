"""`claims resolve`, with its options or by question and answer."""

from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.choices import SignOption, reviewer
from ledger.cli.claims_display import print_side_by_side
from ledger.cli.claims_options import DEFAULT_RUN, ClaimsRun
from ledger.cli.options import JsonOption, LedgerOption, for_writing
from ledger.cli.output import ask, counted, one_line, print_json, say, warn
from ledger.errors import ConflictError, InputError

if TYPE_CHECKING:
    from ledger.api.lifecycle.claims import Claims
    from ledger.explain.claim_records import SourcedClaim

_ACTIONS = {
    "corrected": "reword the claim",
    "disputed": "the finding is wrong",
    "alternative_source": "cite another source",
    "discarded": "drop the claim",
    "accepted_override": "keep the claim as it is",
}
_QUESTIONS = {
    "corrected": {"statement": "Corrected statement"},
    "alternative_source": {"source_url": "Address of the other source", "source_title": "Its title"},
}


def resolve(
    claim: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Without one, each deviated claim in turn.")
    ] = None,
    action: Annotated[
        str | None,
        typer.Option("--action", metavar="ACTION", help=f"{', '.join(_ACTIONS)}. Without one, it asks."),
    ] = None,
    by: Annotated[str | None, typer.Option("--by", metavar="NAME", help="The person who decided.")] = None,
    rationale: Annotated[str | None, typer.Option("--rationale", metavar="TEXT", help="Why.")] = None,
    statement: Annotated[
        str | None, typer.Option("--statement", metavar="TEXT", help="For corrected: the new words.")
    ] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="For alternative_source.")] = None,
    title: Annotated[
        str | None, typer.Option("--title", metavar="TEXT", help="For alternative_source.")
    ] = None,
    sign: SignOption = None,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record a person's decision on a deviated claim, or one with a dead link. Without --action, it asks."""
    if action is None and (as_json or rationale or statement or url or title):
        raise InputError(f"Give --action, which is one of: {', '.join(_ACTIONS)}.")
    if action is not None and (claim is None or not by or not rationale):
        raise InputError("With --action, give the claim's id, --by NAME and --rationale TEXT.")
    with for_writing(ledger) as log:
        if not (claim and action and by and rationale):
            _interview(log.claims, claim, by, sign, run)
            return
        resolved = log.claims.resolve(
            claim,
            action,
            by=reviewer(by, sign),
            rationale=rationale,
            statement=statement,
            source_url=url,
            source_title=title,
            run=run,
        )
    if as_json:
        print_json(resolved)
    else:
        _confirm(resolved)


def _interview(claims: "Claims", only: str | None, by: str | None, sign: str | None, run: str) -> None:
    waiting = [claims.show(only, run=run)] if only else claims.list(status="deviated", run=run)
    if waiting and waiting[0].status not in ("deviated", "source_unavailable"):
        raise ConflictError(
            f"{waiting[0].id} is {waiting[0].status}, and only a deviated claim can be resolved."
        )
    done = 0
    for claim in waiting:
        print_side_by_side(claim)
        while (action := _action(claim)) in _ACTIONS:
            details = {name: ask(question) for name, question in _QUESTIONS.get(action, {}).items()}
            rationale, name = ask("Rationale"), by or ask("Your name")
            try:
                _confirm(
                    claims.resolve(
                        claim, action, by=reviewer(name, sign), rationale=rationale, run=run, **details
                    )
                )
            except InputError as error:
                warn(f"Not recorded: {error}")
                continue
            done, by = done + 1, name
            break
        if action == "quit":
            break
    if not only:
        say(f"Resolved {done:,} of {counted(len(waiting), 'deviated claim')}.")


def _action(claim: "SourcedClaim") -> str:
    """An action, "skip" or "quit"."""
    offered = _ACTIONS if claim.status == "deviated" else ("alternative_source", "discarded")
    choices = {str(number): action for number, action in enumerate(offered, 1)} | {"s": "skip", "q": "quit"}
    for key, action in choices.items():
        warn(f"  {key}  {action:<20}{_ACTIONS.get(action, '')}".rstrip())
    while True:
        answer = ask("Action").lower()
        if answer in choices or answer in choices.values():
            return choices.get(answer, answer)


def _confirm(claim: "SourcedClaim") -> None:
    assert claim.resolution
    say(f"{one_line(claim.id)} is resolved: {claim.resolution.action}.", "good")
    if claim.resolution.action in _QUESTIONS:
        warn("The claim as it now stands has not been assessed. `claims verify` with its id does that.")
