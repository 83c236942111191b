"""JSON-RPC messages as text: telling what a line holds, and writing replies."""

import json
import re
from decimal import Decimal, InvalidOperation

from ledger.jsonread import Malformed, RawObject, elements
from ledger.mcp.wire import MAX_LINE, Line

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603

Id = str | Decimal

_ENVELOPE = ("id", "method", "params", "result", "error")
_ID = r'"id"\s*:\s*(-?[0-9]{1,100}|"[^"\\\x00-\x1f]{0,200}")'
_VERSION = r'(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?'
# SDKs write the id either before the rest of a message or after it.
_LEADING_ID = re.compile(rf'\{{\s*{_VERSION}{_ID}\s*,\s*{_VERSION}"(?:result|error|method)"')
_TRAILING_ID = re.compile(rf'{_ID}\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}}$')
_FIRST_MEMBER = re.compile(r'"(result|error|method|params)"\s*:')


def messages_of(line: Line) -> list[RawObject]:
    """One message, or those of a batch. Raises Malformed."""
    if line.overlong:
        raise Malformed(f"it is over the limit of {MAX_LINE >> 20} MiB")
    batch = [RawObject(text) for text in (elements(line.text) if line.text[0] == "[" else [line.text])]
    for message in batch:
        require_one_reading(message, _ENVELOPE)
        responds = "result" in message.keys or "error" in message.keys
        if responds == (message.string("method") is not None):
            raise Malformed("it is not a request, a notification or a response")
    return batch


def require_one_reading(members: RawObject, names: tuple[str, ...]) -> None:
    """Readers differ on a repeated key, and some ignore case. Theirs must be the message that we recorded."""
    for name in names:
        if [key for key in members.keys if key.casefold() == name.casefold()] not in ([], [name]):
            raise Malformed(f'"{name}" is repeated, or is in another case')


def id_of(raw: str | None) -> Id | None:
    """None unless it is a string or a number."""
    if raw is None or raw[0] not in '"-0123456789':
        return None
    try:
        return str(json.loads(raw)) if raw[0] == '"' else Decimal(raw)
    except InvalidOperation:
        return None


def other_spelling(key: Id) -> Id:
    """The official SDKs take a response to "7" as one to 7."""
    if isinstance(key, Decimal):
        return str(key)
    return Decimal(key) if re.fullmatch(r"-?[0-9]{1,100}", key) else key


def salvaged_id(line: Line, *, of_request: bool) -> str | None:
    """The id in a line that cannot be read, if its ends show one, so that nobody is left waiting on it."""
    start = line.text[:1000]
    first = _FIRST_MEMBER.search(start)
    if first is None or (first[1] in ("method", "params")) != of_request:
        return None
    found = _LEADING_ID.search(start, 0, first.end()) or _TRAILING_ID.search(line.text[-1000:])
    return found[1] if found else None


def response(raw_id: str, result: str) -> str:
    return f'{{"jsonrpc":"2.0","id":{raw_id},"result":{result}}}'


def error_object(code: int, message: str) -> str:
    return json.dumps({"code": code, "message": message})


def error_response(raw_id: str | None, code: int, message: str) -> str:
    return f'{{"jsonrpc":"2.0","id":{raw_id or "null"},"error":{error_object(code, message)}}}'


def unreadable_request(line: Line, problem: Malformed) -> str:
    code = INVALID_REQUEST if (raw_id := salvaged_id(line, of_request=True)) else PARSE_ERROR
    return error_response(raw_id, code, f"claimledger cannot read the message: {problem}.")


def text_block(text: str) -> str:
    return json.dumps({"type": "text", "text": text})


def tool_result(text: str, *, failed: bool, typed: bool) -> str:
    """Unless it `failed`, the text is a JSON object. From revision 2026-07-28 on, results are `typed`."""
    rest = '"isError":true' if failed else f'"structuredContent":{text},"isError":false'
    kind = ',"resultType":"complete"' if typed else ""
    return f'{{"content":[{text_block(text)}],{rest}{kind}}}'


def is_typed(params: RawObject) -> bool:
    """Whether a request is of a revision that has no handshake, and names itself in each request."""
    return "io.modelcontextprotocol/protocolVersion" in params.object("_meta")
