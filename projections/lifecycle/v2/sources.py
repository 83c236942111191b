"""A capture sentence by sentence, read as evidence/2 reads it."""

import re

from projections.evidence.v1.captures import RecordedCapture
from projections.evidence.v2.prose import split, visible
from projections.lifecycle.v1.differences import Sentence
from projections.lifecycle.v1.sources import Source

# A negation that holds only for now.
FOR_NOW = re.compile(
    r"(?<![A-Za-z])[Nn]o[ \n]longer(?![a-z])|(?:(?<=[Nn]ot)|(?<=n['’]t))([ \n](?:yet|presently))(?![a-z])"
)


def read_source(capture: RecordedCapture) -> Source:
    return Source(capture, split, _parse)


def _parse(text: str) -> Sentence:
    return Sentence(FOR_NOW.sub(lambda found: "" if found[1] else "not", visible(text)))
