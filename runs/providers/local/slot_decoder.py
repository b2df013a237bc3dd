"""The fast decoder, which replaces the model's attention with one over a cache of its own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface

SLOT_ATTENTION = "evenhand_slots"
_MOST_SLOT_BYTES = 2_500_000_000
_MOST_PROMPT_BYTES = 1_000_000_000
# The slots grow in steps, since growing copies everything.
_ROWS_A_STEP = 16
_TOKENS_A_STEP = 32
# From one layer's queries, keys, values and scale. The model calls it for each layer in turn.
_Attend = Callable[[Tensor, Tensor, Tensor, float | None], Tensor]


@dataclass(frozen=True)
class _Prefilled:
    """A prompt that the model has read."""

    layers: list[Tensor]
    """Each one's keys and values, stacked: (2, heads, tokens, head size)."""
    logits: Tensor


class SlotDecoder:
    """Keeps keys and values in fixed slots, so no step copies them, and reads each prompt, or its start, only once.

    Its methods do what those of `PlainDecoder` do.
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        self._slots: list[Tensor] = []
        """Each layer's keys and values: (2, rows, heads, tokens, head size)."""
        self._row_capacity = 0
        self._token_capacity = 0
        self._lengths: list[int] = []
        """The tokens that each row holds."""
        self._prompt_cache: dict[tuple[int, ...], _Prefilled] = {}
        self._prompt_cache_bytes = 0
        self._bytes_a_token = 0

    def has_room(self, length: int) -> bool:
        if not self._lengths:
            return True
        rows = len(self._lengths) + 1
        longest = max(length, self._token_capacity)
        return rows * longest * self._bytes_a_token <= _MOST_SLOT_BYTES

    def add(self, prompt: list[int], length: int) -> Tensor:
        prefilled = self._prompt_cache.get(tuple(prompt)) or self._prefill(prompt)
        if not self._slots:
            self._slots = [_empty_slots(layer) for layer in prefilled.layers]
        row = len(self._lengths)
        self._make_room(row + 1, length)
        for slots, layer in zip(self._slots, prefilled.layers, strict=True):
            slots[:, row, :, : len(prompt)] = layer
        self._lengths.append(len(prompt))
        return prefilled.logits

    def step(self, tokens: list[int]) -> Tensor:
        device = self._model.device
        row_count = len(tokens)
        longest = max(self._lengths) + 1
        rows = torch.arange(row_count, device=device)
        positions = torch.tensor(self._lengths, device=device)
        is_visible = torch.arange(longest, device=device) <= positions[:, None]
        mask = is_visible[:, None, None]
        layers = iter(self._slots)

        def attend(query: Tensor, key: Tensor, value: Tensor, scale: float | None) -> Tensor:
            key_slots, value_slots = next(layers)
            key_slots[rows, :, positions] = key[:, :, 0]
            value_slots[rows, :, positions] = value[:, :, 0]
            keys = key_slots[:row_count, :, :longest]
            values = value_slots[:row_count, :, :longest]
            # The query heads that share a key head stand in for positions, so keys are never repeated.
            key_heads = key.shape[1]
            head_size = query.shape[-1]
            grouped = query.reshape(row_count, key_heads, -1, head_size)
            attended = scaled_dot_product_attention(grouped, keys, values, attn_mask=mask, scale=scale)
            return attended.reshape(query.shape)

        self._lengths = [length + 1 for length in self._lengths]
        ids = torch.tensor(tokens, device=device)
        return self._forward(ids[:, None], positions[:, None], attend)

    def remove(self, row: int) -> None:
        last_row = len(self._lengths) - 1
        last_length = self._lengths.pop()
        if row == last_row:
            return
        self._lengths[row] = last_length
        for slots in self._slots:
            slots[:, row, :, :last_length] = slots[:, last_row, :, :last_length]

    def _prefill(self, prompt: list[int]) -> _Prefilled:
        device = self._model.device
        # The last token is always read, since its logits are needed.
        start, cached_layers = self._longest_cached_start(prompt[:-1])
        positions = torch.arange(len(prompt), device=device)
        mask = positions <= positions[start:, None]
        layers: list[Tensor] = []

        def attend(query: Tensor, key: Tensor, value: Tensor, scale: float | None) -> Tensor:
            layer = torch.cat([key, value])
            if start:
                cached = cached_layers[len(layers)]
                layer = torch.cat([cached[:, :, :start], layer], dim=2)
            layers.append(layer)
            keys, values = layer[:, None]
            return scaled_dot_product_attention(query, keys, values, attn_mask=mask, scale=scale, enable_gqa=True)

        ids = torch.tensor([prompt[start:]], device=device)
        logits = self._forward(ids, positions[None, start:], attend)
        prefilled = _Prefilled(layers, logits[0])

        size = sum(layer.nbytes for layer in layers)
        self._bytes_a_token = size // len(prompt)
        # Rounds visit every prompt in turn, so evicting one for another would only ever miss.
        if self._prompt_cache_bytes + size <= _MOST_PROMPT_BYTES:
            self._prompt_cache[tuple(prompt)] = prefilled
            self._prompt_cache_bytes += size
        return prefilled

    def _longest_cached_start(self, tokens: list[int]) -> tuple[int, list[Tensor]]:
        """How many of the first tokens a cached prompt has too, and that prompt's layers."""
        longest = 0
        layers: list[Tensor] = []
        for prompt, prefilled in self._prompt_cache.items():
            length = _shared_length(prompt, tokens)
            if length > longest:
                longest = length
                layers = prefilled.layers
        return longest, layers

    def _make_room(self, rows: int, length: int) -> None:
        if rows <= self._row_capacity and length <= self._token_capacity:
            return
        token_capacity = max(self._token_capacity, _rounded_up(length, _TOKENS_A_STEP))
        wanted_rows = max(self._row_capacity, _rounded_up(rows, _ROWS_A_STEP))
        fitting_rows = _MOST_SLOT_BYTES // (self._bytes_a_token * token_capacity)
        row_capacity = max(rows, min(wanted_rows, fitting_rows))

        more_tokens = token_capacity - self._token_capacity
        # Below 0, when longer rows leave room for fewer of them.
        more_rows = row_capacity - self._row_capacity
        # Before and after each dimension, from the last: head size, tokens, heads, rows.
        padding = (0, 0, 0, more_tokens, 0, 0, 0, more_rows)
        # A layer at a time, so that the whole cache is never in memory twice.
        for index, slots in enumerate(self._slots):
            self._slots[index] = pad(slots, padding)
        self._token_capacity = token_capacity
        self._row_capacity = row_capacity

    def _forward(self, ids: Tensor, positions: Tensor, attend: _Attend) -> Tensor:
        output = self._model(ids, position_ids=positions, use_cache=False, logits_to_keep=1, attend=attend)
        return torch.as_tensor(output.logits[:, -1])


def _empty_slots(layer: Tensor) -> Tensor:
    _, heads, _, head_size = layer.shape
    return layer.new_zeros(2, 0, heads, 0, head_size)


def _rounded_up(number: int, step: int) -> int:
    return math.ceil(number / step) * step


def _shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    for index, (token, other_token) in enumerate(zip(one, other, strict=False)):
        if token != other_token:
            return index
    return min(len(one), len(other))


def _slot_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Any,
    *,
    attend: _Attend,
    scaling: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """As transformers calls an attention. It hands on the `attend` that the model was called with."""
    attended = attend(query, key, value, scaling)
    return attended.transpose(1, 2).contiguous(), None


AttentionInterface.register(SLOT_ATTENTION, _slot_attention)
