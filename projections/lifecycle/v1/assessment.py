"""The status that a claim's assessors lead to. Code checks what a model or a person offers, and decides."""

import re
from dataclasses import dataclass, field

from projections.events.lifecycle import (
    Accepted,
    Assessor,
    ClaimStatus,
    Excerpt,
    Exchange,
    Fault,
    Offered,
    Rejected,
    StatementAssessed,
    StatusGiven,
)
from projections.evidence.v1.attestation import attest
from projections.lifecycle.v1 import builtin
from projections.lifecycle.v1.excerpts import squeezed
from projections.lifecycle.v1.moves import Claim
from projections.lifecycle.v1.replies import Opinion, opinion_in
from projections.lifecycle.v1.sources import Source
from projections.unicode14 import LETTER, fold

# In characters, blanks aside. A word or two can be found in any source.
SHORTEST_EXCERPT = 8

_HEDGE = re.compile(
    f"(?<![{LETTER}])(?:appears?|appeared|apparently|seems?|seemed|seemingly|might|could|suggests?|possibly"
    "|probably|perhaps|likely|arguably|scheint|scheinen|könnte|möglicherweise|semble|semblent|pourrait|parece"
    f"|parecen|podría|sembra|potrebbe|lijkt|возможно|похоже|по-видимому|может)(?![{LETTER}])|似乎|可能|ようで|かもしれ"
)
# With a capital it is the month, unless it opens a sentence and a verb follows.
_MAY = re.compile(f"(?<![{LETTER}])may(?![{LETTER}])|(?:^|[.:;] )May (?:be|have|not) ")


@dataclass
class Assessment:
    deviations: list[Accepted] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    support: Excerpt | None = None
    supported_by: Assessor | None = None

    @property
    def status(self) -> ClaimStatus:
        if self.deviations:
            return ClaimStatus.DEVIATED
        return ClaimStatus.VERIFIED if self.support and not self.rejected else ClaimStatus.UNVERIFIED

    def verdict(self, undecided: StatusGiven) -> StatusGiven:
        verified = self.status is ClaimStatus.VERIFIED
        found = {
            "status": self.status,
            "deviations": tuple(self.deviations),
            "support": self.support if verified else None,
            "supported_by": self.supported_by if verified else None,
            "rejected": tuple(self.rejected),
        }
        return undecided.model_copy(update=found)

    def hear_model(self, exchange: Exchange, source: Source) -> None:
        if opinion := exchange.reply and opinion_in(exchange.reply):
            self.hear(Assessor.MODEL, opinion, source, must_hedge=True)
        else:
            fault = Fault.UNREACHABLE if exchange.reply is None else Fault.MALFORMED_REPLY
            self.rejected.append(Rejected(assessor=Assessor.MODEL, fault=fault))

    def hear(self, assessor: Assessor, opinion: Opinion, source: Source, *, must_hedge: bool) -> None:
        for finding in opinion.findings:
            self._weigh(assessor, finding, source, must_hedge)
        if opinion.support is not None:
            found = located(opinion.support, source)
            if isinstance(found, Fault):
                self.rejected.append(Rejected(assessor=assessor, fault=found, support=opinion.support))
            elif self.support is None:
                self.support, self.supported_by = found, assessor

    def _weigh(self, assessor: Assessor, finding: Offered, source: Source, must_hedge: bool) -> None:
        found = located(finding.excerpt, source)
        if not isinstance(found, Fault) and must_hedge and not is_hedged(finding.explanation):
            found = Fault.NOT_HEDGED
        if isinstance(found, Fault):
            self.rejected.append(Rejected(assessor=assessor, fault=found, finding=finding))
            return
        accepted = Accepted(
            assessor=assessor,
            type=finding.type,
            severity=finding.severity,
            excerpt=found,
            explanation=finding.explanation,
        )
        if accepted not in self.deviations:
            self.deviations.append(accepted)


def judge(undecided: StatusGiven, claim: Claim, source: Source, asked: StatementAssessed) -> StatusGiven:
    return assess(claim.statement, source, asked).verdict(undecided)


def assess(statement: str, source: Source, asked: StatementAssessed) -> Assessment:
    support, deviations = builtin.assess(statement, source, attest)
    assessment = Assessment(deviations, [], support, Assessor.BUILT_IN if support else None)
    if asked.person:
        opinion = Opinion(asked.person.support, asked.person.findings)
        assessment.hear(Assessor.PERSON, opinion, source, must_hedge=True)
    if asked.exchange:
        assessment.hear_model(asked.exchange, source)
    return assessment


def is_hedged(explanation: str) -> bool:
    return bool(_MAY.search(explanation) or _HEDGE.search(fold(explanation)))


def located(words: str, source: Source) -> Excerpt | Fault:
    if not squeezed(words):
        return Fault.NO_EXCERPT
    found = source.excerpts.locate(words)
    if found is None:
        return Fault.EXCERPT_NOT_FOUND
    short = len(squeezed(words)) < SHORTEST_EXCERPT
    if short and squeezed(words) != squeezed(source.capture.blocks[found.block].text):
        return Fault.EXCERPT_TOO_SHORT
    return found
