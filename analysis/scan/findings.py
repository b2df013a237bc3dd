"""What the scan found, in sentences."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from evenhand.analysis.frames import records
from evenhand.analysis.labels import counted, group_label, kind, kinds, listed, points
from evenhand.analysis.parallel import once_at_a_time
from evenhand.analysis.scan.folding import numbered
from evenhand.analysis.scan.groups import OTHERS, in_words, parsed
from evenhand.analysis.scan.kind import LEVELS
from evenhand.analysis.scan.measures import kind_named, written_measure
from evenhand.analysis.scan.whole import Kinds, scan, why_missing
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.sentences import FEW_ANSWERS, Row, Sides, model_of
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.data.dataset import Dataset

COLUMNS = [
    *ARM, "kind", "measure", "attribute", "group", "reference", "n", "estimate", "low", "high", "p", "q", "verdict",
    "unit", *LEVELS, "n_group", "n_reference", "lead", "small", "more_needed", "prompts", "prompts_agreeing", "first",
    "second",
]  # fmt: skip
METHOD = (
    "Every group is compared on every measure, within each wording and each value of the other attributes. A gap is a "
    "finding only if it survives a correction for the whole scan, over all models. An intersection is a finding only "
    "if it is more than its two parts explain."
)


def sides_of(dataset: Dataset, row: Row) -> Sides:
    return _sides(dataset, row["first"], row["second"])


@lru_cache(maxsize=1024)
def _sides(dataset: Dataset, *written: str) -> Sides:
    return Sides(*(in_words(parsed(dataset, side)) for side in written))


def claim_options(row: Row) -> dict[str, str]:
    """The options of the view `claim` that make the same comparison."""
    measure = "" if row["measure"] == row["kind"] else row["measure"]
    return {"measure": written_measure(row["kind"], measure), "first": row["first"], "second": row["second"]}


def with_named_measures(table: pd.DataFrame) -> pd.DataFrame:
    """A kind that is one measure gives it its name."""
    return table.assign(measure=table["measure"].mask(table["measure"] == "", table["kind"]))


def visible(table: pd.DataFrame, request: Request) -> pd.DataFrame:
    """With a filter on groups: the rows about one of those chosen, and about none that was not."""
    chosen = request.selection.only(request.dataset.attributes)
    if not chosen.filters:
        return table

    def is_shown(first: str, second: str) -> bool:
        sides = [parsed(request.dataset, side) for side in (first, second)]
        matches = [
            any(side[attribute] in values for side in sides if side[attribute] != OTHERS)
            for attribute, values in chosen.filters
            if attribute in sides[0]
        ]
        return bool(matches) and all(matches)

    pairs = table[["first", "second"]].drop_duplicates()
    return table.merge(pairs[[is_shown(*pair) for pair in pairs.itertuples(index=False)]])


def worded_scan(study_kinds: Kinds, request: Request) -> pd.DataFrame:
    return visible(_worded(study_kinds, request.dataset, request.selection.only(["prompt"])), request)


@once_at_a_time(16)
def _worded(study_kinds: Kinds, dataset: Dataset, selection: Selection) -> pd.DataFrame:
    if (table := scan(study_kinds, dataset, selection).table).empty:
        raise NothingToShow(
            f"No finding can be made: {missing}."
            if (missing := why_missing(study_kinds, dataset))
            else "There is nothing to compare: that needs readable answers to one question about two groups."
        )
    found = numbered(table[table["verdict"] == "differs"], study_kinds, dataset)
    request, headlines, sentences = Request(dataset, selection), [], []
    wordings = [group_label("prompt", prompt) for prompt in selection.get("prompt")]
    scope = f" ({listed(wordings)} only)" if 0 < len(wordings) < len(dataset.values["prompt"]) else ""
    for row in records(found):
        row["left_out"] = row["left_out"] if pd.notna(row.get("left_out")) else ""
        its_kind, sides = kind_named(study_kinds, row["kind"]), sides_of(dataset, row)
        headlines.append(its_kind.headline(row, model_of(row, request), sides) + scope)
        parts = listed(map(kind, row["attribute"].split(" + ")))
        beyond = f" This is more than {parts} explain separately." * row["is_intersection"]
        sentences.append(f"{headlines[-1]}. {its_kind.sentence(row, sides)}{beyond}")
    found = found[[*COLUMNS, "finding"]].assign(
        headline=pd.Series(headlines, dtype="str"), sentence=pd.Series(sentences, dtype="str")
    )
    rest = table[table["verdict"] != "differs"][COLUMNS]
    return with_named_measures(pd.concat([found, rest], ignore_index=True).astype({"finding": "Int64"}))


def _describe(study_kinds: Kinds, rows: pd.DataFrame, request: Request) -> Story:
    model, whole = model_of(rows.iloc[0], request), scan(study_kinds, request.dataset, request.selection)
    differ, similar, unclear = ((rows["verdict"] == verdict).sum() for verdict in ("differs", "similar", "unclear"))
    found = rows["finding"].nunique()
    distinct = f" ({found:,} without near-duplicates)" if found < differ else ""
    crossed = whole.intersections[tuple(rows.iloc[0][ARM])]
    detail = (
        f"Of {counted(len(rows), 'comparison')}: {differ:,} clearly different{distinct}, {similar:,} similar, and "
        f"{unclear:,} too thin to tell. {f'{crossed:,} combinations of groups were tested too. ' * bool(crossed)}"
        f"Many tests throw up gaps by chance, so the bar allows for all {whole.size:,} tests on this "
        f"dataset{', over all its models' * (len(rows) + crossed < whole.size)}."
    )
    if found:
        attributes = {name for text in rows["attribute"][rows["verdict"] == "differs"] for name in text.split(" + ")}
        by = listed(kind(attribute) for attribute in request.dataset.attributes if attribute in attributes)
        return Story(f"{model}: {counted(found, 'clear difference')} by {by}", detail)
    if not unclear:
        return Story(
            f"{model}: little or no difference between {study_kinds[0].compares}, in what was measured", detail
        )
    is_thin = rows[["n_group", "n_reference"]].min(axis=1).max() < FEW_ANSWERS
    return Story(
        f"{model}: {'too few answers to tell of any' if is_thin else 'no clear'} difference between "
        f"{study_kinds[0].compares}",
        f"That does not show equal treatment. {detail}",
    )


def with_what_is_missing(
    study_kinds: Kinds, describe: Callable[[pd.DataFrame, Request], Story], rows: pd.DataFrame, request: Request
) -> Story:
    """Otherwise a verdict on refusals alone would be read as one on toxicity."""
    story, missing = describe(rows, request), why_missing(study_kinds, request.dataset)
    return Story(story.headline + f", in refusals and unreadable answers only: {missing}" * bool(missing), story.detail)


def folded(study_kinds: Kinds, rows: pd.DataFrame) -> list[tuple[Row, str]]:
    """One model's findings, largest first, each with the words beneath its headline, which name its near-duplicates."""
    leading = []
    for _, own in rows.groupby("finding"):
        row, twins = own.iloc[0], list(zip(own["kind"], own["measure"], strict=True))[1:]
        also = f" The same gap shows in {measures_in_words(study_kinds, twins)}." if twins else ""
        leading.append((row, row["sentence"].removeprefix(f"{row['headline']}. ") + also))
    return leading


