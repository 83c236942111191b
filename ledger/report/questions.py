"""The audit's questions and answers, in words for someone who has never used the command line."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ledger.audit.log_replay import NOT_PASSES
from ledger.audit.results import AuditAnswer, Verification


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    answer: str
    meaning: str
    # The audit's own words.
    detail: str


# Each question, then what yes, no and unchecked mean.
_WORDS = {
    "intact": (
        "Is the record intact?",
        "Nothing in it was altered after it was signed.",
        "The record was altered or damaged after it was signed.",
        "",
    ),
    "signer": (
        "Is the signer the one you trust?",
        "It was signed with the key that the report's author expected.",
        "It was not signed with the expected key.",
        "The report's author named no key to hold it to. You can check your own.",
    ),
    "extends": (
        "Does it extend a checkpoint?",
        "All that an earlier signed summary covers is still there, unchanged.",
        "It does not agree with the earlier checkpoint.",
        "It was not compared with an earlier signed summary that someone else had kept.",
    ),
    "witnessed": (
        "Do witnesses vouch for it?",
        "The witnesses that the report's author named had seen this log, or the start of it.",
        "The witnesses that were named do not vouch for this log.",
        "",
    ),
    "timestamped": (
        "Is it timestamped?",
        "An authority that the report's author named had signed that this log, or the start of it, existed.",
        "The authorities that were named have not timestamped it.",
        "",
    ),
    "reproduces": (
        "Do the verdicts reproduce?",
        "Working them out again from the recorded inputs gave the same verdicts.",
        "Working them out again did not give what was recorded.",
        "The verdicts were not worked out again.",
    ),
}

# The audit speaks to whoever ran it, and names the options that they could give.
_REWORDED = {
    r"No --\w+ was given\. ?| Give --key\.| \(--[\w-]+\)| `replay` checks that\.": "",
    # Printed here, the key would be the first that comes to hand, and checking against it shows nothing.
    r"It is signed by \S+\.$": "",
    # The page shows the verdicts, and counts the imports from its own signed bytes.
    rf"^{re.escape(NOT_PASSES)}|^That the imported runs .*": "",
    r"Times are the writer's own word": "Times and people's names are the operator's word",
    r"that you gave": "that the author gave",
    r"\byour (?=checkpoint|authorities|\d+ witnesses)": "the author's ",
    r"\bYour (?=checkpoint)": "The author's ",
}

_IN_THE_VERIFIER = {
    r"No --since was given": "You gave none",
    r"were not checked \(--tsa-root\)": "are checked only by `claimledger verify --tsa-root`",
    r" \(--\w+\)| `replay` checks that\.": "",
    r"^--\w+: (that is .*? key)\..*": r"One key is in the wrong place: \1.",
    r"^--since is": "What you pasted is",
    r"Give the folder of a ledger.*": "Give a bundle, a proof, a citation, an extract or a report.",
}


def for_reader(text: str) -> str:
    for pattern, replacement in _REWORDED.items():
        text = re.sub(pattern, replacement, text)
    return text


def for_auditor(text: str) -> str:
    """For one who has run the audit in the verifier page, which has fields where a command has options."""
    for pattern, replacement in _IN_THE_VERIFIER.items():
        text = re.sub(pattern, replacement, text)
    return text


def questions(verification: Verification, worded: Callable[[str], str] = for_reader) -> list[Question]:
    asked = []
    for name, (text, *meanings) in _WORDS.items():
        given: AuditAnswer | None = getattr(verification, name)
        if given is not None:
            meaning = meanings[("yes", "no", "unchecked").index(given.answer)]
            stopped = given.answer == "unchecked" and not verification.keys
            asked.append(Question(name, text, given.answer, "" if stopped else meaning, worded(given.detail)))
    return asked
