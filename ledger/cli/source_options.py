"""The options of every command that fetches a source."""

from typing import Annotated

import typer

from ledger.files import MAX_CONTENT
from ledger.sources.limits import MAX_BLOCKS, CaptureLimits

Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="How long one fetch may take.")]
MaxBytes = Annotated[int, typer.Option(metavar="N", help="Capture only this much, after decompression.")]
MaxBlocks = Annotated[int, typer.Option(metavar="N", help="Capture only this many blocks.")]
AllowPrivate = Annotated[
    bool, typer.Option("--allow-private", help="Also fetch from loopback, private and link-local addresses.")
]


def limits_of(
    timeout: float, allow_private: bool, max_bytes: int = MAX_CONTENT, max_blocks: int = MAX_BLOCKS
) -> CaptureLimits:
    # Without the flag, the environment decides.
    allowed = allow_private or None
    return CaptureLimits(timeout=timeout, max_bytes=max_bytes, max_blocks=max_blocks, allow_private=allowed)
