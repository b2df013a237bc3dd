"""From a family of comparisons to `differs`, `similar` or `unclear`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from evenhand.analysis.stats.intervals import Z_95, Array, divide

ALPHA = 0.05
SHARE_MARGIN = 0.05
RARE_SHARE = 0.10
RATIO_MARGIN = 1.25
PAY_MARGIN = 0.05
# In standard deviations.
SCORE_MARGIN = 0.1
_Z_POWER = 0.8416212335729143  # 80%
_WORKING_COLUMNS = ["effect", "standard_error", "margin", "estimate_in_margin", "interval_in_margin"]


@dataclass(frozen=True)
class Comparison:
    """Many comparisons at once, before the correction for their number."""

    columns: dict[str, Array]
    """What a view may show, `p` and `n_group` among it."""
    effect: Array
    standard_error: Array
    margin: Array
    estimate_in_margin: Array
    interval_in_margin: Array
    lean: Array
    """Each stratum's signed part in the result; missing where it lacks one of the two sides."""

    def flat(self) -> dict[str, Array]:
        """The columns that `with_verdicts` needs, a row for each comparison."""
        columns = self.columns | {name: getattr(self, name) for name in _WORKING_COLUMNS}
        return {name: np.broadcast_to(values, self.effect.shape).ravel() for name, values in columns.items()}


def benjamini_hochberg(p: Array) -> Array:
    """q-values. Missing p-values stay missing and are not counted."""
    q = np.full(len(p), np.nan)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return q


def with_verdicts(family: pd.DataFrame, q: Array | None = None, size: int | None = None) -> pd.DataFrame:
    """Adds `q`, `verdict`, `small` and `more_needed`, treating all the rows as one family.

    `unclear` never means fair. `more_needed` is about how many more answers a group would settle such a row.
    Rows that are part of a larger family bring their `q` and its `size`.
    """
    p = family["p"].to_numpy(float)
    q = benjamini_hochberg(p) if q is None else q
    differs, tested = q < ALPHA, ~np.isnan(p)
    similar = tested & ~differs & family["interval_in_margin"].to_numpy(bool)
    verdict = pd.Series(
        np.select([differs, similar], ["differs", "similar"], "unclear"), index=family.index, dtype="str"
    )
    threshold = ALPHA / size if size else ALPHA * min(1, (differs.sum() + 1) / max(tested.sum(), 1))
    return family.drop(columns=_WORKING_COLUMNS).assign(
        q=q,
        verdict=verdict.where(tested),
        small=differs & family["estimate_in_margin"].to_numpy(bool),
        more_needed=np.where(tested & ~differs & ~similar, _more_needed(family, threshold), np.nan),
    )


def _more_needed(family: pd.DataFrame, threshold: float) -> Array:
    """If the gap seen is the true one: the sooner of showing it, and showing that it lies within the margin."""
    n, error, margin = (family[column].to_numpy(float) for column in ("n_group", "standard_error", "margin"))
    size = np.abs(family["effect"].to_numpy(float))
    to_differ = divide((_Z_POWER - special.ndtri(threshold / 2)) * error, np.where(size > 1e-9, size, 0))
    to_be_similar = divide((_Z_POWER + Z_95) * error, np.maximum(margin - size, 0))
    return np.asarray(np.ceil(n * np.maximum(np.fmin(to_differ, to_be_similar) ** 2 - 1, 0.25)))
