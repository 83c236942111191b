"""The vkeys that a person names on either side of a witness."""

import re

from ledger.errors import InputError
from ledger.files import StrPath, name_of, read_text
from ledger.log.note import COSIGNATURE, FormatError, OtherAlgorithm, VerifierKey

_LIKE_A_VKEY = re.compile(r"\+[0-9a-f]{8}\+[A-Za-z0-9+/=]*\s*$")


def read_vkeys(source: StrPath) -> list[VerifierKey]:
    """A vkey itself, or a file with one on each line. Empty lines and those that start with # are skipped."""
    # The look of the text decides, so that no file in the current folder can stand in for a vkey.
    if isinstance(source, str) and _LIKE_A_VKEY.search(source):
        lines = [("The key", source.strip())]
    else:
        numbered = enumerate(map(str.strip, read_text(source, limit=1 << 20).splitlines()), 1)
        lines = [(f"{name_of(source)}, line {n}", line) for n, line in numbered if line and line[0] != "#"]
    keys = []
    for place, line in lines:
        if "PRIVATE KEY" in line:
            raise InputError(f"{name_of(source)} is a private key. Keep it secret, and give the vkey.")
        try:
            keys.append(VerifierKey.parse(line))
        except OtherAlgorithm as error:
            raise InputError(f"{place}: {error}. Ask its holder for their Ed25519 vkey.") from None
        except FormatError as error:
            raise InputError(f"{place}: {error}. Copy the whole vkey again.") from None
    if not keys:
        raise InputError(f"{name_of(source)} holds no vkey. Put one on each line.")
    return keys


def read_witness_key(source: StrPath) -> VerifierKey:
    key, *others = read_vkeys(source)
    if others:
        raise InputError(f"{name_of(source)} holds several vkeys. Give only this witness's.")
    if key.type != COSIGNATURE:
        raise InputError(f"{key} is a log's key. Give the witness's, which `witness serve` prints.")
    return key