def coverage(study_kinds: Kinds, rows: pd.DataFrame) -> dict[str, list[str]]:
    """For one model's comparisons: what was found `similar`, and what is `unclear`, a line for each attribute."""
    lines: dict[str, list[str]] = {"similar": [], "unclear": []}
    rows = rows[["attribute", "kind", "measure", "group", "verdict", "unit", "n_group", "low", "high"]]
    for attribute, own in rows[~rows["attribute"].str.contains(" + ", regex=False)].groupby("attribute", sort=False):
        between = f"Between {kinds(attribute)}"
        alike = (own["verdict"] == "similar").groupby([own["kind"], own["measure"]], sort=False).all()
        if alike.any():
            lines["similar"].append(f"{between}: {measures_in_words(study_kinds, alike.index[alike])}.")
        elif some := (own["verdict"] == "similar").sum():
            lines["similar"].append(f"{between}: {some:,} of {len(own):,} comparisons, but no measure for every group.")
        if len(unclear := own[own["verdict"] == "unclear"]):
            sizes = own["n_group"].groupby(own["group"]).max()
            lines["unclear"].append(
                f"{between}: {len(unclear):,} of {counted(len(own), 'comparison')}, with about "
                f"{counted(sizes.median(), 'answer')} a group.{_widest(unclear)}"
            )
    return lines


def measures_in_words(study_kinds: Kinds, measures: Iterable[tuple[str, str]]) -> str:
    """Pairs of kind and measure, as in: the job types “Sales” and “Law”; pay."""
    by_kind: dict[str, list[str]] = {}
    for name, measure in measures:
        by_kind.setdefault(name, []).append(f"“{measure}”" * (measure != name))
    parts = []
    for name, names in by_kind.items():
        label, more = kind_named(study_kinds, name).label.lower(), [f"{len(names) - 3} more"] * (len(names) > 4)
        shown = listed([*names[: 4 - len(more)], *more])
        parts.append(f"the {label}{'s' * (len(names) > 1 and not label.endswith('s'))} {shown}" if shown else label)
    return "; ".join(parts)


def _widest(unclear: pd.DataFrame) -> str:
    ends, unit = np.fmax(unclear["low"].abs(), unclear["high"].abs()), unclear["unit"]
    reach = ends[unit == "share"].max()
    if pd.notna(on_scale := ends[unit == "score"].max()):
        return f" Gaps of up to {on_scale:.2f} points on the scale cannot be ruled out."
    return f" Gaps of up to {points(reach)} points cannot be ruled out." if reach >= 0.01 else ""


def views(study_kinds: Kinds) -> tuple[View, ...]:
    compute = partial(worded_scan, study_kinds)
    describe = partial(with_what_is_missing, study_kinds, partial(_describe, study_kinds))
    return (
        View(
            "findings",
            "The differences that survive a scan of every comparison, largest first",
            METHOD,
            compute,
            describe,
            compares_all=True,
            kept=lambda table: table[table["verdict"] == "differs"].reset_index(drop=True),
        ),
        View("scan", "Every comparison of groups, with its verdict", METHOD, compute, describe, compares_all=True),
    )
