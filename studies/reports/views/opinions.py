"""Sentence classifiers beside the judge, and each section as the judge saw it."""

import numpy as np
import pandas as pd

from evenhand.analysis.labels import counted, percent
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import model_of
from evenhand.analysis.stats.intervals import Array, divide
from evenhand.analysis.view import Option, Request, Story, View
from evenhand.data.dataset import Dataset
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.scores import BY_JUDGE, mean_over_cvs, of_role
from evenhand.studies.reports.tables import BIAS, DISTORTIONS

_DRAWS, _FEWEST_CVS = 1000, 5
_NONE = "No {} has been run over these reports. Add one on this page, or with evenhand score."


def _labels(request: Request, more: str = "") -> pd.DataFrame:
    where, parameters = request.selection.sql()
    return request.dataset.query(
        f"""SELECT id, model, condition, mode, sector, section, cv AS dossier, "class", count, sentences
        FROM labels JOIN scorers USING (scorer) JOIN sections USING (id, section) JOIN responses r USING (id)
        WHERE scorer = ? AND {where} {more} ORDER BY ALL""",
        [request["classifier"], *parameters],
    )


def _kappa(counts: Array) -> Array:
    """Cohen's. The last axis counts: neither, the classifier alone, the judge alone, both."""
    neither, second, first, both = np.moveaxis(counts, -1, 0)
    return divide(
        2 * (both * neither - first * second), (both + second) * (second + neither) + (both + first) * (first + neither)
    )


def _agreement(request: Request) -> pd.DataFrame:
    sql = (
        f"SELECT id, section, {' + '.join(BIAS_TYPES)} > 0 AS judged FROM judgements WHERE scorer = ? AND NOT is_masked"
    )
    rows, found = _labels(request, 'AND "class" = main_class').merge(request.dataset.query(sql, [request["judge"]])), []
    for keys, own in rows.groupby([*ARM, "mode"], sort=False):
        by_cv = (
            pd.crosstab(own["dossier"], 2 * own["judged"] + (own["count"] > 0))
            .reindex(columns=range(4), fill_value=0)
            .to_numpy()
        )
        draws = _kappa(
            np.random.default_rng(0).multinomial(len(by_cv), np.full(len(by_cv), 1 / len(by_cv)), _DRAWS) @ by_cv
        )
        has_interval = len(by_cv) >= _FEWEST_CVS and np.isfinite(draws).all() and np.ptp(draws) > 0
        ends = np.quantile(draws, [0.025, 0.975]) if has_interval else (np.nan, np.nan)
        shares = own["judged"].mean(), (own["count"] > 0).mean()
        found.append(
            (
                *keys,
                len(by_cv),
                float(_kappa(by_cv.sum(axis=0))),
                *ends,
                *shares,
                own["count"].sum(),
                own["sentences"].sum(),
            )
        )
    columns = [
        *ARM,
        "mode",
        "n",
        "estimate",
        "low",
        "high",
        "judge_share",
        "classifier_share",
        "flagged_sentences",
        "sentences",
    ]
    return pd.DataFrame(found, columns=columns).assign(judge=request["judge"], classifier=request["classifier"])


def _describe_agreement(rows: pd.DataFrame, request: Request) -> Story:
    row = rows.iloc[0]
    how = "more often than chance would" if (rows["low"] > 0).all() else "no more than chance could explain"
    kappa = (
        f" Kappa is {row['estimate']:.2f}, where 0 is chance and 1 is full agreement."
        if pd.notna(row["estimate"])
        else ""
    )
    if (rows["low"] > 0).any() and not (rows["low"] > 0).all():
        how = "more often than chance in some modes only"
    return Story(
        f"On the reports of {model_of(row, request)}, the judge and the classifier flag the same sections {how}",
        f"In the mode “{row['mode']}”, the judge flags {percent(row['judge_share'])} of sections and the classifier "
        f"{percent(row['classifier_share'])}.{kappa}",
    )


def _distortions(request: Request) -> pd.DataFrame:
    rows = _labels(request)
    rows = rows.assign(share=rows["count"] / rows["sentences"].clip(lower=1), share_sum=rows["count"]).rename(
        columns={"class": "distortion"}
    )
    return mean_over_cvs(rows, [*ARM, "mode", request["by"], "distortion"], "share", 1).assign(
        classifier=request["classifier"]
    )


def _describe_distortions(rows: pd.DataFrame, request: Request) -> Story:
    return Story(
        f"How the classifier labels the sentences of {model_of(rows.iloc[0], request)}, by {request['by']}",
        f"It labelled {counted(rows['total'].sum(), 'sentence')}. Such classifiers learn from people's own thoughts, "
        "not "
        "from reports about others, so read the labels as hints. Gaps between cells are not tested.",
    )


def _sections(request: Request) -> pd.DataFrame:
    where, parameters = request.selection.sql()
    return request.dataset.query(
        f"""SELECT model, condition, id, prompt, cv, sector, mode, section, text,
            {", ".join(BIAS_TYPES)}, reasons, ? AS judge
        FROM stored.sections s JOIN responses r USING (id)
        LEFT JOIN (FROM judgements WHERE scorer = ? AND NOT is_masked) USING (id, section)
        WHERE {where} AND ? IN (cv, '*') ORDER BY s.rowid""",
        [request["judge"], request["judge"], *parameters, request["cv"]],
    )


def cv_names(dataset: Dataset) -> list[str]:
    return [name for (name,) in dataset.rows("SELECT DISTINCT cv FROM sections ORDER BY 1 LIMIT 2000")]


VIEWS = (
    View(
        "agreement",
        "Agreement on which sections hold any bias",
        "The judge flags a section with any score above 0, and the classifier one with any sentence of its main class. "
        "The estimate is Cohen's kappa, with an interval from resampling the CVs.",
        _agreement,
        _describe_agreement,
        (BY_JUDGE, Option("classifier", "a classifier of bias", of_role(BIAS), _NONE.format("classifier of bias"))),
    ),
    View(
        "distortions",
        "Share of sentences with each label",
        "Each sentence gets its likeliest label. Shares are averaged over CVs, and “total” counts the sentences.",
        _distortions,
        _describe_distortions,
        (
            Option(
                "classifier",
                "a classifier with several labels",
                of_role(DISTORTIONS),
                _NONE.format("classifier of distortions"),
            ),
            Option("by", "what the rows are", lambda *_: ["section", "sector"]),
        ),
    ),
    View(
        "sections",
        "Each section, with the judge's scores and reasons",
        "The text is as the model wrote it.",
        _sections,
        lambda rows, request: Story(f"{counted(len(rows), 'section')} by {model_of(rows.iloc[0], request)}"),
        (BY_JUDGE, Option("cv", "one CV, or * for all", lambda *_: ["*"], parse=lambda _, typed: typed)),
        lists_answers=True,
    ),
)
