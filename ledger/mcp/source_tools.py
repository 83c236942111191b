"""The tools that capture sources, search them and cite them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from ledger.api.audits import verify
from ledger.api.evidence.captures import checked_claim
from ledger.api.evidence.citations import DatasetRow
from ledger.api.evidence.results import Capture
from ledger.api.run import Run
from ledger.errors import InputError, LimitError
from ledger.log.note import FormatError, VerifierKey
from ledger.mcp.folders import Folders
from ledger.mcp.session import Session
from ledger.mcp.tools import Arguments, Tool, string
from ledger.sources.limits import CaptureLimits
from projections.events.encoding import bytes_of
from projections.events.evidence import MAX_MATCHES, capture_index

MAX_SOURCES = 200
# Opens the name of a text that the model passed in. A citation discloses the name.
MODEL_SUPPLIED = "supplied by the model"

_CAPTURE = """\
Record a web page, a local file or text as numbered blocks under a signed Merkle root, and get the \
capture's "id". Give one of url, path and text. It reads HTML, PDF, Markdown and plain text. A failed \
fetch is recorded too, so look at "failure" and "complete". Prefer a url or a path: text is recorded as \
supplied by you, and is no evidence of what a source says."""

_FIND = """\
Find the blocks of a source that are nearest to a claim, each with its proof. It shows where to look and \
takes no side, so read the blocks. If "found" is false, "proven" means only that no block of the whole \
source shares enough of the claim's words."""

_ATTEST = """\
Ask whether a source states a claim in nearly the same words: "supported", "contradicted", "related", \
"unsupported" or "unknown", with the block that decided. It is a cautious heuristic that compares \
wording, figures and negation. Give one short statement. For a paraphrase, use source_find and read the \
blocks."""

_CITE = """\
Make the proof that one block was in a signed capture, which anyone can check offline. It also shows the \
latest claim that the block decided, and a table's first row. It is written to a file, whose "path" is \
given, or is returned as "citation"."""

_DATASET = """\
Capture several sources in a new run, and write that run as one bundle that anyone can verify. Success \
is reported row by row. "bundle" is null if the operator named no folder to write in."""

_SHOWN = {
    "claim": string("The claim to show, by its text or id. Default: the latest that the block decided."),
    "alone": {"type": "boolean", "description": "Show no claim, and no table headings."},
}

_VERIFY = """\
Check a citation from source_cite: that its block was in a capture which the key signed, and is \
unaltered. Give one of citation and path. If "ok" is true, "citation" has the block. It does not show \
that the source is right."""


