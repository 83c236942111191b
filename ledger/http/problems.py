"""Every failure as one shape, `{"error": word, "message": sentence}`, under its status."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ledger.api.standing.answers import Answer, AnswerBlockedError
from ledger.errors import (
    ConflictError,
    DamageError,
    InputError,
    LedgerError,
    LimitError,
    NotFoundError,
    StorageError,
)

LOGGER = logging.getLogger("claimledger")
_FAULTS_NAMED = 5


class ErrorCode(StrEnum):
    BAD_REQUEST = "bad_request"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    CONFLICT = "conflict"
    TOO_LARGE = "too_large"
    WITHHELD = "withheld"
    INTERNAL = "internal"
    UNAVAILABLE = "unavailable"


# Each word's status, and what it means.
STATUSES = {
    ErrorCode.BAD_REQUEST: (400, "Bad input. Nothing was written."),
    ErrorCode.UNAUTHORIZED: (401, "The token is missing, unknown or revoked."),
    ErrorCode.FORBIDDEN: (403, "The token's role, or the server's settings, do not allow this."),
    ErrorCode.NOT_FOUND: (404, "No such run, event, receipt, call, capture, claim or tile."),
    ErrorCode.METHOD_NOT_ALLOWED: (405, "The path takes other methods."),
    ErrorCode.CONFLICT: (
        409,
        "The record forbids this, or the idempotency key was used for another request.",
    ),
    ErrorCode.TOO_LARGE: (413, "Over a limit. Nothing was written."),
    ErrorCode.WITHHELD: (422, "The rules withhold or refuse the answer. It was recorded."),
    ErrorCode.INTERNAL: (500, "A fault in claimledger."),
    ErrorCode.UNAVAILABLE: (
        503,
        "The ledger cannot be used now. A write may have happened: retry it by its key.",
    ),
}


@dataclass(frozen=True)
class Problem:
    error: ErrorCode
    message: str


@dataclass(frozen=True)
class Withheld(Problem):
    answer: Answer


class Refusal(Exception):
    def __init__(self, error: ErrorCode, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(error, message)
        self.status = STATUSES[error][0]
        self.headers = dict(headers or {})


_CALLERS_FAULTS = (
    (NotFoundError, ErrorCode.NOT_FOUND),
    (ConflictError, ErrorCode.CONFLICT),
    (LimitError, ErrorCode.TOO_LARGE),
    (InputError, ErrorCode.BAD_REQUEST),
)


def refusal_for(error: Exception) -> Refusal:
    """What is wrong with the server may name its files or its database, so that goes only to its own log."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, AnswerBlockedError):
        refusal = Refusal(ErrorCode.WITHHELD, str(error))
        refusal.problem = Withheld(ErrorCode.WITHHELD, str(error), error.answer)
        return refusal
    for kind, code in _CALLERS_FAULTS:
        if isinstance(error, kind):
            return Refusal(code, str(error))
    if not isinstance(error, LedgerError | OSError | MemoryError):
        # Uvicorn drops the connection once it has logged the error, so the caller must not use it again.
        message = "claimledger failed. The server's log has the details."
        return Refusal(ErrorCode.INTERNAL, message, {"Connection": "close"})
    LOGGER.error("error: %s", error)
    if isinstance(error, DamageError):
        message = "The ledger is damaged. Its operator should run verify."
    elif isinstance(error, StorageError) or not isinstance(error, LedgerError):
        message = "The ledger's storage failed. The server's log has the details."
    else:
        message = str(error)
    return Refusal(ErrorCode.UNAVAILABLE, message, {"Retry-After": "2"})


def invalid(faults: Sequence[Mapping[str, Any]], within: str | None = None) -> InputError:
    """From pydantic's findings. The values themselves are not repeated, since they may be huge."""

    def sentence(fault: Mapping[str, Any]) -> str:
        where, *steps = (within, *fault["loc"]) if within else fault["loc"]
        place = f'The {where}, "{".".join(map(str, steps))[:80]}"' if steps else f"The {where}"
        words = {"missing": "it is required", "extra_forbidden": "there is no such member"}
        said = words.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
        return f"{place}: {said[0].lower()}{said[1:].rstrip('.')}."

    return InputError(" ".join(map(sentence, faults[:_FAULTS_NAMED])))
