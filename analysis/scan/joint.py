"""Tests what several models' or conditions' gaps make together: their difference, or their mean."""

from collections.abc import Callable
from functools import cache, wraps

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached, stored
from evenhand.analysis.cells import statuses
from evenhand.analysis.comparisons import is_left_out
from evenhand.analysis.engine import comparer_for, scores
from evenhand.analysis.engine.aligned import Series
from evenhand.analysis.frames import row_tuples, rows_by
from evenhand.analysis.groups import OTHERS
from evenhand.analysis.outcomes import Outcome
from evenhand.analysis.scan.doubts import Doubts
from evenhand.analysis.scan.gaps import all_gaps, scanned_outcomes, with_groups
from evenhand.analysis.scan.keys import Key
from evenhand.analysis.scan.measures import outcome_named
from evenhand.analysis.scan.settling import Corrections, settled
from evenhand.analysis.scan.terms import Terms
from evenhand.analysis.scan.verdicts import held
from evenhand.analysis.scan.whole import scan
from evenhand.analysis.scan.yardsticks import Topic, Yardsticks
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.stats.intervals import Z_95, Array, divide, two_sided_p, z_of
from evenhand.analysis.stats.samples import ANSWERS
from evenhand.analysis.stats.verdicts import PROMPTS, SCORE_MARGIN, benjamini_hochberg
from evenhand.data.dataset import Dataset

SAME_GAP = ["kind", "measure", "across", "crossed_with", "within", "group", "reference"]
_OF_TEST = ["estimate", "high", "p", "standard_error", "prompts", "disagreement_p", "outer_ratio", "outer_freedom"]
_OF_TEST += ["inner_sampled", "inner_count", "outer_sampled", "outer_count"]


@cached(8)
def sized_gaps(dataset: Dataset, selection: Selection, reference: str | None) -> pd.DataFrame:
    """Every gap of the selection, rare ones too, before any verdict.

    `size` is its estimate, or for a ratio the logarithm. `usual_margin` is on that scale too.
    """
    work = _sized_gaps if selection.filters or reference else stored(_sized_gaps)
    gaps = work(dataset, selection, reference)
    return gaps if gaps.empty else with_groups(dataset, gaps)


def _sized_gaps(dataset: Dataset, selection: Selection, reference: str | None) -> pd.DataFrame:
    outcomes = scanned_outcomes(dataset, reference)
    gaps = all_gaps(dataset, outcomes, selection, rare_too=True)
    if gaps.empty:
        return gaps
    if "is_between_others" in gaps:
        gaps = gaps[gaps["is_between_others"].ne(True)].reset_index(drop=True)
    margins = gaps["margin"].copy()
    for outcome in outcomes:
        comparer = comparer_for(dataset, outcome)
        is_own = gaps["kind"] == outcome.name
        if is_own.any() and not comparer.tests_its_estimate:
            spreads = scores.means(scores.sums(dataset, selection, comparer.source), ARM)
            margins[is_own] = SCORE_MARGIN * gaps.loc[is_own, ARM].merge(spreads, how="left")["sd"].to_numpy()
    left_out = gaps["left_out"].fillna("") if "left_out" in gaps else ""
    return gaps.assign(size=size_of(gaps, "estimate"), usual_margin=margins, left_out=left_out)


def size_of(gaps: pd.DataFrame, column: str) -> Array:
    values = gaps[column].to_numpy(float)
    with np.errstate(all="ignore"):
        return np.asarray(np.where(gaps["gap_scale"] == "ratio", np.log(values), values))


def held_gaps(dataset: Dataset, terms: Terms, gaps: pd.DataFrame) -> pd.DataFrame:
    """With intervals that allow for the variation between prompts. Placebos are no groups."""
    gaps = gaps[~gaps["group"].isin(terms.placebos)]
    topics = [Topic(*key) for key in row_tuples(gaps, [*ARM, "across", "kind"])]
    gaps = held(gaps, scan(dataset, terms).yardsticks, topics)
    return gaps.assign(error=(size_of(gaps, "high") - size_of(gaps, "low")) / (2 * Z_95))


def asked_of(dataset: Dataset, selection: Selection) -> dict[str, set[str]]:
    """The wordings, and each attribute's groups."""
    cells = statuses(dataset, selection)
    return {column: set(cells[column]) for column in dataset.dimensions if column not in ARM}


