"""A check of claims, for display. The verdicts are as recorded; the rest is made when asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock

from ledger.errors import DamageError
from ledger.explain.entailment.decimals import Bounds, plain
from ledger.explain.entailment.notation import claim_text
from ledger.explain.entailment.remedies import Remedy, remedy_for
from ledger.explain.entailment.suggestions import sides
from ledger.explain.entailment.worlds import ResultWorld, list_world
from ledger.jsonwrite import public_fields
from projections.entailment.v1 import Judge, World, parse_claim, submitted_claims
from projections.events.claims import Cause, ClaimsJudged, ClaimsSubmitted, ClaimVerdict, Ruling
from projections.events.conversation import ResultServed
from projections.exactjson import Json

Results = Callable[[str], ResultServed | None]

_COMPARED = (ClaimVerdict.ENTAILED, ClaimVerdict.REFUTED, ClaimVerdict.NOT_ENTAILED)


class _Explainer:
    """Reads the result when something first needs it. One is shared by the claims of a check."""

    def __init__(self, receipt: str, results: Results, claims: int) -> None:
        self._receipt, self._results = receipt, results
        self._effort = max(20, min(2000, 100_000 // claims))
        # A judge's budget of steps cannot be shared between threads.
        self._lock = Lock()

    @cached_property
    def judge(self) -> Judge:
        served = self._results(self._receipt)
        return Judge(World(None) if served is None else World.of(served), self._results, self._receipt)

    def sides(self, written: Json) -> tuple[Bounds, Bounds] | None:
        with self._lock:
            return sides(self.judge, parse_claim(written))

    def remedy(self, written: Json, ruling: Ruling, spans: tuple[Bounds, Bounds] | None) -> Remedy:
        with self._lock:
            return remedy_for(self.judge, written, ruling, spans, self._effort)


@dataclass(frozen=True)
class CheckedClaim:
    verdict: ClaimVerdict
    cause: Cause | None
    # A rounded figure was compared with its own served value. The figure itself is supported.
    wrong_shape: bool
    _written: Json = field(repr=False)
    _ruling: Ruling = field(repr=False)
    _explainer: _Explainer = field(repr=False, compare=False)

    @property
    def claim(self) -> object:
        """As it was submitted."""
        return plain(self._written)

    @property
    def formula(self) -> str:
        """The claim on one line."""
        return claim_text(self._written)

    @property
    def left(self) -> Bounds | None:
        """An interval that holds every value of the left side, if two quantities were compared."""
        return self._sides[0] if self._sides else None

    @property
    def right(self) -> Bounds | None:
        return self._sides[1] if self._sides else None

    @cached_property
    def remedy(self) -> Remedy | None:
        """None if the claim is entailed."""
        if self.verdict is ClaimVerdict.ENTAILED:
            return None
        return self._explainer.remedy(self._written, self._ruling, self._sides)

    @cached_property
    def _sides(self) -> tuple[Bounds, Bounds] | None:
        return self._explainer.sides(self._written) if self.verdict in _COMPARED and not self.cause else None

    def __json__(self) -> dict[str, object]:
        lazy = {name: getattr(self, name) for name in ("formula", "left", "right", "remedy", "claim")}
        return public_fields(self) | lazy


@dataclass(frozen=True)
class Checked:
    receipt: str
    # The index of the `claims.submitted` event.
    index: int
    # Whether every claim is entailed.
    entailed: bool
    claims: tuple[CheckedClaim, ...]
    _explainer: _Explainer = field(repr=False, compare=False)

    @cached_property
    def world(self) -> ResultWorld:
        """All that the result declares."""
        return list_world(self._explainer.judge.world)

    def __json__(self) -> dict[str, object]:
        return public_fields(self) | {"world": self.world}

    def __bool__(self) -> bool:
        return self.entailed


def describe_check(submitted: ClaimsSubmitted, judged: ClaimsJudged, results: Results) -> Checked:
    """Rebuild a check from its recorded bodies. `results` gives the run's earlier results by receipt.

    Raises DamageError if the verdict cannot be the one on these claims.
    """
    try:
        pairs = list(zip(submitted_claims(submitted.claims), judged.claims, strict=True))
        for written, ruling in pairs:
            if ruling.verdict is not ClaimVerdict.UNREADABLE:
                parse_claim(written)
    except ValueError:
        raise DamageError(f"The verdict on event {judged.of} does not fit its claims. Run replay.") from None
    explainer = _Explainer(submitted.receipt, results, len(pairs))
    claims = tuple(
        CheckedClaim(ruling.verdict, ruling.cause, ruling.wrong_shape, written, ruling, explainer)
        for written, ruling in pairs
    )
    return Checked(submitted.receipt, judged.of, not judged.adverse, claims, explainer)
