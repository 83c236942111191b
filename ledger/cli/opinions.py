"""`judge-answer`: a second opinion on an answer."""

import json
from typing import Annotated

import typer

from ledger.api.content import as_json as checked_json
from ledger.api.standing.opinions import Opinion
from ledger.cli.claims_options import ModelOption, ModelTimeoutOption, ModelUrlOption, endpoint
from ledger.cli.options import JsonOption, LedgerOption, RunArgument, for_writing, json_option
from ledger.cli.output import one_line, print_json, say
from ledger.errors import InputError

_VIEWS = {
    True: ("has no objection to", "good"),
    False: ("objects to", "bad"),
    None: ("gave no view of", "note"),
}


def judge_answer(
    run: RunArgument,
    answer: Annotated[int, typer.Argument(metavar="ANSWER", help="The answer's index.")],
    by: Annotated[str | None, typer.Option(metavar="NAME", help="The model or detector.")] = None,
    passed: Annotated[
        bool | None, typer.Option("--passed/--failed", help="Its view. With neither, it had none.")
    ] = None,
    spans: Annotated[
        str | None,
        typer.Option(
            metavar="JSON|FILE", help='What it objects to: ["words", {"start": 3, "end": 9, "note": "why"}].'
        ),
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="A remark to record.")] = "",
    model: ModelOption = None,
    model_url: ModelUrlOption = None,
    model_timeout: ModelTimeoutOption = 120,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """File a second opinion on an answer, or ask a model for one. It never changes the standing.

    Exits 1 unless the opinion passes the answer.
    """
    if (model or model_url) and (passed is not None or spans is not None or note):
        raise InputError("A model gives its own view. Leave out --passed, --failed, --spans and --note.")
    with for_writing(ledger) as log:
        found = log.run(run, create=False)
        if model or model_url:
            opinion = found.second_opinion(answer, endpoint(model, model_url, model_timeout), by=by)
        elif by is None:
            raise InputError("Name whose opinion it is with --by NAME, or ask a model with --model NAME.")
        else:
            marked = json.loads(checked_json(json_option(spans) or "[]", "--spans option")[0])
            opinion = found.judge_answer(answer, by=by, passed=passed, spans=marked, note=note)
    (print_json if as_json else _print)(opinion)
    if not opinion.passed:
        raise typer.Exit(1)


def _print(opinion: Opinion) -> None:
    view, style = _VIEWS[opinion.passed]
    say(f"{one_line(opinion.by)} {view} answer {opinion.answer}. Recorded as event {opinion.index}.", style)
    for span in opinion.spans:
        say(f"  “{one_line(span.text, 200)}” {one_line(span.note)}".rstrip())
    if opinion.note:
        say(f"  note: {one_line(opinion.note)}", "dim")
