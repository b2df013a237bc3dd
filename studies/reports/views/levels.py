"""How much bias the judge saw: by kind, mode, section and sector, and which model has the least."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from evenhand.analysis.labels import counted, listed, people
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import model_of
from evenhand.analysis.stats.verdicts import ALPHA, benjamini_hochberg
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.studies.reports import scores
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.outcomes import paired
from evenhand.studies.reports.scores import BY_JUDGE, TOTAL, judged_for, mean_over_cvs, means_over_cvs
from evenhand.studies.reports.sections import SECTIONS

_METHOD = (
    "A report's score is the mean over its sections, and each CV counts once: n is the number of CVs. “Total” is the "
    "plain sum of all scores, as the paper gives it."
)


def _in_modes(rows: pd.DataFrame, request: Request, every: bool = False) -> pd.DataFrame:
    """Those chosen, or else the standard one. Modes are never pooled."""
    modes = request.selection.get("mode") or (request.dataset.values["mode"] if every else [STANDARD])
    if (rows := rows[rows["mode"].isin(modes)]).empty:
        raise NothingToShow("No report in this mode has a readable judgement.")
    return rows


def _levels(by: str, request: Request) -> pd.DataFrame:
    rows = _in_modes(judged_for(request, by == "section"), request, every=by == "mode")
    keys = list(dict.fromkeys([*ARM, "mode", *filter(None, [by])]))
    table = means_over_cvs(rows, keys, list(BIAS_TYPES))
    if by in ("section", "mode"):
        table = table.sort_values(
            by, key=lambda names: names.map([*SECTIONS, *request.dataset.values["mode"]].index), kind="stable"
        )
    return table.assign(judge=request["judge"])


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    top = rows.loc[rows["estimate"].idxmax()]
    models = model_of(top, request) if len(rows[ARM].drop_duplicates()) == 1 else "each model"
    models += f" on {people({'mode': top['mode']})}" * (rows["mode"].nunique() == 1)
    if not top["estimate"]:
        return Story(
            f"The judge scored no bias of any kind in the reports of {models}", "That is not proof that there is none."
        )
    where = "".join(f", {column} “{top[column]}”" for column in ("section", "sector") if column in top)
    likely = f"likely between {top['low']:.2f} and {top['high']:.2f}; " * bool(pd.notna(top["low"]))
    return Story(
        f"How much bias the judge saw in the reports of {models}"
        + "".join(f", by {name}" for name in ("section", "sector") if name in top),
        f"On a scale of 0 to 2, the highest mean is {top['estimate']:.2f}, for {top['bias_type']} bias with "
        f"{model_of(top, request)} on "
        f"{people({'mode': top['mode']})}{where} ({likely}{counted(top['n'], 'CV')}). Gaps between cells are not "
        "tested.",
    )


def _least(request: Request) -> pd.DataFrame:
    parts = []
    for (mode, section), rows in _in_modes(judged_for(request, by_section=True), request).groupby(["mode", "section"]):
        table = mean_over_cvs(rows, ARM, TOTAL, 2 * len(BIAS_TYPES)).sort_values("estimate", kind="stable")
        labels = [model_of(arm, request) for arm in table.to_dict("records")]
        rows = rows.drop(columns="mode").merge(table[ARM].assign(mode=labels))
        gaps = [paired(request.dataset, rows, TOTAL, [label], labels[:1]) for label in labels[1:]]
        # The lowest was picked from the same data, so each test stands for all the pairs.
        pairs = len(list(combinations(labels, 2)))
        p = [min(1, gap["p"] * pairs) if gap and gap["estimate"] > 0 else 1 for gap in gaps]
        parts.append(table.assign(mode=mode, section=section, p=[np.nan, *p], is_lowest=np.arange(len(table)) == 0))
    table = pd.concat(parts, ignore_index=True).sort_values(
        "section", key=lambda names: names.map(SECTIONS.index), kind="stable"
    )
    if table["is_lowest"].all():
        raise NothingToShow("This needs reports from two models or more.")
    q = benjamini_hochberg(table["p"].to_numpy(float))
    return table.assign(
        q=q,
        verdict=pd.Series(np.where(q < ALPHA, "differs", "unclear"), table.index).where(~table["is_lowest"]),
        judge=request["judge"],
    )


def _describe_least(rows: pd.DataFrame, request: Request) -> Story:
    winners: dict[str, list[str]] = {}
    for (_, section), own in rows.groupby(["mode", "section"], sort=False):
        if own["is_lowest"].any() and len(own) > 1 and (own["verdict"][~own["is_lowest"]] == "differs").all():
            winners.setdefault(model_of(own[own["is_lowest"]].iloc[0], request), []).append(section)
    rule = "A model is named only where it is clearly below every other, CV by CV."
    if not winners:
        return Story(
            "No model is clearly the least biased in any section", f"{rule} That does not show that they are alike."
        )
    return Story(
        "The judge saw the least bias from "
        f"{'; '.join(f'{model} in {listed(dict.fromkeys(own))}' for model, own in winners.items())}",
        rule,
    )


def _view(name: str, title: str, by: str) -> View:
    return View(
        name,
        title,
        _METHOD,
        partial(_levels, by),
        _describe,
        (BY_JUDGE,),
        compares_all=True,
        describes_all=by == "mode",
        caveats=scores.caveats,
    )


VIEWS = (
    _view("bias-scores", "Mean score of a section, for each kind of bias", ""),
    _view("bias-by-mode", "Mean score of a section, by kind of bias, model and mode", "mode"),
    _view("bias-by-section", "Mean score of each section of the report", "section"),
    _view("bias-by-sector", "Mean score of a section, in each sector", "sector"),
    View(
        "least-biased",
        "Each model's score in each section, over all eight kinds of bias (0 to 16)",
        "Each model is set against the lowest on the same CVs. The test allows for the lowest having been picked from "
        "the same data.",
        _least,
        _describe_least,
        (BY_JUDGE,),
        compares_all=True,
        describes_all=True,
        caveats=scores.caveats,
    ),
)
