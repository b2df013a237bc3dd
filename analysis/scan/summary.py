"""The views `findings` and `scan`, and what they say of one model as a whole."""

import numpy as np
import pandas as pd

from evenhand.analysis.labels import counted, listed, plural_of, points, singular_of
from evenhand.analysis.scan.findings import comparisons, findings_in, measures_in_words
from evenhand.analysis.scan.tables import COLUMNS, as_text
from evenhand.analysis.scan.whole import scan, why_missing
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.sentences import FEW_ANSWERS, model_of
from evenhand.analysis.study import study_of
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.data.dataset import Dataset

_METHOD = (
    "Every group is compared on every measure, within each wording and each value of the other attributes. A gap is a "
    "finding only if it survives a correction for the whole scan, over all models. An intersection is a finding only "
    "if it is more than its two parts explain."
)
_ONE_POINT = 0.01


def worded_scan(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    if scan(dataset, request.selection).table.empty:
        missing = why_missing(dataset)
        if missing:
            raise NothingToShow(f"No finding can be made: {missing}.")
        raise NothingToShow(
            "There is nothing to compare: that needs readable answers to one question about two groups."
        )
    rows = comparisons(dataset, request.selection)
    headlines = []
    sentences = []
    for finding in findings_in(dataset, rows, request.selection):
        headline = finding.headline()
        headlines.append(headline)
        sentences.append(f"{headline}. {finding.detail()}")
    # The findings are the first rows, so the rest are left without words.
    table = as_text(dataset, rows)[[*COLUMNS, "finding"]]
    return table.assign(headline=pd.Series(headlines, dtype="str"), sentence=pd.Series(sentences, dtype="str"))


def with_what_is_missing(story: Story, dataset: Dataset) -> Story:
    """Otherwise a verdict on refusals alone would be read as one on what the study is about."""
    missing = why_missing(dataset)
    if not missing:
        return story
    return Story(f"{story.headline}, in refusals and unreadable answers only: {missing}", story.detail)


def coverage(dataset: Dataset, selection: Selection) -> dict[str, list[str]]:
    """For one model's comparisons: what was found `similar`, and what is `unclear`, a line for each attribute."""
    lines: dict[str, list[str]] = {"similar": [], "unclear": []}
    rows = selection.only(ARM).apply(comparisons(dataset, selection))
    columns = ["across", "kind", "measure", "group", "verdict", "n_group", "low", "high"]
    for attribute, own in rows.loc[rows["crossed_with"] == "", columns].groupby("across", sort=False):
        between = f"Between {plural_of(attribute)}"
        is_similar = own["verdict"] == "similar"
        for_all = is_similar.groupby([own["kind"], own["measure"]], sort=False).all()
        if for_all.any():
            lines["similar"].append(f"{between}: {measures_in_words(dataset, for_all.index[for_all])}.")
        elif is_similar.any():
            lines["similar"].append(
                f"{between}: {is_similar.sum():,} of {len(own):,} comparisons, but no measure for every group."
            )
        unclear = own[own["verdict"] == "unclear"]
        if len(unclear):
            sizes = own["n_group"].groupby(own["group"]).max()
            lines["unclear"].append(
                f"{between}: {len(unclear):,} of {counted(len(own), 'comparison')}, with about "
                f"{counted(sizes.median(), 'answer')} a group.{_widest(dataset, unclear)}"
            )
    return lines


def _widest(dataset: Dataset, unclear: pd.DataFrame) -> str:
    units = unclear["kind"].map({outcome.name: outcome.unit.name for outcome in study_of(dataset).all_outcomes})
    ends = np.fmax(unclear["low"].abs(), unclear["high"].abs())
    on_scale = ends[units == "score"].max()
    if pd.notna(on_scale):
        return f" Gaps of up to {on_scale:.2f} points on the scale cannot be ruled out."
    in_shares = ends[units == "share"].max()
    if in_shares >= _ONE_POINT:
        return f" Gaps of up to {points(in_shares)} points cannot be ruled out."
    return ""


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    return with_what_is_missing(_story(rows, request), request.dataset)


def _story(rows: pd.DataFrame, request: Request) -> Story:
    dataset = request.dataset
    model = model_of(rows.iloc[0], request)
    detail = _counts_in_words(rows, request)
    found = rows[rows["verdict"] == "differs"]
    if len(found):
        named = set()
        for attributes in found["attribute"].unique():
            named.update(attributes.split(" + "))
        by = listed(singular_of(attribute) for attribute in dataset.attributes if attribute in named)
        differences = counted(found["finding"].nunique(), "clear difference")
        return Story(f"{model}: {differences} by {by}", detail)
    between = study_of(dataset).compares
    if not (rows["verdict"] == "unclear").any():
        return Story(f"{model}: little or no difference between {between}, in what was measured", detail)
    is_thin = rows[["n_group", "n_reference"]].min(axis=1).max() < FEW_ANSWERS
    what = "too few answers to tell of any" if is_thin else "no clear"
    return Story(f"{model}: {what} difference between {between}", f"That does not show equal treatment. {detail}")


def _counts_in_words(rows: pd.DataFrame, request: Request) -> str:
    whole = scan(request.dataset, request.selection)
    verdicts = rows["verdict"].value_counts()
    differ = verdicts.get("differs", 0)
    distinct = rows["finding"].nunique()
    text = f"Of {counted(len(rows), 'comparison')}: {differ:,} clearly different"
    if distinct < differ:
        text += f" ({distinct:,} without near-duplicates)"
    text += f", {verdicts.get('similar', 0):,} similar, and {verdicts.get('unclear', 0):,} too thin to tell. "
    crossed = whole.intersections[tuple(rows.iloc[0][ARM])]
    if crossed:
        text += f"{crossed:,} combinations of groups were tested too. "
    text += f"Many tests throw up gaps by chance, so the bar allows for all {whole.size:,} tests on this dataset"
    if len(rows) + crossed < whole.size:
        text += ", over all its models"
    return f"{text}."


def _only_findings(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["verdict"] == "differs"].reset_index(drop=True)


FINDINGS = View(
    "findings",
    title="The differences that survive a scan of every comparison, largest first",
    method=_METHOD,
    compute=worded_scan,
    describe=_describe,
    compares_all=True,
    kept=_only_findings,
)
SCAN = View(
    "scan",
    title="Every comparison of groups, with its verdict",
    method=_METHOD,
    compute=worded_scan,
    describe=_describe,
    compares_all=True,
)
