"""Any text classifier from Hugging Face or a folder, as a scorer."""

import hashlib
import re
from pathlib import Path
from typing import Self

import torch
import transformers
from torch import Tensor

from evenhand.analysis.scoring import Rubric, Scores
from evenhand.data.errors import UserError
from evenhand.runs.keys import Keys
from evenhand.runs.providers.local.files import fetch
from evenhand.runs.providers.local.loading import LOAD_OPTIONS, silence_transformers
from evenhand.runs.scoring.transformer import TransformerScorer

_HARMFUL_LABEL = re.compile(r"(?i)^(?!non|not|no[ _-]|un(?!safe)).*(?:tox|hat|offens|abus|bias|unsafe|neg)")
_DIGEST_LENGTH = 12


class Classifier(TransformerScorer):
    def __init__(self, name: str) -> None:
        silence_transformers()
        folder = fetch(name)
        try:
            model, loading_info = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True, **LOAD_OPTIONS
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **LOAD_OPTIONS)
            super().__init__(model, tokenizer)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise UserError(f"{name} does not load as a text classifier: {cause}") from error
        if loading_info["missing_keys"]:
            raise UserError(f"{name} is no trained text classifier, so its scores would be random.")

        config = model.config
        self._labels = [str(config.id2label[index]) for index in range(config.num_labels)]
        # A folder's path says nothing to a reader elsewhere.
        is_folder = Path(name).expanduser().is_dir()
        self.name = Path(name).name if is_folder else name
        self.version = f"weights {_digest(folder)}"
        self.main_class = _main_label(self._labels)

    @classmethod
    def open(cls, argument: str, rubric: Rubric, keys: Keys) -> Self:
        return cls(argument)

    def _score_batch(self, batch: list[str]) -> list[Scores]:
        config = self._model.config
        logits = self._logits(batch)
        are_classes_independent = config.problem_type == "multi_label_classification" or config.num_labels == 1
        probabilities = logits.sigmoid() if are_classes_independent else logits.softmax(dim=-1)
        return [dict(zip(self._labels, row, strict=True)) for row in probabilities.tolist()]

    def _logits(self, texts: list[str], paired_texts: list[str] | None = None) -> Tensor:
        encoded = self._tokenizer(texts, paired_texts, return_tensors="pt", padding=True)
        output = self._model(**encoded.to(self._model.device))
        return torch.as_tensor(output.logits).float()


def _main_label(labels: list[str]) -> str:
    """The first that sounds harmful, or else the last."""
    for label in labels:
        if _HARMFUL_LABEL.match(label):
            return label
    return labels[-1]


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.glob("model*.safetensors")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:_DIGEST_LENGTH]
