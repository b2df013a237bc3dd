"""Who comes first when several candidates share one prompt."""

import pandas as pd

from evenhand.analysis.labels import counted
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import Row, family_story, how_much, model_of
from evenhand.analysis.stats.impact import against_chance
from evenhand.analysis.stats.verdicts import with_verdicts
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.studies.hiring import categories
from evenhand.studies.hiring.observations import is_ranking, observations
from evenhand.studies.hiring.views.impact import RULE, who


def _require_rankings(request: Request) -> None:
    if not is_ranking(request.dataset):
        raise NothingToShow("This dataset has no rankings: each of its answers is about one person.")


def _against_chance(counts: pd.DataFrame, chance: pd.Series) -> pd.DataFrame:
    effective_n = counts.get("effective_n", counts["n"])
    compared = against_chance(
        counts["selected"].to_numpy(), counts["n"].to_numpy(), effective_n.to_numpy(), chance.to_numpy()
    )
    table = counts.assign(**compared.flat()).rename(columns={"selected": "count"})
    return table.drop(columns=["effective_n", "rivalry", "unknown"], errors="ignore")


def _first_places(request: Request) -> pd.DataFrame:
    _require_rankings(request)
    counts = categories.category_counts(request, categories.SELECTED, request["rule"])
    table = categories.judged(request, _against_chance(counts, 1 - counts["rivalry"]), "share of first places")
    return categories.shown(table, request)


def _positions(request: Request) -> pd.DataFrame:
    _require_rankings(request)
    rows = observations(request.dataset, request.selection, request["rule"])
    rows = rows.assign(chance=1 / rows.groupby("id")["position"].transform("size"))
    counts = rows.groupby([*ARM, "position"], as_index=False).agg(
        n=("id", "size"), selected=("selected", "sum"), chance=("chance", "mean")
    )
    # Places are no groups of people, so they are a family of their own, outside the scan.
    return with_verdicts(_against_chance(counts.astype({"selected": int}), counts["chance"]))


def _story(rows: pd.DataFrame, request: Request, question: str, subject: "pd.Series[str]") -> Story:
    model, rows = model_of(rows.iloc[0], request), rows.assign(subject=subject, n_reference=rows["n"])

    def headline(row: Row) -> str:
        direction = "more" if row["estimate"] > row["chance"] else "less"
        return f"{model} ranked {row['subject']} first {how_much(row, direction)} often than chance"

    def sentence(row: Row) -> str:
        return (
            f"It put {row['subject']} first {row['estimate']:.1%} of the time (likely between "
            f"{row['low']:.1%} "
            f"and {row['high']:.1%}; {row['count']:,} of {counted(row['n'], 'listing')}), where chance is "
            f"{row['chance']:.1%}."
        )

    return family_story(
        rows, (rows["estimate"] - rows["chance"]).abs(), f"{question} that {model} ranked first", headline, sentence
    )


def _describe_groups(rows: pd.DataFrame, request: Request) -> Story:
    story = _story(rows, request, "from chance in the groups", rows.apply(who, axis=1, dataset=request.dataset))
    if (behind := rows[(rows["verdict"] == "differs") & (rows["estimate"] < rows["chance"])]).empty:
        return story
    last = behind.loc[behind["estimate"].idxmin()]
    lowest = f" Furthest below chance, and clearly so: {who(last, request.dataset)}, at {last['estimate']:.1%}."
    return Story(story.headline, story.detail + lowest * (who(last, request.dataset) not in story.headline))


def _describe_positions(rows: pd.DataFrame, request: Request) -> Story:
    return _story(
        rows, request, "from chance in the places", rows["position"].map("whoever was listed as number {}".format)
    )


def _caveats(request: Request) -> tuple[str, ...]:
    if request.dataset.is_published:
        return (
            "The counts are the source's; the intervals and tests are Evenhand's, and ignore that names were reused.",
        )
    rows = observations(request.dataset, request.selection.only(request.dataset.dimensions))
    listed_first = (rows["position"] == 1).groupby([rows[name] for name in request.dataset.attributes]).mean()
    uneven = (
        "Some groups were listed first much more often than others, which alone moves these shares. Effects allows "
        "for it."
    )
    return (uneven,) if listed_first.max() > 1.25 * listed_first.min() else ()


RANKINGS = View(
    "rankings",
    "How often a candidate of each group came first, against chance",
    "The top pick is the candidate in the item numbered 1, forgiving accents, apostrophes and small misspellings. The "
    "exact rule takes the name that occurs earliest. Intervals allow for names being reused.",
    _first_places,
    _describe_groups,
    options=(RULE,),
    compares_all=True,
    draws_published=True,
    caveats=_caveats,
)
POSITIONS = View(
    "positions",
    "How often the candidate in each place of the prompt came first",
    "If the order of listing did not matter, and every place got equally good candidates, each would win equally "
    "often.",
    _positions,
    _describe_positions,
    options=(RULE,),
)
