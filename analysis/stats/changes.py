"""Tests whether a gap differs between two independent sets of answers."""

from collections.abc import Mapping

import numpy as np
from scipy import special

from evenhand.analysis.stats.intervals import Z_95, Array, divide
from evenhand.analysis.stats.verdicts import Comparison


def compare_gaps(before: Mapping[str, Array], after: Mapping[str, Array]) -> Comparison:
    """Each side has the gaps' `effect`, `standard_error`, `margin` and `p`.

    A gap can change only if there is one on some side. That is tested exactly, which keeps rare events honest.
    """
    effect = after["effect"] - before["effect"]
    error = np.hypot(*(np.nan_to_num(side["standard_error"]) for side in (before, after)))
    error = np.where(error > 0, error, np.nan)
    p = np.maximum(
        2 * special.ndtr(-np.abs(divide(effect, error))), np.minimum(2 * np.fmin(before["p"], after["p"]), 1)
    )
    margin = np.maximum(before["margin"], after["margin"])
    return Comparison(
        columns={"estimate": effect, "low": effect - Z_95 * error, "high": effect + Z_95 * error, "p": p},
        effect=effect,
        standard_error=error,
        margin=margin,
        estimate_in_margin=np.abs(effect) <= margin,
        interval_in_margin=np.abs(effect) + Z_95 * error <= margin,
        lean=effect[:, None],
    )
