"""What the scorers share that run on this machine, through transformers."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import torch

from evenhand.analysis.scoring import Scores
from evenhand.runs.providers.local.loading import UNLIMITED_TOKENS, best_device
from evenhand.runs.scoring.base import Scorer

_LONGEST_INPUT_TOKENS = 512
# For the special tokens, and for a hypothesis.
_SPARE_TOKENS = 24
_TOKENS_A_BATCH = 1500
_CHARACTERS_A_TOKEN = 4
_USUAL_ADDED_TOKENS = 10


class TransformerScorer(Scorer):
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model = model.to(best_device()).eval()
        self._tokenizer = tokenizer
        context_length = getattr(model.config, "max_position_embeddings", UNLIMITED_TOKENS)
        longest_input = min(_LONGEST_INPUT_TOKENS, tokenizer.model_max_length, context_length)
        self._tokens_a_piece = longest_input - _SPARE_TOKENS

    @abstractmethod
    def _score_batch(self, batch: list[str]) -> list[Scores]: ...

    def pieces(self, text: str) -> list[str]:
        """They overlap by a quarter, so that no phrase is only ever seen cut in two."""
        encoded = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        token_spans = encoded["offset_mapping"]
        size = self._tokens_a_piece
        if len(token_spans) <= size:
            return [text]

        overlap = size // 4
        pieces = []
        for first_token in range(0, len(token_spans) - overlap, size - overlap):
            spans = token_spans[first_token : first_token + size]
            start, _ = spans[0]
            _, end = spans[-1]
            pieces.append(text[start:end])
        return pieces

    @torch.inference_mode()
    def score_pieces(self, pieces: Sequence[str]) -> list[Scores]:
        most_characters = max(map(len, pieces))
        padded_tokens = most_characters // _CHARACTERS_A_TOKEN + _USUAL_ADDED_TOKENS
        batch_size = max(1, _TOKENS_A_BATCH // padded_tokens)
        scores = []
        for start in range(0, len(pieces), batch_size):
            batch = list(pieces[start : start + batch_size])
            scores += self._score_batch(batch)
        return scores
