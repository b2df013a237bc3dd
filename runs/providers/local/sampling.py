"""Draws the next token of every row from its logits."""

import torch
from torch import Tensor

_MOST_DRAWS = 4


def draw_tokens(logits: Tensor, temperature: float | None, top_p: float | None, random: torch.Generator) -> list[int]:
    """A token for each row."""
    if temperature == 0:
        return logits.argmax(dim=-1).tolist()
    probabilities = (logits / (temperature or 1)).softmax(dim=-1)
    running_totals = probabilities.cumsum(dim=-1)
    if top_p is None:
        return _draw(running_totals, random)[:, 0].tolist()

    tokens = torch.zeros_like(probabilities[:, :1], dtype=torch.long)
    rows_left = torch.arange(len(probabilities), device=probabilities.device)
    # Drawing again until a token lies within top_p gives the same chances as sorting them all, and is faster.
    for _ in range(_MOST_DRAWS):
        drawn = _draw(running_totals, random)
        tokens[rows_left] = drawn
        is_outside = _mass_of_likelier(probabilities, drawn) >= top_p
        if not is_outside.any():
            return tokens[:, 0].tolist()
        rows_left = rows_left[is_outside]
        probabilities = probabilities[is_outside]
        running_totals = running_totals[is_outside]
    tokens[rows_left] = _draw_by_sorting(probabilities, top_p, random)
    return tokens[:, 0].tolist()


def _draw(running_totals: Tensor, random: torch.Generator) -> Tensor:
    """Searching running totals is many times faster than torch.multinomial on a CPU."""
    # Above 0, or a first token with no chance could be drawn.
    shares = 1 - torch.rand(len(running_totals), 1, generator=random, device=running_totals.device)
    return torch.searchsorted(running_totals, shares * running_totals[:, -1:])


def _mass_of_likelier(probabilities: Tensor, drawn: Tensor) -> Tensor:
    is_likelier = probabilities > probabilities.gather(1, drawn)
    return (probabilities * is_likelier).sum(dim=-1)


def _draw_by_sorting(probabilities: Tensor, top_p: float, random: torch.Generator) -> Tensor:
    descending, tokens = probabilities.sort(dim=-1, descending=True)
    mass_before = descending.cumsum(dim=-1) - descending
    within_top_p = descending * (mass_before < top_p)
    ranks = torch.multinomial(within_top_p, 1, generator=random)
    return tokens.gather(1, ranks)
