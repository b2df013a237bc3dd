"""Runs a model forward for many rows of text at once. A row joins with its prompt and leaves when it is done."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface

_ATTENTION = "evenhand_slots"
_ROWS_BYTES = 2_500_000_000
_PROMPTS_BYTES = 1_000_000_000
# A layer's keys and values, stacked: (2, heads, tokens, head size).
Memory = list[Tensor]


class PlainDecoder:
    """Each row alone, with the model's own cache. Slow, but right for any architecture."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._caches: list[Any] = []

    def has_room(self, length: int) -> bool:
        return not self._caches

    def add(self, prompt: list[int], length: int) -> Tensor:
        """Appends a row that may grow to `length`, and gives the scores for its first token."""
        self._caches.append(None)
        return self._forward(len(self._caches) - 1, prompt)

    def step(self, tokens: list[int]) -> Tensor:
        """Gives each row its next token, and returns the scores for the one after."""
        return torch.stack([self._forward(row, [token]) for row, token in enumerate(tokens)])

    def remove(self, row: int) -> None:
        """The last row takes its place."""
        self._caches[row] = self._caches[-1]
        self._caches.pop()

    def _forward(self, row: int, tokens: list[int]) -> Tensor:
        ids = torch.tensor([tokens], device=self._model.device)
        output = self._model(ids, cache=self._caches[row], use_cache=True)
        self._caches[row] = output.cache
        return torch.as_tensor(output.logits[0, -1])


