"""Repeats of one name, or of one person's application, say less about a category than as many different ones."""

import numpy as np
import pandas as pd

from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.verdicts import GROUPS, PROMPTS

# With fewer, a category's own names are a poor measure of how much names differ.
_MANY_NAMES = 20
# Names count as reused from this many answers each.
_REUSED = 2


def with_effective_sizes(counts: pd.DataFrame, rows: pd.DataFrame, attributes: list[str]) -> pd.DataFrame:
    """Adds `effective_n`, the degrees of `freedom` behind it, and the `scope`, to one table's counts of these rows."""
    counts = counts.assign(scope=GROUPS, freedom=np.inf)
    design_effect = np.ones(len(counts))
    if _is_recorded(rows, "dossier"):
        applicants = _clusters(rows, attributes, [_or_own(rows["dossier"]), rows["name"]])
        design_effect = np.maximum(design_effect, _own_design_effect(applicants))
        if rows["dossier"].nunique() == 1:
            counts["scope"] = PROMPTS
    if _is_recorded(rows, "name") and not _share_their_names(rows, attributes):
        names = _clusters(rows, attributes, [_or_own(rows["name"])])
        design_effect = np.maximum(design_effect, _own_design_effect(names))
        is_reused = names["n"] >= _REUSED * names["clusters"]
        if is_reused.any() and (names["clusters"] == 1).all():
            counts["scope"] = PROMPTS
        elif (is_reused & (names["clusters"] < _MANY_NAMES)).any():
            design_effect = np.maximum(design_effect, _pooled_design_effect(names))
            counts["freedom"] = float((names["clusters"] - 1).sum())
    counts["effective_n"] = counts["n"] / design_effect
    return counts


def _is_recorded(rows: pd.DataFrame, column: str) -> bool:
    return column in rows and bool(rows[column].notna().any())


def _share_their_names(rows: pd.DataFrame, attributes: list[str]) -> bool:
    """A name that every category has, such as "Redacted", cannot pass for one of them."""
    names_each = rows.groupby(attributes)["name"].nunique()
    return bool((names_each == rows["name"].nunique()).all())


def _or_own(labels: pd.Series) -> pd.Series:
    """Numbers the labels. A row without one repeats nothing, so it gets a number of its own."""
    codes, _ = pd.factorize(labels)
    own = -1 - np.arange(len(codes))
    return pd.Series(np.where(codes < 0, own, codes), index=labels.index)


def _clusters(rows: pd.DataFrame, attributes: list[str], labels: list[pd.Series]) -> pd.DataFrame:
    """For each category: `n`, its number of `clusters`, and how their rates `scatter`, which is missing at 0 of n.

    `usual_size` is the size of the cluster that the average row is in.
    """
    clusters = rows.groupby([*attributes, *labels], dropna=False)["selected"].agg(["sum", "size"])
    totals = clusters.groupby(attributes).transform("sum")
    rate = totals["sum"] / totals["size"]
    residuals = clusters["sum"] - rate * clusters["size"]
    binomial_variance = rate * (1 - rate) * totals["size"]
    parts = pd.DataFrame(
        {
            "n": clusters["size"],
            "clusters": 1,
            "scatter": residuals**2 / binomial_variance,
            "usual_size": clusters["size"] ** 2 / totals["size"],
        }
    )
    return parts.groupby(attributes).sum(min_count=1)


def _own_design_effect(categories: pd.DataFrame) -> Array:
    """For each category: the variance of its rate with its clusters, over that with independent rows."""
    freedom = (categories["clusters"] - 1).clip(lower=1)
    design_effect = categories["scatter"] * categories["clusters"] / freedom
    return np.asarray(design_effect.fillna(1))


def _pooled_design_effect(categories: pd.DataFrame) -> Array:
    """Kish's, from one intraclass correlation for the whole table."""
    repeats = categories["usual_size"] - 1
    is_measured = categories["scatter"].notna() & (categories["clusters"] > 1) & (repeats > 0)
    # Where nothing shows how names differ, each may be as good as one answer.
    correlation = 1.0
    if is_measured.any():
        weights = (categories["clusters"] - 1)[is_measured]
        excess = (_own_design_effect(categories) - 1)[is_measured]
        correlation = float(np.clip(weights @ excess / (weights @ repeats[is_measured]), 0, 1))
    return np.asarray(1 + correlation * repeats)
