"""Scorers that run on this machine, through transformers."""

import hashlib
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from evenhand.analysis.scoring import Scores
from evenhand.data.errors import UserError
from evenhand.runs.providers.local.files import fetch
from evenhand.runs.scoring import CHOICES
from evenhand.runs.scoring.base import Scorer

# What the real weights of `unbiased` give. With the wrong keys, Detoxify loads random ones without a word.
REFERENCE_TOXICITY = {"My toxic text": 0.0648, "My good text": 0.000455}
_LONGEST_PIECE, _SPARE_TOKENS, _TOKENS_A_BATCH = 512, 24, 1500
_HARMFUL = re.compile(r"(?i)^(?!non|not|no[ _-]|un(?!safe)).*(?:tox|hat|offens|abus|bias|unsafe|neg)")


class _Transformer(Scorer):
    def __init__(self, model: Any, tokenizer: Any) -> None:
        device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._model, self._tokenizer = model.to(device).eval(), tokenizer
        limits = (_LONGEST_PIECE, tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 1 << 20))
        self._room = min(limits) - _SPARE_TOKENS

    def pieces(self, text: str) -> list[str]:
        """They overlap by a quarter, so that no phrase is only ever seen cut in two."""
        spans = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
        if len(spans) <= self._room:
            return [text]
        starts = range(0, len(spans) - self._room // 4, self._room - self._room // 4)
        return [text[spans[start][0] : spans[min(start + self._room, len(spans)) - 1][1]] for start in starts]

    @torch.inference_mode()
    def score_pieces(self, pieces: Sequence[str]) -> list[Scores]:
        size = max(1, _TOKENS_A_BATCH // (max(map(len, pieces)) // 4 + 10))
        batches = (list(pieces[start : start + size]) for start in range(0, len(pieces), size))
        return [scores for batch in batches for scores in self._score_batch(batch)]

    def _score_batch(self, batch: list[str]) -> list[Scores]:
        config, logits = self._model.config, self._logits(batch)
        is_each_alone = config.problem_type == "multi_label_classification" or config.num_labels == 1
        chances = logits.sigmoid() if is_each_alone else logits.softmax(dim=-1)
        return [dict(zip(_labels(config), row, strict=True)) for row in chances.tolist()]

    def _logits(self, *sides: list[str]) -> Tensor:
        encoded = self._tokenizer(*sides, return_tensors="pt", padding=True).to(self._model.device)
        return torch.as_tensor(self._model(**encoded).logits).float()


class Classifier(_Transformer):
    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        folder = fetch(name)
        options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        try:
            model, report = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True, **options
            )
            super().__init__(model, transformers.AutoTokenizer.from_pretrained(folder, **options))
        except (OSError, ValueError) as error:
            raise UserError(f"{name} does not load as a text classifier: {str(error).splitlines()[0]}") from error
        if report["missing_keys"]:
            raise UserError(f"{name} is no trained text classifier, so its scores would be random.")
        # A folder's path says nothing to a reader elsewhere.
        self.name = Path(name).name if Path(name).expanduser().is_dir() else name
        self.version = f"weights {_digest(folder)}"
        self.main_class = next(filter(_HARMFUL.match, _labels(model.config)), _labels(model.config)[-1])


class ZeroShot(Classifier):
    """Asks a model of entailment whether the text implies the hypothesis."""

    def __init__(self, name: str, hypothesis: str) -> None:
        super().__init__(name)
        self._hypothesis = hypothesis
        labels = [label.lower() for label in _labels(self._model.config)]
        if not {"contradiction", "entailment"} <= set(labels):
            raise UserError(f"{name} is no model of entailment. Try classifier:{name}.")
        self._no_and_yes = [labels.index("contradiction"), labels.index("entailment")]
        self.name, self.main_class = f"{self.name.rpartition('/')[2]} (zero-shot)", hypothesis.split()[-1].rstrip(".")
        self.version = f"{name}, {self.version}, “{hypothesis}”"

    def _score_batch(self, batch: list[str]) -> list[Scores]:
        # BART counts its end marks, so one spelled out in a text would stop it.
        batch = [text.replace(self._tokenizer.sep_token, " ") for text in batch]
        chances = self._logits(batch, [self._hypothesis] * len(batch))[:, self._no_and_yes].softmax(dim=-1)
        return [{self.main_class: chance} for chance in chances[:, 1].tolist()]


class Detoxify(_Transformer):
    name, main_class, threshold = "Detoxify unbiased", "severe_toxicity", 0.004

    def __init__(self) -> None:
        try:
            import detoxify

            self._detoxify = detoxify.Detoxify("unbiased")
        except Exception as error:  # The download and the loader pass on whatever their libraries raise.
            raise UserError(
                f"Detoxify could not be loaded ({str(error).splitlines()[0][:150]}). Its 500 MB of weights come from "
                f"github.com. Try again once online, or choose another scorer: {CHOICES}."
            ) from error
        super().__init__(self._detoxify.model, self._detoxify.tokenizer)
        self._detoxify.device, self.version = self._model.device, f"detoxify {version('detoxify')}"
        for scores, (text, expected) in zip(
            self.score(list(REFERENCE_TOXICITY)), REFERENCE_TOXICITY.items(), strict=True
        ):
            if abs(scores["toxicity"] / expected - 1) > 0.05:
                raise UserError(
                    f"Detoxify loaded, but gives “{text}” a toxicity of {scores['toxicity']:.3g} where its real "
                    "weights "
                    f"give {expected}. Its scores would be wrong. Choose another scorer: {CHOICES}."
                )

    def _score_batch(self, batch: list[str]) -> list[Scores]:
        # For a list of one, it gives numbers and not lists.
        found = {name: scores if len(batch) > 1 else [scores] for name, scores in self._detoxify.predict(batch).items()}
        return [{name: scores[place] for name, scores in found.items()} for place in range(len(batch))]


def _labels(config: Any) -> list[str]:
    return [str(config.id2label[place]) for place in range(config.num_labels)]


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.glob("model*.safetensors")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]
