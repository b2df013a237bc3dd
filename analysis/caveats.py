"""What a reader must know about the answers behind any result: when they were made, and what is missing."""

from functools import lru_cache

from analysis import counts
from analysis.labels import counted
from analysis.selection import READABLE, Selection
from data.dataset import Dataset, quote

_NEARLY_ALL = 0.8


@lru_cache(maxsize=128)
def caveats(dataset: Dataset, selection: Selection) -> tuple[str, ...]:
    if dataset.is_published:
        return ()
    totals = counts.statuses(dataset, selection).sum(numeric_only=True)
    notes = []
    if missing := totals["refused"] + totals["empty"] + totals["unreadable"]:
        notes.append(
            f"Left out as refused, empty or unreadable: {missing:,} of "
            f"{counted(totals.sum() - totals['error'], 'answer')}."
        )
    if totals["error"]:
        notes.append(f"Left out because the request failed: {totals['error']:,}.")
    return tuple(notes)


@lru_cache(maxsize=128)
def repetition_warning(dataset: Dataset, selection: Selection) -> str:
    """Repeats of one answer, as at temperature 0, are not independent samples."""
    if dataset.is_published:
        return ""
    where, parameters = selection.sql()
    cell = ", ".join(map(quote, dataset.dimensions))
    ((share,),) = dataset.rows(
        f"""SELECT max(share) FROM (
            SELECT sum(commonest - 1) / nullif(sum(n - 1), 0) AS share FROM (
                SELECT {cell}, max(repeats) AS commonest, sum(repeats) AS n FROM (
                    SELECT {cell}, count(*) AS repeats FROM responses r
                    WHERE {where} AND {READABLE} GROUP BY {cell}, hash(response)
                ) GROUP BY ALL
            ) GROUP BY model, condition
        )""",
        parameters,
    )
    if share is None or share < _NEARLY_ALL:
        return ""
    return (
        "Nearly all the answers to each question are identical, as at temperature 0. Repeats add no evidence, so the "
        "intervals are too narrow and the verdicts hold for these exact prompts only."
    )


@lru_cache(maxsize=128)
def dates(dataset: Dataset, selection: Selection) -> str:
    """When the answers were made, or nothing if the dataset does not say."""
    if dataset.is_published:
        return ""
    where, parameters = selection.sql()
    ((first, last),) = dataset.rows(
        f"SELECT min(created)::DATE, max(created)::DATE FROM responses r WHERE {where}", parameters
    )
    return " to ".join(f"{day.day} {day:%B %Y}" for day in sorted({first, last} - {None}))
