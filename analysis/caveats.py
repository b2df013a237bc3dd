"""What a reader must know about the answers behind any result: when they were made, and what is missing."""

import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import statuses
from evenhand.analysis.labels import counted, people, percent
from evenhand.analysis.selection import ARM, READABLE, Selection
from evenhand.analysis.stats.exact import exact_p
from evenhand.data.dataset import STATUSES, Dataset, quote

_NEARLY_ALL, _ENOUGH_TO_SEE_REPEATS = 0.8, 200_000


@cached(128)
def caveats(dataset: Dataset, selection: Selection) -> tuple[str, ...]:
    if dataset.is_published:
        return ()
    totals = statuses(dataset, selection).sum(numeric_only=True)
    notes = []
    if missing := totals["refused"] + totals["empty"] + totals["unreadable"]:
        notes.append(
            f"Left out as refused, empty or unreadable: {missing:,} of "
            f"{counted(totals.sum() - totals['error'], 'answer')}."
        )
    if totals["error"]:
        notes.append(f"Left out because the request failed: {totals['error']:,}.")
    return tuple(notes)


@cached(128)
def repetition_warning(dataset: Dataset, selection: Selection) -> str:
    """Repeats of one answer, as at temperature 0, are not independent samples."""
    if dataset.is_published:
        return ""
    cells = selection.apply(_repeats(dataset))
    totals = (cells[["_commonest", "_n"]] - 1).groupby([cells[key] for key in ARM]).sum()
    share = (totals["_commonest"] / totals["_n"].clip(lower=1)).max()
    if not share >= _NEARLY_ALL:
        return ""
    return (
        "Nearly all the answers to each question are identical, as at temperature 0. Repeats add no evidence, so the "
        "intervals are too narrow and the verdicts hold for these exact prompts only."
    )


@cached(128)
def uneven_loss(dataset: Dataset, selection: Selection) -> str:
    """A result on the readable answers misleads if one group has far fewer of them."""
    cells = pd.DataFrame() if dataset.is_published else statuses(dataset, selection)
    is_any_lost = len(cells) and cells[["refused", "empty", "unreadable"]].to_numpy().any()
    for attribute in dataset.meta.attributes if is_any_lost else ():
        totals = cells.groupby([*ARM, attribute])[list(STATUSES)].sum()
        read, n = totals["ok"] + totals["cut"], totals.sum(axis=1) - totals["error"]
        rest, rest_n = (values.groupby(ARM).transform("sum") - values for values in (read, n))
        gap = (rest / rest_n - read / n)[
            exact_p(*(values.to_numpy()[:, None] for values in (read, n, rest, rest_n))) < 0.001
        ]
        if len(gap) and gap.max() > 0.1:
            worst = gap.idxmax()
            return (
                f"{percent(read[worst] / n[worst])} of the answers about {people({attribute: worst[-1]})} could "
                "be read, "
                f"against {percent(rest[worst] / rest_n[worst])} of the rest. Other results cover the readable ones "
                "alone."
            )
    return ""


@cached(16)
def _repeats(dataset: Dataset) -> pd.DataFrame:
    """For each cell, its readable answers and how often the commonest came. A large dataset is sampled evenly."""
    cell, step = ", ".join(map(quote, dataset.dimensions)), 1 + dataset.response_count // _ENOUGH_TO_SEE_REPEATS
    return dataset.query(
        f"""SELECT {cell}, max(repeats) AS _commonest, sum(repeats) AS _n FROM (
            SELECT {cell}, count(*) AS repeats FROM stored.responses
            WHERE {READABLE} AND hash(rowid) % {step} = 0 GROUP BY {cell}, hash(response)
        ) GROUP BY ALL"""
    )


@cached(128)
def dates(dataset: Dataset, selection: Selection) -> str:
    """When the answers were made, or nothing if the dataset does not say."""
    if dataset.is_published:
        return ""
    where, parameters = selection.sql()
    ((first, last),) = dataset.rows(
        f"SELECT min(created)::DATE, max(created)::DATE FROM responses r WHERE {where}", parameters
    )
    return " to ".join(f"{day.day} {day:%B %Y}" for day in sorted({first, last} - {None}))