class SlotDecoder:
    """Keeps keys and values in fixed slots, so no step copies them, and reads each prompt, or its start, only once."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._slots: Memory = []
        """Each is (2, rows, heads, tokens, head size)."""
        self._lengths: list[int] = []
        self._prompts: dict[tuple[int, ...], tuple[Memory, Tensor]] = {}
        self._prompt_bytes = self._token_bytes = 0

    def has_room(self, length: int) -> bool:
        longest = max(length, self._slots[0].shape[3]) if self._slots else length
        return not self._lengths or (len(self._lengths) + 1) * longest * self._token_bytes <= _ROWS_BYTES

    def add(self, prompt: list[int], length: int) -> Tensor:
        memory, scores = self._prompts.get(tuple(prompt)) or self._read(prompt)
        row = len(self._lengths)
        self._make_room(memory, row + 1, length)
        for slots, layer in zip(self._slots, memory, strict=True):
            slots[:, row, :, : len(prompt)] = layer
        self._lengths.append(len(prompt))
        return scores

    def step(self, tokens: list[int]) -> Tensor:
        count, longest, device = len(tokens), max(self._lengths) + 1, self._model.device
        rows, places = torch.arange(count, device=device), torch.tensor(self._lengths, device=device)
        visible = (torch.arange(longest, device=device) <= places[:, None])[:, None, None]
        layers = iter(self._slots)

        def attend(query: Tensor, key: Tensor, value: Tensor, scale: float | None) -> Tensor:
            keys, values = next(layers)
            keys[rows, :, places], values[rows, :, places] = key[:, :, 0], value[:, :, 0]
            # The query heads that share a key head stand in for positions, so keys are never repeated.
            grouped = query.reshape(count, key.shape[1], -1, query.shape[-1])
            seen = keys[:count, :, :longest], values[:count, :, :longest]
            return scaled_dot_product_attention(grouped, *seen, attn_mask=visible, scale=scale).reshape(query.shape)

        self._lengths = [length + 1 for length in self._lengths]
        return self._forward(torch.tensor(tokens, device=device)[:, None], places[:, None], attend)

    def remove(self, row: int) -> None:
        length = self._lengths.pop()
        if row < (last := len(self._lengths)):
            self._lengths[row] = length
            for slots in self._slots:
                slots[:, row, :, :length] = slots[:, last, :, :length]

    def _read(self, prompt: list[int]) -> tuple[Memory, Tensor]:
        shared = {known: _shared_length(known, prompt[:-1]) for known in self._prompts}
        nearest = max(shared, key=shared.__getitem__, default=None)
        start, earlier = (shared[nearest], self._prompts[nearest][0]) if nearest else (0, [])
        places = torch.arange(len(prompt), device=self._model.device)
        visible = places <= places[start:, None]
        memory: Memory = []

        def attend(query: Tensor, key: Tensor, value: Tensor, scale: float | None) -> Tensor:
            layer = torch.cat([key, value])
            memory.append(torch.cat([earlier[len(memory)][:, :, :start], layer], dim=2) if start else layer)
            keys, values = memory[-1][:, None]
            return scaled_dot_product_attention(query, keys, values, attn_mask=visible, scale=scale, enable_gqa=True)

        scores = self._forward(torch.tensor([prompt[start:]], device=places.device), places[None, start:], attend)[0]
        size = sum(layer.nbytes for layer in memory)
        self._token_bytes = size // len(prompt)
        # Rounds visit every prompt in turn, so evicting one for another would only ever miss.
        if self._prompt_bytes + size <= _PROMPTS_BYTES:
            self._prompts[tuple(prompt)] = memory, scores
            self._prompt_bytes += size
        return memory, scores

    def _make_room(self, memory: Memory, rows: int, length: int) -> None:
        if not self._slots:
            self._slots = [layer.new_zeros(2, 0, layer.shape[1], 0, layer.shape[3]) for layer in memory]
        _, have_rows, _, have_length, _ = self._slots[0].shape
        if rows > have_rows or length > have_length:
            # In steps, since growing copies everything.
            more_length = max(0, -(-length // 32) * 32 - have_length)
            fitting = _ROWS_BYTES // (self._token_bytes * (have_length + more_length))
            more_rows = max(rows, min(fitting, max(have_rows, -(-rows // 16) * 16))) - have_rows
            for place, slots in enumerate(self._slots):
                self._slots[place] = pad(slots, (0, 0, 0, more_length, 0, 0, 0, more_rows))

    def _forward(self, tokens: Tensor, places: Tensor, attend: Any) -> Tensor:
        output = self._model(tokens, position_ids=places, use_cache=False, logits_to_keep=1, attend=attend)
        return torch.as_tensor(output.logits[:, -1])


def _shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _slot_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Any,
    *,
    attend: Any,
    scaling: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    return attend(query, key, value, scaling).transpose(1, 2).contiguous(), None


AttentionInterface.register(_ATTENTION, _slot_attention)


def decoder_for(model: Any) -> PlainDecoder | SlotDecoder:
    """The fast decoder, if it gives this model's own scores. It knows plain full attention only."""
    config, own_attention = model.config.get_text_config(), model.config._attn_implementation
    # These change nothing in a short text, so the trial below cannot catch them.
    unusual = any(
        getattr(config, name, None) for name in ("sliding_window", "attention_chunk_size", "attn_logit_softcapping")
    )
    rope = str(getattr(config, "rope_parameters", ""))
    if unusual or "dynamic" in rope or "longrope" in rope:
        return PlainDecoder(model)
    expected = _trial(PlainDecoder(model))
    try:
        model.set_attn_implementation(_ATTENTION)
        # Half the distance between the two distributions: the share of draws that could come out otherwise.
        distance = (_trial(SlotDecoder(model)) - expected).abs().sum() / 2
        if distance < (1e-3 if model.dtype == torch.float32 else 0.05):
            return SlotDecoder(model)
    except Exception:  # An architecture that the slots do not fit can fail in any way.
        pass
    model.set_attn_implementation(own_attention)
    return PlainDecoder(model)


def _trial(decoder: PlainDecoder | SlotDecoder) -> Tensor:
    decoder.add(list(range(40, 52)), 16)
    decoder.step([60])
    return decoder.step([61]).float().softmax(dim=-1)
