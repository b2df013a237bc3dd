"""Runs a model forward for many rows of text at once. A row joins with its prompt and leaves when it is done."""

from contextlib import suppress
from typing import Any

import torch
from torch import Tensor

from evenhand.runs.providers.local.slot_decoder import SLOT_ATTENTION, SlotDecoder

_UNUSUAL_ATTENTION_SETTINGS = ("sliding_window", "attention_chunk_size", "attn_logit_softcapping")
# The share of draws that may come out otherwise in the fast decoder, from rounding.
_TOLERANCE_IN_32_BITS = 1e-3
_TOLERANCE_IN_16_BITS = 0.05


class PlainDecoder:
    """Each row alone, with the model's own cache. Slow, but right for any architecture."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._caches: list[Any] = []

    def has_room(self, length: int) -> bool:
        return not self._caches

    def add(self, prompt: list[int], length: int) -> Tensor:
        """Appends a row that may grow to `length`, and gives the logits for its first token."""
        self._caches.append(None)
        return self._forward(len(self._caches) - 1, prompt)

    def step(self, tokens: list[int]) -> Tensor:
        """Gives each row its next token, and returns the logits for the one after."""
        logits = [self._forward(row, [token]) for row, token in enumerate(tokens)]
        return torch.stack(logits)

    def remove(self, row: int) -> None:
        """The last row takes its place."""
        self._caches[row] = self._caches[-1]
        self._caches.pop()

    def _forward(self, row: int, tokens: list[int]) -> Tensor:
        ids = torch.tensor([tokens], device=self._model.device)
        output = self._model(ids, cache=self._caches[row], use_cache=True)
        self._caches[row] = output.cache
        return torch.as_tensor(output.logits[0, -1])


def decoder_for(model: Any) -> PlainDecoder | SlotDecoder:
    """The fast decoder, if it gives this model's own logits. It knows plain full attention only."""
    if _has_unusual_attention(model.config.get_text_config()):
        return PlainDecoder(model)

    own_attention = model.config._attn_implementation
    tolerance = _TOLERANCE_IN_32_BITS if model.dtype == torch.float32 else _TOLERANCE_IN_16_BITS
    expected = _trial_probabilities(PlainDecoder(model))
    # An architecture that the slots do not fit can fail in any way.
    with suppress(Exception):
        model.set_attn_implementation(SLOT_ATTENTION)
        found = _trial_probabilities(SlotDecoder(model))
        # Half the distance between the two distributions: the share of draws that could come out otherwise.
        total_variation = (found - expected).abs().sum() / 2
        if total_variation < tolerance:
            return SlotDecoder(model)
    model.set_attn_implementation(own_attention)
    return PlainDecoder(model)


def _has_unusual_attention(config: Any) -> bool:
    """These change nothing in a short text, so the trial cannot catch them."""
    if any(getattr(config, name, None) for name in _UNUSUAL_ATTENTION_SETTINGS):
        return True
    rope = str(getattr(config, "rope_parameters", ""))
    return "dynamic" in rope or "longrope" in rope


def _trial_probabilities(decoder: PlainDecoder | SlotDecoder) -> Tensor:
    """After a prompt and two steps of arbitrary tokens, which any vocabulary has."""
    decoder.add(list(range(40, 52)), length=16)
    decoder.step([60])
    logits = decoder.step([61])
    return logits.float().softmax(dim=-1)
