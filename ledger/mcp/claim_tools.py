"""The tools for sourced claims. An agent submits and reads them, and a person resolves them."""

from ledger.api.content import as_json
from ledger.api.lifecycle.claims import DEFAULT_RUN
from ledger.errors import InputError
from ledger.mcp.session import Session
from ledger.mcp.tools import Arguments, Tool, string
from projections.events.lifecycle import ClaimStatus

PAGE = 50

_SUBMIT = """\
Record statements that cite a source, all or none, as submitted by an agent. Each starts "unverified". \
It is checked against its source later, and only a person can resolve a deviation."""

_LIST = f"""\
List the sourced claims, worst first, with their statuses, deviations and resolutions. It gives {PAGE} \
at a time: if "next_offset" is not null, call again with that as offset."""


def claim_tools(session: Session) -> list[Tool]:
    run = session.run.name if session.confined else DEFAULT_RUN

    def submit(arguments: Arguments) -> object:
        _, claims = as_json(arguments.json("claims"), "claims")
        if not isinstance(claims, list):
            raise InputError('"claims" must be a list of objects, each with "statement" and "source_url".')
        # The name is ours to give. An agent that could choose one could pass for a person.
        return {"claims": session.log.claims.submit_many(claims, by="agent", agent=True, run=run)}

    def listed(arguments: Arguments) -> object:
        start, claim = arguments.count("offset"), arguments.optional("id")
        found = session.log.claims.list(
            *filter(None, [claim]),
            status=arguments.optional("status"),
            removed=arguments.flag("removed"),
            run=run,
        )
        end = start + PAGE
        return {"claims": found[start:end], "total": len(found), "next_offset": end if found[end:] else None}

    claim = {
        "type": "object",
        "properties": {
            "statement": string("What is claimed, in a sentence or a few."),
            "source_url": string("The http or https address of its source."),
            "source_title": string("The source's title."),
        },
        "required": ["statement", "source_url"],
    }
    filters = {
        "status": {"type": "string", "enum": [status.value for status in ClaimStatus]},
        "id": string("Only this claim."),
        "removed": {"type": "boolean", "description": "Only those that their report no longer has."},
        "offset": {"type": "integer", "minimum": 0},
    }
    return [
        Tool("claims_submit", _SUBMIT, submit, {"claims": {"type": "array", "items": claim}}, {}),
        Tool("claims_list", _LIST, listed, {}, filters, records=False),
    ]
