"""`label`, `search`, `review`, `reviewer-key`, `sample`, `stats` and `gather`."""

from typing import Annotated

import typer

import ledger as api
from ledger.cli.choices import DatesOption, FromOption, SignOption, ToOption, WhereOption, reviewer
from ledger.cli.options import JsonOption, LedgerOption, RunArgument, for_reading, for_searching, for_writing
from ledger.cli.output import (
    counted,
    one_line,
    print_json,
    print_json_list,
    print_result,
    print_table,
    say,
    warn,
)
from ledger.explain.decisions import ATTRIBUTED
from ledger.explain.periods import labels_in, parse_where

_EVENTS_SHOWN = 5


def label(
    run: RunArgument,
    labels: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Those to add.")
    ] = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add labels to a run, and print all that it has. They are signed, and erased with the run."""
    added = labels_in(labels or ())
    with (for_writing if added else for_reading)(ledger) as log:
        held = log.run(run, create=False, labels=added).labels()
    print_result(
        as_json, held, *(one_line(f"{key}={each}") for key, values in held.items() for each in values)
    )


def search(
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT...", help="Words. Those in one pair of quotes are a phrase.")
    ],
    where: WhereOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    dates: DatesOption = "either",
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the runs that hold all these words and phrases, whatever their case, accents or escapes."""
    # The shell has taken the quotes off a phrase.
    query = " ".join(each if '"' in each else f'"{each}"' for each in text)
    with for_searching(ledger) as log:
        hits = list(log.search(query, where=parse_where(where or (), from_date, to_date, dates)))
    if as_json:
        print_json_list(hits)
    elif hits:
        print_table(("RUN", "EVENTS", "FIRST"), ((h.run_name, _few(h.events), h.excerpt) for h in hits))
    else:
        say("No run holds that.")
        warn("Only whole words are found, and never a value that was redacted.")


def _few(indexes: tuple[int, ...]) -> str:
    return " ".join(map(str, indexes[:_EVENTS_SHOWN])) + " …" * (len(indexes) > _EVENTS_SHOWN)


def review(
    verdict: Annotated[
        int, typer.Argument(metavar="INDEX", help="Of the verdict, or of the event that it is on.")
    ],
    outcome: Annotated[
        str, typer.Argument(metavar="OUTCOME", help="confirmed, false-alarm or missed-error.")
    ],
    by: Annotated[str, typer.Option(metavar="NAME", help="The person who reviewed it.")],
    note: Annotated[str, typer.Option(metavar="TEXT", help="A remark to record.")] = "",
    sign: SignOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record what a person made of a verdict. The verdict stays."""
    with for_writing(ledger) as log:
        made = log.review(verdict, outcome, by=reviewer(by, sign), note=note)
    whose = f"{one_line(made.by)} ({ATTRIBUTED[made.attribution]})"
    print_result(
        as_json, made, f"Verdict {made.verdict}: {made.outcome}, by {whose}. That is event {made.index}."
    )


def reviewer_key(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The private key. A missing one is made.")],
    by: Annotated[str, typer.Option(metavar="NAME", help="Whose it is.")],
    as_json: JsonOption = False,
) -> None:
    """Make a reviewer's own key, and print its public half. CLAIMLEDGER_REVIEWER_PASSPHRASE encrypts it."""
    vkey = reviewer(by, file, create=True).vkey
    warn("Keep the file from the ledger's operator. Give this line to the auditor yourself:")
    print_result(as_json, {"vkey": vkey}, vkey)


def sample(
    size: Annotated[int, typer.Option(metavar="N", help="How many answers.")],
    seed: Annotated[
        str, typer.Option(metavar="TEXT", help="Your own words, unknown to the operator until now.")
    ],
    at: Annotated[
        int | None, typer.Option(metavar="SIZE", help="The checkpoint's size. Default: the latest.")
    ] = None,
    where: WhereOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    dates: DatesOption = "either",
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draw answers to review, as anyone can again. Once they are reviewed, give the error rate."""
    with for_reading(ledger) as log:
        drawn = log.sample(size, seed, at=at, where=parse_where(where or (), from_date, to_date, dates))
    if as_json:
        print_json(drawn)
        return
    rows = ((a.index, a.run_name or a.run, a.standing or "(erased)", a.review or "") for a in drawn.answers)
    print_table(("ANSWER", "RUN", "STANDING", "REVIEW"), rows)
    say(f"\n{len(drawn.answers):,} of {counted(drawn.population, 'answer')}, at checkpoint {drawn.at}.")
    if drawn.erased:
        say(f"Erased, and so in no rate: {drawn.erased:,}.", "note")
    if drawn.unreviewed:
        say(f"Still to review: {drawn.unreviewed:,}. Then run this again with --at {drawn.at}.", "note")
    for what, rate in (("Answers in error", drawn.wrong_answers), ("Wrong verdicts", drawn.wrong_verdicts)):
        if rate:
            say(f"{what}: {rate.count:,} of {rate.of:,}, or {rate}, at 95% confidence.")


def stats(
    by: Annotated[
        str, typer.Option(metavar="month|KEY", help="By month, or by a label such as model.")
    ] = "month",
    where: WhereOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    dates: DatesOption = "either",
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare how often answers are flagged, with 95% intervals. For errors, use `sample`."""
    with for_reading(ledger) as log:
        groups = log.stats(by, where=parse_where(where or (), from_date, to_date, dates))
    if as_json:
        print_json_list(groups)
        return
    print_table(
        (by.upper(), "RUNS", "ANSWERS", "FLAGGED", "NOT ASSESSED", "CONFIRMED", "FALSE ALARMS", "MISSED"),
        (
            (
                g.name or "(none)",
                g.runs,
                g.answers,
                g.flagged or "",
                g.not_assessed,
                *g.review_counts.values(),
            )
            for g in groups
        ),
    )


def gather(
    subject: Annotated[str, typer.Argument(metavar="SUBJECT", help="The value of the label `subject`.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="The zip file to write.")],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Gather one person's runs for an access request: as a report, as JSON and as bundles."""
    with for_searching(ledger) as log:
        gathered = api.gather(log, subject, file)
    if gathered.mentions:
        warn(f"Left out, though they may be about that subject: {' '.join(gathered.mentions)}")
    told = f"Wrote {one_line(file)}: {counted(len(gathered.runs), 'run')}. They may name other people."
    print_result(as_json, gathered, told)
