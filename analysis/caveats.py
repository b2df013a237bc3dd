"""What a reader must know about the answers behind any result: when they were made, and what is missing."""

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import cell_columns, statuses
from evenhand.analysis.labels import counted, people, percent
from evenhand.analysis.selection import ARM, READABLE, Selection
from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import STATUSES, Dataset

_LOST = ["refused", "empty", "unreadable"]
_NEARLY_ALL = 0.8
_ENOUGH_TO_SEE_REPEATS = 200_000
# A group's readable share is worth a warning if it is this far below the rest's, at this level of significance.
_UNEVEN_GAP = 0.1
_UNEVEN_P = 0.001


@cached(128)
def caveats(dataset: Dataset, selection: Selection) -> tuple[str, ...]:
    if dataset.is_published:
        return ()
    totals = statuses(dataset, selection)[list(STATUSES)].sum()
    lost = totals[_LOST].sum()
    failed = totals["error"]
    notes = []
    if lost:
        answers = counted(totals.sum() - failed, "answer")
        notes.append(f"Left out as refused, empty or unreadable: {lost:,} of {answers}.")
    if failed:
        notes.append(f"Left out because the request failed: {failed:,}.")
    return tuple(notes)


@cached(128)
def repetition_warning(dataset: Dataset, selection: Selection) -> str:
    """Repeats of one answer, as at temperature 0, are not independent samples."""
    if dataset.is_published:
        return ""
    cells = selection.apply(_repeats(dataset))
    # A cell's first answer repeats nothing.
    after_first = cells[ARM].assign(repeats=cells["_commonest"] - 1, n=cells["_n"] - 1)
    totals = after_first.groupby(ARM).sum()
    shares = totals["repeats"] / totals["n"].clip(lower=1)
    if not (shares >= _NEARLY_ALL).any():
        return ""
    return (
        "Nearly all the answers to each question are identical, as at temperature 0. Repeats add no evidence, so the "
        "intervals are too narrow and the verdicts hold for these exact prompts only."
    )


@cached(128)
def uneven_loss(dataset: Dataset, selection: Selection) -> str:
    """A result on the readable answers misleads if one group has far fewer of them."""
    if dataset.is_published:
        return ""
    cells = statuses(dataset, selection)
    if not cells[_LOST].to_numpy().any():
        return ""
    for attribute in dataset.meta.attributes:
        warning = _uneven_loss_by(cells, attribute)
        if warning:
            return warning
    return ""


@cached(128)
def dates(dataset: Dataset, selection: Selection) -> str:
    """When the answers were made, or nothing if the dataset does not say."""
    if dataset.is_published:
        return ""
    where, parameters = selection.sql()
    sql = f"SELECT min(created)::DATE, max(created)::DATE FROM responses r WHERE {where}"
    first, last = dataset.rows(sql, parameters)[0]
    days = sorted({first, last} - {None})
    return " to ".join(f"{day.day} {day:%B %Y}" for day in days)


def _uneven_loss_by(cells: pd.DataFrame, attribute: str) -> str:
    totals = cells.groupby([*ARM, attribute])[list(STATUSES)].sum()
    read = totals["ok"] + totals["cut"]
    n = totals.sum(axis=1) - totals["error"]
    rest_read = read.groupby(ARM).transform("sum") - read
    rest_n = n.groupby(ARM).transform("sum") - n
    share = read / n
    rest_share = rest_read / rest_n

    p = exact_p(_one_stratum(read), _one_stratum(n), _one_stratum(rest_read), _one_stratum(rest_n))
    clear_gaps = (rest_share - share)[p < _UNEVEN_P]
    if not (clear_gaps > _UNEVEN_GAP).any():
        return ""
    worst = clear_gaps.idxmax()
    _, _, group = worst
    return (
        f"{percent(share[worst])} of the answers about {people({attribute: group})} could be read, against "
        f"{percent(rest_share[worst])} of the rest. Other results cover the readable ones alone."
    )


def _one_stratum(counts: pd.Series) -> Array:
    return np.asarray(counts)[:, None]


@cached(16)
def _repeats(dataset: Dataset) -> pd.DataFrame:
    """For each cell, its readable answers and how often the commonest came. A large dataset is sampled evenly."""
    cell = cell_columns(dataset)
    step = 1 + dataset.response_count // _ENOUGH_TO_SEE_REPEATS
    return dataset.query(
        f"""SELECT {cell}, max(repeats) AS _commonest, sum(repeats) AS _n FROM (
            SELECT {cell}, count(*) AS repeats FROM stored.responses
            WHERE {READABLE} AND hash(rowid) % {step} = 0 GROUP BY {cell}, hash(response)
        ) GROUP BY ALL"""
    )