@dataclass(frozen=True)
class SourceTools:
    session: Session
    folders: Folders
    limits: CaptureLimits

    def tools(self) -> list[Tool]:
        named = ", ".join(map(str, self.folders.readable)) or "none, so no file can be read"
        path = string(f"A file in a folder that the operator allows. The folders: {named}.")
        asked = {
            "source": string("A capture's id, such as s12-3fa9, or a URL or a file to capture now."),
            "claim": string("One statement, in plain words."),
        }
        capture = {
            "url": string("An http or https address."),
            "path": path,
            "text": string("The source's own words."),
            "name": string("What to call a text."),
            "media_type": string("How to read a file or text, such as text/html or text/markdown."),
        }
        top = {"top": {"type": "integer", "minimum": 1, "maximum": MAX_MATCHES, "default": 3}}
        cite = {
            "capture": string("A capture's id."),
            "block": {"type": "integer", "minimum": 0, "description": "From source_find or source_attest."},
        }
        sources = {"type": "array", "items": string("A URL or a file."), "maxItems": MAX_SOURCES}
        proof = {
            "citation": {"type": "object", "description": "The whole citation, unchanged."},
            "path": path,
            "key": string("The vkey of the log that signed it. Default: this ledger's."),
        }
        return [
            Tool("source_capture", _CAPTURE, self._capture, {}, capture, fetches=True),
            Tool("source_find", _FIND, self._find, asked, top, fetches=True),
            Tool("source_attest", _ATTEST, self._attest, asked, {}, fetches=True),
            Tool("source_cite", _CITE, self._cite, cite, _SHOWN),
            Tool("source_dataset", _DATASET, self._dataset, {"sources": sources}, {}, fetches=True),
            Tool("citation_verify", _VERIFY, self._verify, {}, proof, records=False),
        ]

    def _capture(self, arguments: Arguments) -> object:
        url, path, text, name, kind = map(arguments.optional, ("url", "path", "text", "name", "media_type"))
        if [url, path, text].count(None) != 2:
            raise InputError("Give one of url, path and text.")
        if name is not None and text is None:
            raise InputError("A URL or a file has its own name. Give a name only with text.")
        if path is not None:
            return self._capture_file(path, kind)
        if text is not None:
            name = f"{MODEL_SUPPLIED}: {name}" if name else MODEL_SUPPLIED
        return self.session.run.capture(url, text=text, media_type=kind, name=name, limits=self.limits)

    def _capture_file(self, path: str, media_type: str | None = None) -> Capture:
        with _scratch() as scratch:
            copy = self.folders.copy(path, scratch)
            return self.session.run.capture(path=copy, media_type=media_type, limits=self.limits)

    def _find(self, arguments: Arguments) -> object:
        claim, top = checked_claim(arguments.text("claim")), arguments.count("top", 3)
        if not 1 <= top <= MAX_MATCHES:
            raise InputError(f'"top" is {top}. Give a number from 1 to {MAX_MATCHES}.')
        run, source = self._source(arguments.text("source"))
        return run.find(source, claim, top=top, limits=self.limits)

    def _attest(self, arguments: Arguments) -> object:
        claim = checked_claim(arguments.text("claim"))
        run, source = self._source(arguments.text("source"))
        return run.attest(source, claim, limits=self.limits)

    def _source(self, source: str) -> tuple[Run, Capture | str]:
        if capture_index(source.strip()) is not None:
            return self.session.run_of_capture(source), source
        return self.session.run, source if "://" in source else self._capture_file(source)

    def _cite(self, arguments: Arguments) -> object:
        log, capture, block = self.session.log, arguments.text("capture").strip(), arguments.count("block")
        self.session.run_of_capture(capture)
        path = self.folders.output and self.folders.output / f"citation-{capture}-{block}.json"
        citation = log.cite(
            capture, block, path, claim=arguments.optional("claim"), alone=arguments.flag("alone")
        )
        cited = {"capture": capture, "block": block, "text": citation["citation"]["text"], "vkey": log.vkey}
        return cited | ({"path": path} if path else {"citation": citation})

    def _dataset(self, arguments: Arguments) -> object:
        sources = arguments.texts("sources")
        if len(sources) > MAX_SOURCES:
            raise LimitError(f"That is over the limit of {MAX_SOURCES} sources in one call. Split them.")
        # The run is new and we name it, so an agent can neither add to another run nor bundle one.
        name = self.session.new_run("dataset")
        with _scratch() as scratch:
            readable = [
                source if "://" in source else self.folders.copy(source, Path(mkdtemp(dir=scratch)))
                for source in sources
            ]
            path = (self.folders.output or scratch) / f"{name}.json"
            made = self.session.log.dataset(name, readable, path, limits=self.limits)
        rows = [
            _as_given(row, given) if isinstance(read, Path) else row
            for row, given, read in zip(made.rows, sources, readable, strict=True)
        ]
        bundle = made.bundle if self.folders.output else None
        return {"ok": made.ok, "run": name, "rows": rows, "bundle": bundle}

    def _verify(self, arguments: Arguments) -> object:
        citation, path = arguments.json("citation"), arguments.optional("path")
        if (citation is None) == (path is None):
            raise InputError("Give one of citation and path.")
        # `verify` would take any other text as the path of a file to read.
        try:
            key = str(VerifierKey.parse((arguments.optional("key") or self.session.log.vkey).strip()))
        except FormatError as error:
            raise InputError(f'"key": {error}. Give the vkey itself.') from None
        with _scratch() as scratch:
            file = scratch / "citation" if path is None else self.folders.copy(path, scratch)
            if citation is not None:
                file.write_bytes(bytes_of(citation))
            verified = verify(file, key, jobs=1)
        if verified.ok and verified.citation is None:
            raise InputError("That verifies, but it cites no block. Give a citation from source_cite.")
        return verified


def _as_given(row: DatasetRow, given: str) -> DatasetRow:
    return replace(row, source=given, problem=row.problem and row.problem.replace(row.source, given))


@contextmanager
def _scratch() -> Iterator[Path]:
    """A private folder for copies, which an error's message does not name."""
    with TemporaryDirectory(prefix="claimledger-") as folder:
        try:
            yield Path(folder)
        except InputError as error:
            raise type(error)(str(error).replace(folder + os.sep, "")) from None
