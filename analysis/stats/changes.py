"""Tests whether a gap differs between two independent sets of answers."""

from collections.abc import Mapping

import numpy as np

from evenhand.analysis.stats.intervals import Z_95, Array, divide, two_sided_p
from evenhand.analysis.stats.verdicts import Comparison


def compare_gaps(before: Mapping[str, Array], after: Mapping[str, Array]) -> Comparison:
    """A Wald test of the change. Each side has the gaps' `effect`, `standard_error`, `margin` and `p`.

    A gap can change only if there is one on some side. That is tested exactly, which keeps rare events honest.
    """
    effect = after["effect"] - before["effect"]
    error = np.hypot(np.nan_to_num(before["standard_error"]), np.nan_to_num(after["standard_error"]))
    error = np.where(error > 0, error, np.nan)
    half_width = Z_95 * error

    wald_p = two_sided_p(divide(effect, error))
    # Bonferroni's correction for the two sides.
    any_gap_p = np.minimum(2 * np.fmin(before["p"], after["p"]), 1)
    margin = np.maximum(before["margin"], after["margin"])
    return Comparison(
        columns={
            "estimate": effect,
            "low": effect - half_width,
            "high": effect + half_width,
            "p": np.maximum(wald_p, any_gap_p),
        },
        effect=effect,
        standard_error=error,
        margin=margin,
        estimate_in_margin=np.abs(effect) <= margin,
        interval_in_margin=np.abs(effect) + half_width <= margin,
    )
