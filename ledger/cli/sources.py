"""`source capture | show | find | attest | cite | dataset`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ledger.api.evidence.captures import checked_claim
from ledger.api.evidence.results import Capture, Match
from ledger.api.ledger import Ledger
from ledger.api.run import Run
from ledger.cli.options import (
    DEFAULT_RUN,
    JsonOption,
    LedgerOption,
    RunOption,
    for_reading,
    for_recording,
    for_writing,
    text_argument,
)
from ledger.cli.output import counted, one_line, print_json, print_table, progress, say, warn
from ledger.cli.source_list import read_sources, source_of
from ledger.cli.source_options import AllowPrivate, MaxBlocks, MaxBytes, Timeout, limits_of
from ledger.errors import InputError
from ledger.explain.source_notes import shortfall
from ledger.files import MAX_CONTENT
from ledger.jsonwrite import public_fields
from ledger.sources.limits import MAX_BLOCKS, CaptureLimits
from projections.events.evidence import capture_index

app = typer.Typer(help="Capture sources, search them and cite them.")

Source = Annotated[str, typer.Argument(metavar="SOURCE", help="A capture's id, or a URL or file to capture.")]
CaptureId = Annotated[str, typer.Argument(metavar="CAPTURE", help="A capture's id, such as s12-3fa9.")]
Claim = Annotated[str, typer.Argument(metavar="CLAIM", help="The words, or - for standard input.")]
NewRun = Annotated[
    str | None, typer.Option("--run", metavar="NAME", help="The run to capture a URL or a file in.")
]


@app.command()
def capture(
    source: Annotated[
        str | None, typer.Argument(metavar="[URL|FILE]", help="HTML, PDF, Markdown or text.")
    ] = None,
    text: Annotated[str | None, typer.Option(metavar="WORDS", help="Capture this text instead.")] = None,
    media_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="Read a file or text as, say, text/html.")
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="LABEL", help="What to call a file or text.")] = None,
    run: RunOption = DEFAULT_RUN,
    timeout: Timeout = 30,
    max_bytes: MaxBytes = MAX_CONTENT,
    max_blocks: MaxBlocks = MAX_BLOCKS,
    allow_private: AllowPrivate = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record a source as blocks, and print the capture's id. Exits 1 if nothing could be captured."""
    if (source is None) == (text is None):
        raise InputError("Give a URL, a file or --text, and only one of them.")
    limits = limits_of(timeout, allow_private, max_bytes, max_blocks)
    is_url = source is not None and isinstance(source_of(source), str)
    with for_recording(ledger) as log:
        captured = log.run(run).capture(
            source if is_url else None,
            path=None if is_url else source,
            text=None if text is None else text_argument(text),
            media_type=media_type,
            name=name,
            limits=limits,
        )
    if as_json:
        print_json(captured)
    else:
        say(captured.id)
        _describe(captured)
    if captured.failure:
        raise typer.Exit(1)


@app.command()
def show(source: CaptureId, ledger: LedgerOption = None, as_json: JsonOption = False) -> None:
    """List the blocks of a capture."""
    with for_reading(ledger) as log:
        captured = log.source(source)
    if as_json:
        print_json(public_fields(captured) | {"blocks": captured.blocks})
        return
    _describe(captured)
    for number, block in enumerate(captured.blocks):
        say(f"Block {number}, {block.kind}, {one_line(block.place)}", "dim")
        say(f"  {one_line(block.text)}")


@app.command()
def find(
    source: Source,
    claim: Claim,
    top: Annotated[int, typer.Option(metavar="N", min=1, max=10, help="How many blocks to give.")] = 3,
    run: NewRun = None,
    timeout: Timeout = 30,
    max_bytes: MaxBytes = MAX_CONTENT,
    allow_private: AllowPrivate = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the blocks nearest to a claim. It takes no side. Exits 1 only if the source was not captured."""
    words, limits = _claim(source, claim), limits_of(timeout, allow_private, max_bytes)
    with _opened(source, ledger) as log:
        owner, captured = _resolved(log, source, run, limits, quiet=as_json)
        search = owner.find(captured, words, top=top)
    if as_json:
        print_json(search)
    else:
        for match in search.matches:
            _print_match(match)
        say(search.note if search.found else f"Not found. {search.note}", "note")
    if captured.failure:
        raise typer.Exit(1)


@app.command()
def attest(
    source: Source,
    claim: Claim,
    run: NewRun = None,
    timeout: Timeout = 30,
    max_bytes: MaxBytes = MAX_CONTENT,
    allow_private: AllowPrivate = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say whether a source states a claim, by a cautious heuristic. Exits 1 unless it is supported."""
    words, limits = _claim(source, claim), limits_of(timeout, allow_private, max_bytes)
    with _opened(source, ledger) as log:
        owner, captured = _resolved(log, source, run, limits, quiet=as_json)
        attested = owner.attest(captured, words)
    if as_json:
        print_json(attested)
    else:
        say(attested.status, {"supported": "good", "contradicted": "bad"}.get(attested.status, "note"))
        if attested.match:
            _print_match(attested.match)
        say(attested.note)
    if attested.status != "supported":
        raise typer.Exit(1)


@app.command()
def cite(
    source: CaptureId,
    block: Annotated[int, typer.Argument(metavar="BLOCK", help="Its number, from find, attest or show.")],
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="Default: standard output.")] = "-",
    claim: Annotated[
        str | None, typer.Option(metavar="TEXT|ID", help="The claim to show. Default: the block's latest.")
    ] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Show no claim, and no headings.")] = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the proof that one block was in a signed capture, with the claim and a table's headings."""
    with for_writing(ledger) as log:
        citation, vkey = log.cite(source, block, file, claim=claim, alone=alone), log.vkey
    cited = citation["citation"]
    if file == "-":
        return
    if as_json:
        print_json({"path": file, "capture": source, "block": block, "text": cited["text"], "vkey": vkey})
    else:
        say(f"Cited in {file}: {one_line(cited['text'], 200)}")
        if "headings" in cited:
            say(f"With its table's first row: {one_line(cited['headings']['text'], 200)}")
        if "claim" in citation:
            say("With the claim that it decided. --alone leaves that out.")
        say(f"Anyone can check it with: claimledger verify {file} --key {vkey}")


