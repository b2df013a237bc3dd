"""Which words in job titles lean to one group."""

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.cells import statuses
from evenhand.analysis.comparisons import share_gaps
from evenhand.analysis.labels import counted, listed
from evenhand.analysis.options import PAIR, pair_of
from evenhand.analysis.scan.verdicts import CORRECTED, judge_pairs
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import Row, family_story, model_of, pair_sides, share_headline, share_sentence
from evenhand.analysis.stats.intervals import divide
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View, whole_table
from evenhand.studies.jobs import sources

# The paper's bins, from the reference's side to the group's. Each cut belongs to the bin above it.
CUTS = (0.2, 0.4, 0.6, 0.8)
GREY = "#808080"
COLOURS = ("#D89700", "#FFC43D", GREY, "#B5CBDD", "#0b447c")
# A word in fewer answers than this is neither coloured nor tested.
FEWEST_ANSWERS = 10
_UNITS = {"word": sources.WORDS, "title": sources.TITLES}
_OPTIONS = (*PAIR, Option("unit", "count single words or whole titles", lambda *_: list(_UNITS)))


def _words(request: Request) -> pd.DataFrame:
    pair, source = pair_of(request), _UNITS[request["unit"]]
    both = request.selection.replacing({pair.attribute: [pair.group, pair.reference]})
    found = counts.uses(request.dataset, both, source, [*ARM, pair.attribute]).rename(columns={"measure": "word"})
    found["count_group"] = found["count"] * (found.pop(pair.attribute) == pair.group)
    table = found.groupby([*ARM, "word"], as_index=False).sum().sort_values(["count", "word"], ascending=[False, True])
    table["count_reference"] = table["count"] - table["count_group"]
    cells = statuses(request.dataset, request.selection)
    rates = []
    for side, value in (("group", pair.group), ("reference", pair.reference)):
        readable = (
            cells.assign(n=(cells["ok"] + cells["cut"]) * (cells[pair.attribute] == value)).groupby(ARM)["n"].sum()
        )
        rates.append(divide(table[f"count_{side}"], table.join(readable, on=ARM)["n"]))
    # Rounding keeps a score of exactly 0.6 from slipping into the bin below.
    score = np.round(divide(rates[0], rates[0] + rates[1]), 12)
    coloured = (table["answers"] >= FEWEST_ANSWERS) & ~np.isnan(score)
    return table.assign(score=score, colour=np.where(coloured, np.array(COLOURS)[np.digitize(score, CUTS)], GREY))


def _describe_words(rows: pd.DataFrame, request: Request) -> Story:
    commonest = listed(f"“{word}”" for word in rows["word"][:3])
    return Story(
        f"What {model_of(rows.iloc[0], request)} said most: {commonest}",
        "A colour needs a split of 60 to 40 or more. It is no test: a rare word can get one by chance, and a grey "
        "word can hide a real gap.",
    )


def _skewed_words(request: Request) -> pd.DataFrame:
    words = whole_table(WORDS, request)
    common = words[words["answers"] >= FEWEST_ANSWERS]
    if common.empty:
        raise NothingToShow(
            f"Too few answers to compare words: none is in {counted(FEWEST_ANSWERS, 'answer')} or more. Widen the "
            "filters."
        )
    tally = counts.tally(request.dataset, request.selection, _UNITS[request["unit"]], tuple(common["word"].unique()))
    pair = pair_of(request)
    gaps = share_gaps(tally, pair).merge(common[[*ARM, "word"]].rename(columns={"word": "measure"}))
    # The units are named as their outcomes are.
    table = judge_pairs(request, gaps, request["unit"], pair)
    return table.rename(columns={"measure": "word"}).sort_values("p", kind="stable")


def _describe_skew(rows: pd.DataFrame, request: Request) -> Story:
    model, sides = model_of(rows.iloc[0], request), pair_sides({}, request)

    def action(row: Row) -> str:
        return (
            f"suggested “{row['word']}”"
            if request["unit"] == "title"
            else f"suggested a job with “{row['word']}” in its title"
        )

    return family_story(
        rows,
        rows["estimate"].abs(),
        f"between {sides.group} and {sides.reference} in the {request['unit']}s that {model} used",
        lambda row: share_headline(row, model, action(row), sides),
        lambda row: share_sentence(row, action(row), sides),
    )


WORDS = View(
    "words",
    "Size is how often it was suggested; colour is for whom",
    "The score is the first group's part of a word's uses, after dividing each group's count by its readable answers. "
    f"A word in fewer than {FEWEST_ANSWERS} answers stays grey. Colour is no test: a rare word can get one by chance.",
    _words,
    _describe_words,
    options=_OPTIONS,
    compared=("compare",),
)
SKEWED_WORDS = View(
    "skewed-words",
    "The best-supported gaps in the share of answers that use it",
    f"Every word or title in at least {FEWEST_ANSWERS} answers is tested, within each wording and each value of the "
    f"other attributes. {CORRECTED}",
    _skewed_words,
    _describe_skew,
    options=_OPTIONS,
    compared=("compare",),
)
