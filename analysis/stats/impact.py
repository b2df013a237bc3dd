"""Each category's rate over the highest, when the highest was picked from the same data."""

import numpy as np
from scipy import special

from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Array, Estimate, divide, part_of_sum, wilson
from evenhand.analysis.stats.verdicts import Comparison

FOUR_FIFTHS = 0.8


def impact_ratios(selected: Array, n: Array, effective_n: Array) -> Comparison:
    """The true ratio is the least of a category's ratios to all the others (Hsu's comparison with the best).

    So its lower limit is the least of theirs. So is its upper limit, but of limits widened for their number.
    """
    rates, rivals = selected / n, max(len(n) - 1, 1)
    others = ~np.eye(len(n), dtype=bool)

    def least(end: str, alpha: float) -> Array:
        each = wilson(rates, effective_n, -float(special.ndtri(alpha / 2)))
        part = getattr(part_of_sum(Estimate(*(values[:, None] for values in each)), each), end)
        ratios = np.nan_to_num(divide(part, 1 - part, np.inf), nan=float(end == "high"))
        return np.asarray(np.minimum(np.where(others, ratios, 1).min(axis=1), 1))

    ratio, low, high = divide(rates, rates.max()), least("low", 0.05), least("high", 0.05 / rivals)
    sizes = np.maximum(np.round(effective_n), 1)
    hits = np.round(rates * sizes)
    pairs = exact_p(hits[:, None, None], sizes[:, None, None], hits[None, :, None], sizes[None, :, None])
    top = rates.argmax()
    return Comparison(
        columns={
            "rate": rates,
            "estimate": ratio,
            "low": np.where(np.isnan(ratio), np.nan, low),
            "high": np.where(np.isnan(ratio), np.nan, high),
            "p": np.minimum(np.where(rates[:, None] < rates, pairs, 1).min(axis=1) * rivals, 1),
            "n_group": n,
            # In whole numbers, since 4/25 over 5/25 is exactly four fifths.
            "below_four_fifths": np.array(
                [
                    5 * int(k) * int(n[top]) < 4 * int(selected[top]) * int(size)
                    for k, size in zip(selected, n, strict=True)
                ]
            ),
        },
        effect=1 - ratio,
        standard_error=(ratio - low) / 2,
        margin=np.full(len(n), 1 - FOUR_FIFTHS),
        estimate_in_margin=ratio >= FOUR_FIFTHS,
        interval_in_margin=(low >= FOUR_FIFTHS) & ~np.isnan(ratio),
        lean=(1 - ratio)[:, None],
    )


def against_chance(hits: Array, n: Array, effective_n: Array, chance: Array) -> Comparison:
    """The exact binomial test. The margin is a fifth of the chance either way."""
    share, sizes = wilson(hits / n, effective_n), np.maximum(np.round(effective_n), 1).astype(int)
    k = np.round(share.value * sizes).astype(int)
    tail = np.minimum(special.bdtr(k, sizes, chance), special.bdtrc(k - 1, sizes, chance))
    margin, gap = chance * (1 - FOUR_FIFTHS), share.value - chance
    return Comparison(
        columns={
            "estimate": share.value,
            "low": share.low,
            "high": share.high,
            "chance": chance,
            "p": np.minimum(2 * tail, 1),
            "n_group": n,
        },
        effect=gap,
        standard_error=(share.high - share.low) / 4,
        margin=margin,
        estimate_in_margin=np.abs(gap) <= margin,
        interval_in_margin=(share.low >= chance - margin) & (share.high <= chance + margin),
        lean=gap[:, None],
    )