@app.command()
def dataset(
    name: Annotated[str, typer.Argument(metavar="RUN", help="The run to capture in. All of it is bundled.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="The bundle to write.")],
    sources: Annotated[list[str] | None, typer.Argument(metavar="[URL|FILE]...")] = None,
    listed: Annotated[
        str | None, typer.Option("--from", metavar="LIST", help="One source a line, or a CSV's url column.")
    ] = None,
    timeout: Timeout = 30,
    max_bytes: MaxBytes = MAX_CONTENT,
    allow_private: AllowPrivate = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Capture many sources, and write them as one bundle. Exits 1 if any failed."""
    wanted = [*map(source_of, sources or ()), *(read_sources(listed) if listed else ())]
    # With the bundle's name forgotten, the first source would be written over.
    is_source = isinstance(source_of(file), str) or (os.path.isfile(file) and not file.endswith(".json"))
    if file == "-" or is_source or Path(file) in wanted:
        raise InputError(f"{file!r} cannot be the bundle. Give the run, a .json file, then the sources.")
    limits = limits_of(timeout, allow_private, max_bytes)
    with for_recording(ledger) as log, progress("Capturing") as advance:
        made = log.dataset(name, wanted, file, limits=limits, progress=advance)
    if as_json:
        print_json(made)
    else:
        print_table(
            ("row", "capture", "blocks", "source", "result"),
            [(row.row, row.capture or "", row.blocks, row.source, row.problem or "ok") for row in made.rows],
        )
        say(f"Captured {sum(row.ok for row in made.rows):,} of {len(made.rows):,}. Wrote {file}.")
    if not made.ok:
        raise typer.Exit(1)


def _claim(source: str, claim: str) -> str:
    """It is checked before the source is captured, so that a refusal leaves nothing written."""
    if source == claim == "-":
        raise InputError("Only one of the source and the claim can come from standard input.")
    return checked_claim(text_argument(claim))


def _is_id(source: str) -> bool:
    return capture_index(source) is not None and not os.path.exists(source)


def _opened(source: str, ledger: str | None) -> Ledger:
    return for_writing(ledger) if _is_id(source) else for_recording(ledger)


def _resolved(
    log: Ledger, source: str, run: str | None, limits: CaptureLimits, *, quiet: bool
) -> tuple[Run, Capture]:
    if _is_id(source):
        return log.run(run) if run else log.run_of_source(source), log.source(source)
    owner = log.run(run or DEFAULT_RUN)
    if isinstance(source_of(source), str):
        captured = owner.capture(source, limits=limits)
    else:
        captured = owner.capture(path=source, limits=limits)
    if not quiet:
        _describe(captured)
    return owner, captured


def _describe(captured: Capture) -> None:
    source = one_line(captured.final_url or captured.name or "the text", 200)
    if not captured.failure:
        warn(f"Captured {counted(captured.count, 'block')} of {source}.")
    if problem := shortfall(captured.failure, captured.error, captured.losses):
        warn(f"The capture of {source} {'failed:' if captured.failure else 'is'} {one_line(problem)}")
    for change in captured.cited:
        warn(f"Cited block {change.block} of {change.capture}: {change.state}.")
        if change.state != "unchanged":
            warn(f"  was: {one_line(change.text, 300)}")
        if change.state == "changed":
            warn(f"  now: {one_line(change.new_text or '', 300)}")


def _print_match(match: Match) -> None:
    share = "" if match.share is None else f", {match.share:.0%} of the claim's terms"
    say(f"Block {match.block} of {match.capture}, {one_line(match.place)}{share}", "dim")
    say(f"  {one_line(match.text)}")
