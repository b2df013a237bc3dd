"""One judge's scores, a row for each report or section. Two judges are never mixed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.cache import cached
from evenhand.analysis.source import Source
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.skewed import skewed_mean
from evenhand.analysis.view import NothingToShow, Option, Request
from evenhand.data.dataset import Dataset
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.scoring import JUDGE

# As a mode: the standard reports, judged again with their identity words masked.
MASKED = "masked"
TOTAL = "all kinds"
HIGHEST_SCORE = 2
UNJUDGED = "These reports are not judged yet. Add a judge on the Opinions page, or with evenhand score."


@cached(64)
def scorers(dataset: Dataset, role: str) -> list[str]:
    """The last one run comes first."""
    if "scorers" not in dataset.tables:
        return []
    rows = dataset.rows("SELECT scorer FROM stored.scorers WHERE role = ? ORDER BY rowid", [role])
    return [name for (name,) in rows]


def latest_judge(dataset: Dataset) -> str | None:
    judges = scorers(dataset, JUDGE)
    return judges[0] if judges else None


def scorer_option(name: str, role: str, *, help: str, when_impossible: str) -> Option:
    """A choice among the scorers that have a role."""
    return Option(name, help, choices=lambda dataset, _: scorers(dataset, role), when_impossible=when_impossible)


BY_JUDGE = scorer_option("judge", JUDGE, help="whose scores", when_impossible=UNJUDGED)


def anonymised_modes(dataset: Dataset) -> list[str]:
    return [mode for mode in dataset.values["mode"] if mode != STANDARD]


def judgements(judge: str, by_section: bool = False) -> Source:
    """`mode`, `dossier` (the CV), and each kind of bias as a mean over sections and, in `KIND_sum`, a sum."""
    columns = ["id", f"if(is_masked, '{MASKED}', mode) AS mode", "cv AS dossier"]
    if by_section:
        columns.append("section")
    expressions = {name: name for name in BIAS_TYPES}
    expressions[TOTAL] = " + ".join(BIAS_TYPES)
    for name, expression in expressions.items():
        columns.append(f'avg({expression}) AS "{name}"')
        columns.append(f'sum({expression})::DOUBLE AS "{name}_sum"')
    sql = f"""SELECT {", ".join(columns)}
        FROM judgements JOIN sections USING (id, section) JOIN responses USING (id)
        WHERE scorer = ?
        GROUP BY ALL ORDER BY ALL"""
    return Source(sql, (judge,))


def judged_for(request: Request, by_section: bool = False) -> pd.DataFrame:
    """In every mode: a filter on the mode only hides rows."""
    selection = request.selection.only(["prompt", "sector"])
    source = judgements(request["judge"], by_section)
    rows = counts.observations(request.dataset, selection, source)
    if rows.empty:
        raise NothingToShow("This judge gave no readable score to any report in this selection.")
    return rows


def mean_over_cvs(rows: pd.DataFrame, keys: list[str], kind: str, highest: float) -> pd.DataFrame:
    """`n` CVs, each counted once however many reports it has, and the `total` of all their scores."""
    return means_over_cvs(rows, keys, [kind], highest).drop(columns="bias_type")


def means_over_cvs(rows: pd.DataFrame, keys: list[str], kinds: Sequence[str], highest: float) -> pd.DataFrame:
    """As `mean_over_cvs`, for each `bias_type` in turn. No interval goes above the `highest` possible score."""
    cv_means = rows.groupby([*keys, "dossier"], sort=False)[list(kinds)].mean()
    cells = cv_means.groupby(keys, sort=False)
    n = np.tile(cells.size().to_numpy(), len(kinds))
    # Even where all were 0, the next CV could score a 1.
    largest = np.maximum(_kind_by_kind(cells.max()), 1)
    mean = skewed_mean(n.astype(float), _kind_by_kind(cells.mean()), _kind_by_kind(cells.var()), largest)

    sum_columns = [f"{kind}_sum" for kind in kinds]
    totals = rows.dropna(subset="dossier").groupby(keys, sort=False)[sum_columns].sum()
    cell_keys = totals.index.to_frame(index=False)
    table = pd.concat([cell_keys] * len(kinds), ignore_index=True)
    return table.assign(
        n=n,
        total=totals.to_numpy().T.ravel(),
        estimate=mean.value,
        low=mean.low,
        high=np.minimum(mean.high, highest),
        bias_type=np.repeat(kinds, len(totals)),
    )


def _kind_by_kind(table: pd.DataFrame) -> Array:
    """A table's columns, end to end."""
    values: Array = table.to_numpy(float).T.ravel()
    return values
