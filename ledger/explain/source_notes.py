"""The sentences that go with the evidence rules' codes. They are not recorded."""

from projections.events.evidence import Basis, Failure, FindVerdict, Loss

_BASES = {
    Basis.VERBATIM: "The source has these words.",
    Basis.NEAR_VERBATIM: "The source has nearly these words.",
    Basis.IS_A: "The source describes the subject in this way.",
    Basis.USES: "The source says that the subject uses this.",
    Basis.FIGURE_DIFFERS: "The source has these words with another figure.",
    Basis.NEGATION_DIFFERS: "The source has these words, but only one of the two is negated.",
    Basis.QUALIFIED: "The source has words like these, but narrows, hedges or rounds them. Read the block.",
    Basis.CUT_OFF: "The source has these words, but their sentence says more that may change them. Read it.",
    Basis.TAKEN_BACK: "The source has these words, but may take them back. Read around the block.",
    Basis.SHARED_TERMS: "A block shares terms with the claim, but could not be compared with it. Read it.",
    Basis.NO_MATCH: "No block shares enough of the claim's terms. The source may say it in other words.",
    Basis.NO_TERMS: "The claim has no words or numbers to look for.",
    Basis.INCOMPLETE: "Nothing matched, but the source was not captured in full.",
}
_LOSSES = {
    Loss.SIZE_CAP: "it was cut at the size limit",
    Loss.BLOCK_CAP: "it was cut at the limit on blocks",
    Loss.CUT_SHORT: "the server sent only part of it",
    Loss.PAGE_WITHOUT_TEXT: "a page has no text, and may be a scan",
    Loss.UNDECODABLE: "some bytes are not in its encoding",
    Loss.UNPARSED: "part of it could not be parsed",
}
_REMEDIES = {
    Failure.ADDRESS_REFUSED: "To allow it, use --allow-private, or set CLAIMLEDGER_ALLOW_PRIVATE.",
    Failure.TIMEOUT: "Try again, or raise the timeout.",
    Failure.LOGIN_WALL: "Save the page from a browser, and capture the file.",
    Failure.NO_TEXT: "If it is a scan or needs JavaScript, save its text and capture that.",
    Failure.TOO_LARGE: "Set a lower limit on bytes to capture its start.",
}


def attest_note(basis: Basis) -> str:
    return f"{_BASES[basis]} This is a cautious heuristic, and says nothing of whether the claim is true."


def find_note(verdict: FindVerdict) -> str:
    if verdict.matches:
        return "These blocks share terms with the claim. They may support it, deny it or neither."
    if verdict.proven:
        return f"The whole capture was searched. {_BASES[Basis.NO_MATCH]}"
    return _BASES[Basis.INCOMPLETE if verdict.terms else Basis.NO_TERMS]


def shortfall(failure: Failure | None, error: str | None, losses: tuple[Loss, ...]) -> str | None:
    """What keeps a capture from being complete, and what to do about it."""
    if failure:
        return f"{failure}: {error}. {_REMEDIES.get(failure, '')}".rstrip()
    return f"incomplete: {'; '.join(_LOSSES[loss] for loss in losses)}." if losses else None
