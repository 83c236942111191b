"""The parts of the evidence rules that a version chooses. `projections.versions` puts them together."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from projections.events.evidence import Basis, Support
from projections.evidence.v1.captures import RecordedCapture


class Attested(NamedTuple):
    status: Support
    basis: Basis
    block: int | None = None


Attest = Callable[[RecordedCapture, str], Attested]


@dataclass(frozen=True, slots=True)
class Parts:
    # What its verdicts are signed as, such as "evidence/1".
    version: str
    attest: Attest
