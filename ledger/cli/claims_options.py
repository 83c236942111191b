"""The options that the `claims` commands share."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from ledger.errors import InputError

if TYPE_CHECKING:
    from ledger.sources.model_endpoint import ModelEndpoint

DEFAULT_RUN = "claims"

ClaimsRun = Annotated[str, typer.Option("--run", metavar="NAME", help="The set of claims.")]
ClaimArgument = Annotated[str, typer.Argument(metavar="ID", help="A claim's id, or the start of it.")]
ClaimArguments = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="Claims' ids, or the starts of them.")
]
StatusOption = Annotated[
    list[str] | None,
    typer.Option(
        "--status",
        metavar="STATUS",
        help="deviated, source_unavailable, unverified, resolved or verified. It can be repeated.",
    ),
]
CopyOption = Annotated[
    str | None,
    typer.Option("--copy", metavar="FILE", help="Read this copy of the source, and fetch nothing."),
]
ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="NAME", help="Ask this model. Its key is $CLAIMLEDGER_MODEL_KEY."),
]
ModelUrlOption = Annotated[
    str | None,
    typer.Option(
        "--model-url", metavar="URL", help="Its OpenAI-compatible API. Default: $CLAIMLEDGER_MODEL_URL."
    ),
]
ModelTimeoutOption = Annotated[
    float, typer.Option("--model-timeout", metavar="SECONDS", help="How long to wait for each reply.")
]


def statuses(given: list[str] | None) -> list[str] | None:
    return [status for each in given for status in each.split(",")] if given else None


def endpoint(name: str | None, url: str | None, timeout: float) -> "ModelEndpoint":
    from ledger.sources.model_endpoint import ModelEndpoint

    if name is None:
        raise InputError("No model is named. Give --model NAME.")
    url = url or os.environ.get("CLAIMLEDGER_MODEL_URL")
    if not url:
        raise InputError("The model has no address. Give --model-url, or set CLAIMLEDGER_MODEL_URL.")
    return ModelEndpoint(url, name, timeout=timeout)
