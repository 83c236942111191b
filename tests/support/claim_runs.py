"""The life of one sourced claim, folded in memory."""

import json

from projections.events.evidence import Block, Failure, SourceBlocks, SourceCaptured, Via
from projections.events.lifecycle import (
    StatementAssessed,
    StatementImported,
    StatementResolved,
    StatementSubmitted,
)
from projections.evidence.v1.captures import BlockTree
from tests.support.memory_run import MemoryRun

URL = "https://harbour.invalid/report"
SECOND = ("evidence/2", "lifecycle/2")


class ClaimRun(MemoryRun):
    def submit(self, statement, claim="c", **fields):
        fields = {"source_url": URL, "submitted_by": "writer"} | fields
        return self.add(StatementSubmitted(claim=claim, statement=statement, **fields))

    def capture(self, *texts, url=URL, losses=()):
        """With no text, a failed fetch. Gives the index of the `source.captured`."""
        content = SourceBlocks(seed="00" * 32, blocks=[Block(place="line 1", text=text) for text in texts])
        self.add(content)
        # A capture's two events are neighbours, with no index left between them for a verdict.
        self.index -= 1
        self.add(
            SourceCaptured(
                via=Via.URL if url else Via.FILE,
                url=url,
                count=len(texts),
                root=BlockTree(content).root().hex(),
                complete=bool(texts) and not losses,
                losses=losses,
                failure=None if texts else Failure.TIMEOUT,
            )
        )
        return self.index

    def assess(self, claim="c", **fields):
        return self.add(StatementAssessed(claim=claim, **fields))

    def verify(self, *texts, **fields):
        self.capture(*texts)
        return self.assess(**fields)

    def resolve(self, action="disputed", claim="c", **fields):
        fields = {"rationale": "Checked by phone.", "resolved_by": "editor"} | fields
        return self.add(StatementResolved(claim=claim, action=action, **fields))

    def bring(self, claim="c", **record):
        return self.add(StatementImported(claim=claim, record=json.dumps({"source_url": URL} | record)))


def assessed(statement, *texts, **fields):
    run = ClaimRun()
    run.submit(statement)
    return run.verify(*texts, **fields)
