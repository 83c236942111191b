"""`verify` and `replay`."""

from collections.abc import Callable
from typing import Annotated, TypeVar

import typer

from ledger.api import audits
from ledger.audit.results import AuditAnswer, AuditFailure, Replay, Verification
from ledger.cli.options import JsonOption, LedgerOption, ledger_path
from ledger.cli.output import counted, one_line, print_json, progress, say
from ledger.jsonwrite import public_fields

PathArgument = Annotated[
    str | None,
    typer.Argument(metavar="[PATH]", help="A ledger, an export or its URL, or a file. Default: the ledger."),
]
KeyOption = Annotated[
    str | None,
    typer.Option(metavar="VKEY|FILE", help="The log's public key. Needed unless PATH is a ledger."),
]
SinceOption = Annotated[
    str | None, typer.Option(metavar="CHECKPOINT", help="A file with an earlier checkpoint that you kept.")
]
QuickOption = Annotated[
    bool, typer.Option("--quick", help="Check every hash, but not the signature of every entry.")
]
WitnessOption = Annotated[
    list[str] | None,
    typer.Option("--witness", metavar="VKEY|FILE", help="Require this witness's cosignature. Repeatable."),
]
QuorumOption = Annotated[
    int | None, typer.Option(metavar="N", help="How many of the witnesses must have cosigned. Default: all.")
]
ReviewerOption = Annotated[
    list[str] | None,
    typer.Option("--reviewer", metavar="VKEY|FILE", help="A reviewer whose signature you know. Repeatable."),
]
TsaRootOption = Annotated[
    list[str] | None,
    typer.Option("--tsa-root", metavar="FILE", help="Require timestamps that lead to this root. Repeatable."),
]
JobsOption = Annotated[int | None, typer.Option(metavar="N", help="Processes to use. Default: one a core.")]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Have this Dask scheduler's workers do the work.")
]

R = TypeVar("R", Verification, Replay)

_STYLES = {"yes": "good", "no": "bad", "unchecked": "note"}
_DIFFERENCES_SHOWN = _TIMES_SHOWN = 10


def _command(
    audit: Callable[..., R], show: Callable[[R], None], doing: str, summary: str, strictly: str
) -> Callable[..., None]:
    """`verify` and `replay` take the same options."""

    def command(
        path: PathArgument = None,
        key: KeyOption = None,
        since: SinceOption = None,
        quick: QuickOption = False,
        strict: Annotated[bool, typer.Option("--strict", help=strictly)] = False,
        witness: WitnessOption = None,
        quorum: QuorumOption = None,
        reviewer: ReviewerOption = None,
        tsa_root: TsaRootOption = None,
        jobs: JobsOption = None,
        cluster: ClusterOption = None,
        ledger: LedgerOption = None,
        as_json: JsonOption = False,
    ) -> None:
        with progress(doing) as advance:
            result = audit(
                ledger_path(ledger) if path is None else path,
                key,
                since,
                quick=quick,
                strict=strict,
                witnesses=witness or (),
                quorum=quorum,
                reviewers=reviewer or (),
                tsa_roots=tsa_root or (),
                jobs=jobs,
                progress=advance,
                cluster=cluster,
            )
        (print_json if as_json else show)(result)
        raise typer.Exit(0 if result.ok else 1)

    command.__doc__ = summary
    return command


def print_verification(result: Verification) -> None:
    _print_answers(result, "Verified", result.failure)
    if result.event:
        say(f"\nEvent {result.event.index}, {result.event.type}, recorded at {result.event.time}")
        if result.citation is not None:
            _print_fields(result.citation)
        elif result.event.body:
            say(f"  {one_line(result.event.body, 2000)}")
    if result.answer is not None:
        say("\nThe answer. Its standing is as signed, and was not replayed.")
        _print_fields(result.answer)
    _print_limits(result)


def print_replay(result: Replay) -> None:
    passed = "Replayed" if result.complete else "Replayed, but not completely"
    _print_answers(result.verification, passed, result.failure)
    for difference in result.differences[:_DIFFERENCES_SHOWN]:
        say(f"\n{one_line(difference.message)} (run {difference.run})", "bad")
        if difference.recorded or difference.recomputed:
            for label, encoding in (
                ("recorded:  ", difference.recorded),
                ("recomputed:", difference.recomputed),
            ):
                # White space can be the very difference, so it is kept. A body has no line feed.
                say(f"  {label} {encoding or '(none)'}")
    if result.different > _DIFFERENCES_SHOWN:
        say(f"\nAnd {result.different - _DIFFERENCES_SHOWN:,} more. --json lists the first hundred.")
    if result.digest:
        say(f"\n{counted(result.verdicts, 'verdict')} in {counted(result.runs, 'run')}")
        for rules, count in result.rules.items():
            say(f"  {rules}: {count:,}{' (superseded)' if rules in result.superseded else ''}")
        say(
            f"Identical: {result.identical:,}. Asserted: {result.asserted:,}. Runs erased: {result.erased:,}."
        )
        say(f"Digest: {result.digest}")
    _print_limits(result.verification)


def _print_answers(result: Verification, passed: str, failure: AuditFailure | None) -> None:
    if failure:
        say(f"FAILED. {one_line(failure.message)}", "bad")
    else:
        log = (
            f"{one_line(result.origin or '', 255)}, a log of {counted(result.size or 0, 'entry', 'entries')}"
        )
        say(f"{passed}: the {result.kind} of {log}.", "good")
    say()
    _print_answer("Are the bytes intact?", result.intact)
    _print_answer("Is the signer the one you trust?", result.signer)
    _print_answer("Does it extend your checkpoint?", result.extends)
    if result.witnessed:
        _print_answer("Do your witnesses vouch for it?", result.witnessed)
    if result.timestamped:
        _print_answer("Is it timestamped?", result.timestamped)
    _print_answer("Do the verdicts reproduce?", result.reproduces)
    if result.timestamped and (existed := result.timestamped.existed):
        say(f"\nThe last {_TIMES_SHOWN} timestamps. --json lists all." if existed[_TIMES_SHOWN:] else "")
        for each in existed[-_TIMES_SHOWN:]:
            say(f"Entries {each.first} to {each.last} existed by {each.time} ({one_line(each.authority)}).")
    if result.decisions and result.decisions.established:
        say(f"\nSigned by your reviewers: {counted(result.decisions.established, 'decision')}.", "good")


def _print_answer(question: str, answer: AuditAnswer) -> None:
    say(f"{question:<33} {answer.answer:<10} {one_line(answer.detail)}", _STYLES[answer.answer])


def _print_fields(shown: object) -> None:
    for name, value in public_fields(shown).items():
        if value not in (None, ()):
            value = ", ".join(map(str, value)) if isinstance(value, tuple) else value
            say(f"  {name.replace('_', ' ')}: {one_line(str(value))}")


def _print_limits(result: Verification) -> None:
    if result.not_established:
        say("\nNot established:", "bold")
    for limit in result.not_established:
        say(f"  - {one_line(limit)}")


verify = _command(
    audits.verify,
    print_verification,
    "Verifying",
    "Check that nothing was altered. It needs no private key, and changes nothing.",
    "Also fail on no manifest, no bodies, or entries unwitnessed or not timestamped.",
)
replay = _command(
    audits.replay,
    print_replay,
    "Replaying",
    "Verify, then recompute every verdict from the recorded inputs and compare.",
    "As for verify, and also fail on anything asserted or erased.",
)
