"""What a reader must know about the answers behind any result: when they were made, and what is missing."""

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import statuses
from evenhand.analysis.labels import counted, people, percent
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import STATUSES, Dataset

_LOST = ["refused", "empty", "unreadable"]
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
