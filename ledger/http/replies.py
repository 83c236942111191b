"""Responses, written as the command line's `--json` writes them."""

from collections.abc import Mapping
from typing import Any

from starlette.datastructures import URL
from starlette.responses import Response

from ledger.api.pages import Page
from ledger.jsonwrite import json_text

JSON = "application/json"


def json_reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json_text(value, ascii_only=True) + "\n", status, headers, JSON)


def page_reply(page: Page[Any], url: URL) -> Response:
    """A plain list. The link to the next page is relative, so it holds behind a proxy."""
    more = page.next is not None
    link = {"Link": f'<?{url.include_query_params(after=page.next).query}>; rel="next"'} if more else None
    return json_reply(page.items, headers=link)
