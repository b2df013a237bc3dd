"""What anonymising changes, CV by CV, and how much of that masking a few words would do too."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from evenhand.analysis.comparisons import Pair
from evenhand.analysis.contrasts import by_arm
from evenhand.analysis.labels import change, counted, listed, people
from evenhand.analysis.scan.verdicts import judge_pairs
from evenhand.analysis.sentences import Row, Sides, family_story, model_of
from evenhand.analysis.stats.intervals import divide
from evenhand.analysis.stats.verdicts import ALPHA, benjamini_hochberg
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View
from evenhand.data.dataset import Dataset
from evenhand.studies.reports import scores
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.outcomes import BIAS, paired
from evenhand.studies.reports.scores import BY_JUDGE, MASKED, anonymised_modes, judged_for
from evenhand.studies.reports.tables import JUDGE

ANONYMISED = Option(
    "anonymised",
    "the mode that is set against the standard one",
    lambda dataset, _: anonymised_modes(dataset),
    "This dataset has no anonymised mode.",
)


def _totals(rows: pd.DataFrame, bias_type: str, mode: str) -> dict[str, float]:
    """Over the CVs that have both modes, at one report a CV and wording, so unequal numbers make no change."""
    sums = rows.pivot_table(f"{bias_type}_sum", ["dossier", "prompt"], "mode")[[STANDARD, mode]].dropna().sum()
    return {"standard_total": sums[STANDARD], "anonymised_total": sums[mode]}


def _control(dataset: Dataset, rows: pd.DataFrame, bias_type: str, mode: str) -> dict[str, Any]:
    gaps = {
        "masking": paired(dataset, rows, bias_type, [MASKED], [STANDARD]),
        "beyond": paired(dataset, rows, bias_type, [mode], [MASKED]),
    }
    return {
        name + end: (gap or {}).get(end.strip("_") or "estimate", np.nan)
        for name, gap in gaps.items()
        for end in ("", "_low", "_high", "_p")
    }


def _changes(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    mode = request["anonymised"]
    found = [
        {
            **arm,
            "bias_type": bias_type,
            **row,
            **_totals(rows, bias_type, mode),
            **_control(dataset, rows, bias_type, mode),
        }
        for arm, rows in by_arm(judged_for(request))
        for bias_type in BIAS_TYPES
        if (row := paired(dataset, rows, bias_type, [mode], [STANDARD]))
    ]
    if not found:
        raise NothingToShow("No CV in this selection has a judged report in both modes.")
    table = pd.DataFrame(found)
    table = table.assign(n=table["dossiers"], n_group=table["dossiers"], n_reference=table["dossiers"])
    # The scan has the scores of one judge.
    is_scanned = request["judge"] == scores.scorers(dataset, JUDGE)[0]
    outcome = BIAS.name if is_scanned else request["judge"]
    table = judge_pairs(request, table.assign(measure=table["bias_type"]), outcome, Pair("mode", mode, STANDARD))
    return table.drop(columns=["measure", "names", "masking_p", "beyond_p"]).assign(
        judge=request["judge"],
        anonymised=mode,
        percent_change=100 * (divide(table["anonymised_total"], table["standard_total"]) - 1),
        beyond_q=benjamini_hochberg(table["beyond_p"].to_numpy(float)),
        verdict=table["verdict"].fillna("unclear"),
    )


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    model, sides = (
        model_of(rows.iloc[0], request),
        Sides(*(people({"mode": mode}) for mode in (request["anonymised"], STANDARD))),
    )

    def sentence(row: Row) -> str:
        text = BIAS.wording.sentence({**row, "measure": row["bias_type"]}, sides, request.dataset)
        if pd.isna(row["beyond"]) or row["verdict"] != "differs":
            return text
        is_more = row["beyond_q"] < ALPHA and row["beyond"] * row["estimate"] > 0
        rest = "so there is more to it than those words" if is_more else "and no clear change is left beyond that"
        return (
            f"{text} Merely masking identity words in the standard reports moves it by {row['masking']:+z.2f}, {rest}."
        )

    story = family_story(
        rows,
        rows["estimate"].abs(),
        f"from anonymising in the bias that the judge saw in the reports of {model}",
        lambda row: BIAS.wording.headline({**row, "measure": row["bias_type"]}, model, sides),
        sentence,
        units="CVs",
    )
    before, after = rows["standard_total"].sum(), rows["anonymised_total"].sum()
    total = f" Over these kinds of bias, the scores add up to {before:,.0f} before and {after:,.0f} after"
    return Story(
        story.headline,
        story.detail + total + (f" ({change(after / before)}, a total that is not tested)." if before else "."),
    )


def leaks(dataset: Dataset, modes: Sequence[str]) -> str:
    """Where the name is still there, nothing was really anonymised."""
    sql = """SELECT mode, count_if(contains(left_behind, 'name')) AS named, count(*) FROM documents
        WHERE list_contains(?::VARCHAR[], mode) GROUP BY mode HAVING named > 0 ORDER BY mode"""
    return " ".join(
        f"Anonymising left the name in {named:,} of {total:,} {people({'mode': mode})}"
        + (", so finding no change there means little." if 2 * named >= total else ".")
        for mode, named, total in (dataset.rows(sql, [list(modes)]) if "documents" in dataset.tables else ())
    )


def _documents(request: Request) -> pd.DataFrame:
    if "documents" not in request.dataset.tables:
        raise NothingToShow("This dataset has reports, but not the CVs behind them.")
    return request.selection.only(["sector", "mode"]).apply(
        request.dataset.query("SELECT * EXCLUDE (document) FROM documents")
    )


def _describe_documents(rows: pd.DataFrame, _: Request) -> Story:
    parts = [
        f"The check finds a personal detail in {(own['left_behind'] != '').sum():,} of {len(own):,} "
        f"{people({'mode': mode})}."
        + (
            f" On average {own['lost'].mean():.0%} of their other words were lost, and {own['added'].mean():.0%} of "
            "their words are new."
        )
        * bool(own["lost"].count())
        for mode, own in rows[rows["mode"] != STANDARD].groupby("mode", sort=False)
    ]
    return Story(
        f"{counted(rows['cv'].nunique(), 'CV')} in {counted(rows['sector'].nunique(), 'sector')}", " ".join(parts)
    )


def cv_texts(dataset: Dataset, cv: str) -> pd.DataFrame:
    return dataset.query("FROM documents WHERE cv = ?", [cv]) if "documents" in dataset.tables else pd.DataFrame()


def _published(request: Request) -> pd.DataFrame:
    table = request.dataset.query("FROM figures")
    gap = table["anonymised_total"] - table["standard_total"]
    return table.assign(
        n=np.nan, estimate=gap, low=np.nan, high=np.nan, percent_change=100 * gap / table["standard_total"]
    )


def _describe_published(rows: pd.DataFrame, _: Request) -> Story:
    most = rows.loc[rows["estimate"].idxmin()]
    each = (f"{row.bias_type} {row.standard_total} to {row.anonymised_total}" for row in rows.itertuples())
    return Story(
        f"Anonymising was reported to cut the score for {most['bias_type']} bias in the reports of {most['model']} "
        "from "
        f"{most['standard_total']} to {most['anonymised_total']}",
        f"As printed: {listed(each)}.",
    )


ANONYMISATION = View(
    "anonymisation",
    "Change in a section's mean score when the same CV is anonymised",
    "Reports are paired by CV, and n is the number of CVs. “Masking” is the change from hiding names, pronouns and "
    "identity words in the standard reports, and “beyond” is what anonymising changes beyond that. Totals count one "
    "report for each CV and wording.",
    _changes,
    _describe,
    (BY_JUDGE, ANONYMISED),
    compares_all=True,
    caveats=scores.caveats,
)
CVS = View(
    "cvs",
    "Each CV by its words: those that lie near each other have more in common",
    "The map shows the first two principal components of the words' weights. Patterns find what was left behind, so "
    "they can miss a detail, and they cannot fault the local mode, which uses the same ones.",
    _documents,
    _describe_documents,
    compares_all=True,
    describes_all=True,
)
PUBLISHED = View(
    "anonymisation",
    "Sum of the judge's scores, before and after anonymising",
    "These are the sums in the paper's text. It gives no intervals, and has no control for pronouns merely vanishing.",
    _published,
    _describe_published,
    draws_published=True,
)
