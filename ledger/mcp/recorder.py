"""Passes the proxy's calls through the run's gate, and records their results."""

import json
from dataclasses import dataclass
from hashlib import sha256

from ledger.api.receipts import Receipt
from ledger.api.standing.calls import Call, HeldBackError
from ledger.jsonread import RawObject, array_of
from ledger.mcp.messages import text_block
from ledger.mcp.results import recorded_text
from ledger.mcp.session import Session
from ledger.mcp.tools import cause_of
from projections.events.encoding import bytes_of
from projections.events.standing import CallAction

RECEIPT_KEY = "claimledger/receipt"


class Stopped(Exception):
    """A call or its result goes no further. The model is given the message in its place."""


@dataclass(eq=False)
class Served:
    """One call of the server's, which may take several requests to finish."""

    # None for a task that was started before the proxy was, whose call we never saw.
    call: Call | None
    task: str | None = None
    read_only: bool | None = None
    receipt: Receipt | None = None
    # Of what was recorded under the receipt. A task's result can be fetched many times.
    digest: bytes = b""


class Recorder:
    def __init__(self, session: Session) -> None:
        self._session = session

    def begin(self, tool: str, arguments: str, call_id: str) -> Call:
        """Raises Stopped unless the call is recorded and may run."""
        run, warn = self._session.run, self._session.warn
        try:
            call = run.call(tool, arguments, call_id=call_id)
        except Exception as error:
            raise self._failure("The call was not run, as it could not be recorded.", error) from None
        if call.action is CallAction.WAIT:
            warn(f"Call {call.index} waits for a person. See `claimledger approve {run.id} --list`.")
            ask = f" Ask the user: {call.question}" if call.question else ""
            raise Stopped(f"{call.message}{ask} Once it is decided, make the same call again.")
        if call.action is not CallAction.RUN:
            raise Stopped(call.message)
        return call

    def finish(self, served: Served, result: RawObject) -> str:
        """Record a result, and give it with its receipt. Raises Stopped if the model must not see it."""
        receipt = self._record(served, recorded_text(result), failed=result.raw("isError") == "true")
        if receipt.held_back:
            raise Stopped(str(HeldBackError(receipt)))
        self._session.latest[receipt.tool] = receipt.id
        # Structured content is left alone, since clients hold it to the tool's output schema.
        members = {"_meta": result.object("_meta").changed({RECEIPT_KEY: json.dumps(receipt.id)})}
        if (blocks := result.array("content")) is not None or "content" not in result:
            note = text_block(f"claimledger receipt: {receipt.id}")
            members["content"] = array_of([*(blocks or ()), note])
        return result.changed(members)

    def fail(self, served: Served, error: str) -> None:
        """Record the error that the client is given in place of a result. Raises Stopped if it cannot be."""
        self._record(served, error, failed=True)

    def _record(self, served: Served, text: str, *, failed: bool) -> Receipt:
        digest = sha256(bytes([failed]) + bytes_of(text)).digest()
        if served.receipt and served.digest == digest:
            return served.receipt
        try:
            served.receipt, served.digest = self._commit(served, text, failed), digest
            return served.receipt
        except Exception as error:
            stopped = self._failure(
                "The tool ran, but its result could not be recorded and is withheld.", error
            )
        # A result can be too large for a ledger that still has room to say so.
        try:
            self._commit(served, str(stopped), failed=True)
        except Exception:
            self._session.warn("Nor could that failure be recorded. The call stays unfinished.")
        raise stopped

    def _commit(self, served: Served, text: str, failed: bool) -> Receipt:
        if served.call is None:
            return self._session.run.record("tasks/result", {"taskId": served.task}, text, failed=failed)
        return self._session.run.finish(served.call, text, failed=failed, read_only=served.read_only)

    def _failure(self, what: str, error: Exception) -> Stopped:
        message = f"{what} {cause_of(error, self._session.warn)}"
        self._session.warn(message)
        return Stopped(message)
