"""A model of natural language inference that runs on this machine. It needs the `nli` extra."""

import os
from collections.abc import Sequence
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

from ledger.errors import InputError, MissingExtraError
from ledger.files import StrPath

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-base"
# Weights are read only from safetensors files, and no code of the model's is run.
_FILES = ("*.json", "*.safetensors", "*.model", "*.txt")
_MAX_TOKENS = 512


class Relation(NamedTuple):
    """Probabilities, in millionths."""

    entailment: int
    neutral: int
    contradiction: int


class LocalModel:
    """Loads a model from a folder, or by its name on the Hugging Face hub, which downloads it once.

    `revision` is a branch, tag or commit there. The attribute of that name is the commit that was loaded, or
    a digest of the folder.
    """

    def __init__(self, name: StrPath = DEFAULT_MODEL, *, revision: str | None = None) -> None:
        try:
            import torch  # noqa: F401
            import transformers
            from huggingface_hub import snapshot_download
        except ModuleNotFoundError:
            raise MissingExtraError("nli") from None
        given = os.path.expanduser(name)
        if revision is not None and os.path.isdir(given):
            raise InputError(f"{given} is a folder, which has no revisions. Leave the revision out.")
        try:
            if os.path.isdir(given):
                folder = Path(given).resolve()
                self.name, self.revision = folder.name, _digest(folder)
            else:
                folder = Path(snapshot_download(given, revision=revision, allow_patterns=list(_FILES)))
                self.name, self.revision = given, folder.name
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self._model = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder, use_safetensors=True, trust_remote_code=False
            )
        except Exception as error:  # The hub's client and the readers of each file share no base class.
            cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
            raise InputError(
                f"The model {given!r} could not be loaded: {cause}."
                " Give its name on the hub, or a folder with its safetensors weights."
            ) from None
        labels = {str(label).lower(): column for column, label in self._model.config.id2label.items()}
        if labels.keys() != set(Relation._fields):
            raise InputError(
                f"The model {given!r} answers {', '.join(list(labels)[:5])}."
                " Give one that answers entailment, neutral or contradiction."
            )
        self._columns = [labels[label] for label in Relation._fields]

    def relate(self, passages: Sequence[str], claim: str) -> list[Relation]:
        """How each passage bears on the claim. Of a pair over 512 tokens, the longer is cut."""
        import torch

        texts = [text.encode("utf-8", "replace").decode() for text in (claim, *passages)]
        found = []
        # One at a time, so that a score does not depend on a batch's padding.
        for passage in texts[1:]:
            pair = self._tokenizer(
                passage, texts[0], truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
            )
            with torch.inference_mode():
                shares = self._model(**pair).logits[0].float().softmax(-1).tolist()
            found.append(Relation(*(round(shares[column] * 1_000_000) for column in self._columns)))
        return found


def _digest(folder: Path) -> str:
    """The SHA-256 of what `sha256sum` prints for the model's files, in the order of their names."""
    lines = []
    for path in sorted({path for pattern in _FILES for path in folder.glob(pattern)}):
        with path.open("rb") as file:
            lines.append(f"{file_digest(file, 'sha256').hexdigest()}  {path.name}\n")
    return f"sha256:{sha256(os.fsencode(''.join(lines))).hexdigest()}"
