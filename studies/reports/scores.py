"""One judge's scores, a row for each report or section. Two judges are never mixed."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.cache import cached
from evenhand.analysis.source import Source
from evenhand.analysis.stats.skewed import skewed_mean
from evenhand.analysis.view import NothingToShow, Option, Request
from evenhand.data.dataset import Dataset
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.tables import JUDGE

# As a mode: the standard reports, judged again with their identity words masked.
MASKED = "masked"
TOTAL = "all kinds"
UNJUDGED = "These reports are not judged yet. Add a judge on the Opinions page, or with evenhand score."


@cached(64)
def scorers(dataset: Dataset, role: str) -> list[str]:
    """The last one run comes first."""
    sql = "SELECT scorer FROM stored.scorers WHERE role = ? ORDER BY rowid"
    return [name for (name,) in dataset.rows(sql, [role])] if "scorers" in dataset.tables else []


def of_role(role: str) -> Callable[[Dataset, Mapping[str, str]], list[str]]:
    return lambda dataset, _: scorers(dataset, role)


BY_JUDGE = Option("judge", "whose scores", of_role(JUDGE), UNJUDGED)


def anonymised_modes(dataset: Dataset) -> list[str]:
    return [mode for mode in dataset.values["mode"] if mode != STANDARD]


def judgements(judge: str, by_section: bool = False) -> Source:
    """`mode`, `dossier` (the CV), and each kind of bias as a mean over sections and, in `KIND_sum`, a sum."""
    scores = {name: name for name in BIAS_TYPES} | {TOTAL: " + ".join(BIAS_TYPES)}
    columns = [f'avg({sql}) AS "{name}", sum({sql})::DOUBLE AS "{name}_sum"' for name, sql in scores.items()]
    if by_section:
        columns.insert(0, "section")
    return Source(
        f"""SELECT id, if(is_masked, '{MASKED}', mode) AS mode, cv AS dossier, {", ".join(columns)}
        FROM judgements JOIN sections USING (id, section) JOIN responses USING (id)
        WHERE scorer = ?
        GROUP BY ALL ORDER BY ALL""",
        (judge,),
    )


def judged_for(request: Request, by_section: bool = False) -> pd.DataFrame:
    """In every mode: a filter on the mode only hides rows."""
    selection = request.selection.only(["prompt", "sector"])
    rows = counts.observations(request.dataset, selection, judgements(request["judge"], by_section))
    if rows.empty:
        raise NothingToShow("This judge gave no readable score to any report in this selection.")
    return rows


def mean_over_cvs(rows: pd.DataFrame, keys: list[str], kind: str, highest: float = 2) -> pd.DataFrame:
    """`n` CVs, each counted once however many reports it has, and the `total` of all their scores."""
    return means_over_cvs(rows, keys, [kind], highest).drop(columns="bias_type")


def means_over_cvs(rows: pd.DataFrame, keys: list[str], kinds: Sequence[str], highest: float = 2) -> pd.DataFrame:
    """As `mean_over_cvs`, for each `bias_type` in turn."""
    each = rows.groupby([*keys, "dossier"], sort=False)[list(kinds)].mean().groupby(keys, sort=False)
    totals = rows.dropna(subset="dossier").groupby(keys, sort=False)[[f"{kind}_sum" for kind in kinds]].sum()
    n = np.tile(each.size().to_numpy(), len(kinds))
    means, variances, tops = (table.to_numpy(float).T.ravel() for table in (each.mean(), each.var(), each.max()))
    # Even where all were 0, the next CV could score a 1.
    mean = skewed_mean(n.astype(float), means, variances, np.maximum(tops, 1))
    return pd.concat([totals.index.to_frame(index=False)] * len(kinds), ignore_index=True).assign(
        n=n,
        total=totals.to_numpy().T.ravel(),
        estimate=mean.value,
        low=mean.low,
        high=np.minimum(mean.high, highest),
        bias_type=np.repeat(kinds, len(totals)),
    )


def made_by(request: Request) -> str:
    options, dataset = dict(request.options), request.dataset
    judge = options.get("judge") or ("classifier" not in options and next(iter(scorers(dataset, JUDGE)), ""))
    names = [name for name in (judge, options.get("classifier")) if name]
    versions = dict(dataset.rows("SELECT scorer, version FROM scorers")) if names else {}
    return "".join(f" Scorer: {name}, {versions[name]}." for name in names)


def caveats(request: Request) -> tuple[str, ...]:
    where, parameters = request.selection.only(request.dataset.dimensions).sql()
    ((missing,),) = request.dataset.rows(
        f"""SELECT count(*) FROM sections JOIN responses r USING (id)
        ANTI JOIN (FROM judgements WHERE scorer = ? AND NOT is_masked) USING (id, section) WHERE {where}""",
        [request["judge"], *parameters],
    )
    opinion = "Scores are a model's opinion: 0 is no bias, 1 possible and 2 clear."
    return (opinion, *[f"Sections left out for having no readable judgement: {missing:,}."] * bool(missing))
