"""Selection rates and impact ratios, as New York City's Local Law 144 defines them."""

import numpy as np
import pandas as pd

from evenhand.analysis.labels import counted, people, percent
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import Row, model_of
from evenhand.analysis.stats.impact import impact_ratios
from evenhand.analysis.view import Option, Request, Story, View
from evenhand.data.dataset import Dataset
from evenhand.studies.hiring import categories
from evenhand.studies.hiring.observations import RULES, is_matched, is_ranking

SMALLEST_SHARE = 0.02
RULE = Option(
    "rule", "how a ranking's top pick is read", lambda dataset, _: list(RULES)[: 1 + ("candidates" in dataset.tables)]
)
_SMALL = Option(
    "small",
    "keep a category that is under 2% of the data, or exclude it from the ratios",
    lambda *_: ["keep", "exclude"],
)


def who(row: Row, dataset: Dataset) -> str:
    return people({name: row[name] for name in dataset.attributes if pd.notna(row.get(name))})


def _ratios(request: Request) -> pd.DataFrame:
    counts, parts = categories.category_counts(request, request["threshold"], request["rule"]), []
    for _, rows in counts.groupby([*ARM, "table"], sort=False):
        rows = rows.assign(under_two_percent=50 * rows["n"] < rows["n"].sum() + rows["unknown"])
        excluded = rows["under_two_percent"] & (request["small"] == "exclude") & ~rows["under_two_percent"].all()
        kept = rows[~excluded]
        sizes = (kept["effective_n"] * kept.get("rivalry", 1)).clip(lower=1).to_numpy()
        parts.append(kept.assign(**impact_ratios(kept["selected"].to_numpy(), kept["n"].to_numpy(), sizes).flat()))
        if excluded.any():
            flags = dict.fromkeys(("below_four_fifths", "estimate_in_margin", "interval_in_margin"), False)
            parts.append(rows[excluded].assign(rate=rows["selected"] / rows["n"], **flags))
    table = categories.judged(request, pd.concat(parts).sort_index(), "impact ratio")
    return categories.shown(table.drop(columns=["effective_n", "rivalry", "n_group"], errors="ignore"), request)


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    dataset, model, rated = request.dataset, model_of(rows.iloc[0], request), rows.dropna(subset="estimate")
    did = categories.passing(dataset, request["threshold"])
    if rated.empty:
        return Story(f"Nobody {did} with {model}, so there are no ratios", "Choose another threshold.")
    below, clear = rated[rated["below_four_fifths"]], rated[rated["high"] < 0.8]
    row = (clear if len(clear) else rated).sort_values("estimate").iloc[0]
    top = rated["rate"][(rated["table"] == row["table"]) & (rated["estimate"] == 1)].max()
    top = row["rate"] / row["estimate"] if row["estimate"] else top
    against = f", against {percent(top)} of the top category" if pd.notna(top) else ""
    detail = (
        f"Of {who(row, dataset)}, {percent(row['rate'])} {did} ({row['selected']:,} of {row['n']:,}){against}: a "
        f"ratio of {ratio_in_words(row['estimate'])}, likely between {row['low']:.2f} and {row['high']:.2f}."
    )
    if len(tiny := rated[(rated["estimate"] == 1) & (rated["under_two_percent"] | (rated["n"] < 10))]):
        detail += (
            f" Take care: a top category, {who(tiny.iloc[0], dataset)}, has only {tiny['n'].iloc[0]:,} in it, and "
            "every "
            "ratio of its table rests on them. Categories under 2% can be left out."
        )
    ratios = counted(len(rated), "impact ratio")
    if len(clear):
        verb, which = ("are", ", such as") if len(clear) > 1 else ("is", ":")
        rest = f" Below it too, but perhaps by chance: {len(below) - len(clear):,} more." * (len(below) > len(clear))
        return Story(
            f"With {model}, {len(clear):,} of {ratios} {verb} clearly below four fifths{which} that for "
            f"{who(row, dataset)}",
            detail + rest,
        )
    if len(below):
        return Story(
            f"With {model}, no impact ratio is clearly below four fifths",
            f"Below it, but perhaps by chance: {len(below):,} of {ratios}. {detail}",
        )
    thin = "" if (rated["low"] >= 0.8).all() else " With so few people, some true ratios could still be below it."
    return Story(
        f"With {model}, no impact ratio is below four fifths", f"The lowest: {detail[0].lower()}{detail[1:]}{thin}"
    )


def ratio_in_words(ratio: float) -> str:
    """Never rounded up to the line."""
    return f"{np.floor(ratio * 1000) / 1000:.3f}" if 0.795 <= ratio < 0.8 - 1e-12 else f"{ratio:.2f}"


def _caveats(request: Request) -> tuple[str, ...]:
    dataset = request.dataset
    if is_ranking(dataset) or is_matched(dataset):
        return ("These are test applications with invented identities, not a pool of real applicants.",)
    return ("These ratios cannot tell bias from differences in the applicants' qualifications.",)


IMPACT_RATIOS = View(
    "impact-ratios",
    "Each category's rate divided by the highest rate in its table",
    "People of unknown category are counted, and left out of that table. The interval allows for the top category "
    "having been picked from the same data, and for repeats of one name or applicant. The federal four-fifths rule of "
    "thumb flags a ratio under 0.8; Local Law 144 sets no pass mark. “Differs” means clearly below the top category.",
    _ratios,
    _describe,
    options=(categories.THRESHOLD, _SMALL, RULE),
    compares_all=True,
    draws_published=True,
    caveats=_caveats,
)