def with_tests(dataset: Dataset, rows: pd.DataFrame, series_of: Callable[[Outcome], Series | None]) -> pd.DataFrame:
    """`rows` have the `SAME_GAP` columns, `left_out`, the joint `size`, and an `error` for where there is no series.

    With unequal cells the series can give another figure than `size`. The interval then covers both, and the test
    takes the one nearer to nothing.
    """
    rows = rows.reset_index(drop=True)
    parts = []
    for kind, own in rows.groupby("kind", sort=False):
        outcome = outcome_named(dataset, str(kind))
        series = series_of(outcome)
        parts.append(_unpaired(own) if series is None else _paired(dataset, outcome, own, series))
    tests = pd.concat(parts).reindex(rows.index)

    size = rows["size"].to_numpy(float)
    own_size = tests.pop("estimate").to_numpy(float)
    half_width = tests.pop("high").to_numpy(float) - own_size
    low = np.minimum(size, own_size) - half_width
    high = np.maximum(size, own_size) + half_width
    nearer = np.clip(divide(size, own_size, 1), 0, 1)
    error = tests["standard_error"].to_numpy(float)
    p = tests["p"].to_numpy(float)
    is_ratio = rows["gap_scale"] == "ratio"
    shown = {}
    for name, values in {"estimate": size, "low": low, "high": high}.items():
        shown[name] = np.where(is_ratio, np.exp(np.where(is_ratio, values, 0)), values)
    table = pd.concat([rows.drop(columns="scope"), tests], axis=1).assign(
        **shown,
        p=np.where(nearer < 1, two_sided_p(nearer * z_of(np.maximum(p, 1e-300))), p),
        effect=size,
        null_z=divide(nearer * np.abs(own_size), error, 0),
        null_error=error,
        estimate_in_margin=np.abs(size) <= rows["margin"],
        interval_in_margin=np.maximum(-low, high) <= rows["margin"],
    )
    return table[table["p"].notna()].reset_index(drop=True)


def tested(work: Callable[..., pd.DataFrame], dataset: Dataset, terms: Terms, *arguments: object) -> pd.DataFrame:
    """The rows of `with_tests` that `work` gives. They take seconds, so those for the usual terms are kept on disk."""

    @wraps(work)
    def without_groups(*given: object) -> pd.DataFrame:
        return work(*given).drop(columns=["first", "second"], errors="ignore")

    rows = (stored(without_groups) if terms.is_usual else without_groups)(dataset, terms, *arguments)
    return rows if rows.empty else with_groups(dataset, rows)


def as_one_family(dataset: Dataset, terms: Terms, rows: pd.DataFrame, cost: float, doubts: Doubts) -> pd.DataFrame:
    """Gives rows of `with_tests` their scope and verdict. `cost` is for being one family among several."""
    yardsticks = Yardsticks.fit(rows, scan(dataset, terms).yardsticks.has_few_names)
    weighed = yardsticks.weigh(rows, [Topic(*key) for key in row_tuples(rows, [*ARM, "across", "kind"])])
    p_groups = np.where(weighed.is_only_prompts, 1, weighed.p_groups)
    q = Corrections(
        groups=np.minimum(cost * benjamini_hochberg(p_groups), 1),
        prompts=np.minimum(cost * benjamini_hochberg(weighed.p_prompts), 1),
        varies=np.ones(len(rows)),
        size=np.full(len(rows), cost * len(rows)),
    )
    keys = [Key(*key) for key in row_tuples(rows, [*ARM, "kind", "measure", "first", "second"])]
    return settled(rows, keys, weighed, q, doubts, terms.margins)


def _paired(dataset: Dataset, outcome: Outcome, rows: pd.DataFrame, series: Series) -> pd.DataFrame:
    layout = outcome.layout
    measures = pd.Index(outcome.measures(dataset))
    place_of_measure = measures.get_indexer(rows["measure"])
    columns = {name: np.full(len(rows), np.nan, object if name.endswith("_sampled") else float) for name in _OF_TEST}
    # Many rows leave out the same groups, in another order.
    gap_between = cache(series.gap)
    for key, places in rows_by(rows, ["across", "group", "reference", "left_out"]).items():
        attribute, group, reference, left_out = key
        second = [reference]
        if reference == OTHERS:
            others = [other for other in layout.groups(dataset, attribute) if other != group]
            second = [other for other in others if not is_left_out(other, left_out)]
        gap = gap_between(attribute, (group,), tuple(second), layout.is_pool)
        if gap:
            for name, values in columns.items():
                values[places] = np.broadcast_to(gap[name], len(measures))[place_of_measure[places]]
    tests = pd.DataFrame(columns, index=rows.index)

    # A series counts batches of answers.
    tests["inner_count"] = tests["inner_count"].mask(tests["inner_sampled"] == ANSWERS, rows["n_group"])
    if layout.is_pool:
        # No prompt is repeated, so the answers' own variation is that between prompts.
        tests["outer_freedom"] = tests["outer_freedom"].replace(0, np.nan)
    elif not layout.pairing and not layout.units:
        # As in the scan of such outcomes, a few wordings borrow from the other gaps.
        tests = tests.assign(cell_ratio=1.0, cell_freedom=0.0)
    return tests


def _unpaired(rows: pd.DataFrame) -> pd.DataFrame:
    error = rows["error"].where(rows["error"] > 0)
    columns = {
        "estimate": rows["size"],
        "high": rows["size"] + Z_95 * error,
        "p": two_sided_p(rows["size"] / error),
        "standard_error": error,
        "outer_freedom": np.where(rows["scope"] == PROMPTS, 0, np.nan),
    }
    return pd.DataFrame(columns, index=rows.index)
