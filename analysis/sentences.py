"""Turns comparisons into sentences that claim no more than was measured."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.labels import about, change, counted, dollars, kinds, model_label, people, percent, points
from analysis.view import Request, Story

Row = Mapping[str, Any]
# With fewer answers than this in a group, a view is worded, and a cell drawn, as too thin to tell.
FEW_ANSWERS = 20


@dataclass(frozen=True)
class Sides:
    """Who a row compares, in the words of a sentence."""

    group: str
    reference: str


def model_of(row: Row, request: Request) -> str:
    name = model_label(request.dataset, row["model"])
    return f"{name} ({row['condition']})" if len(request.dataset.values.get("condition", ())) > 1 else name


def pair_sides(row: Row, request: Request) -> Sides:
    shared = _groups_in(row, request)
    return Sides(*(people(shared | {request["compare"]: request[side]}) for side in ("group", "reference")))


def sides_against_others(row: Row, request: Request, attribute: str) -> Sides:
    groups = _groups_in(row, request)
    others = people({name: value for name, value in groups.items() if name != attribute})
    return Sides(
        people(groups), f"{others} {'from' if attribute == 'nationality' else 'of'} the other {kinds(attribute)}"
    )


def share_headline(row: Row, model: str, action: str, sides: Sides) -> str:
    """`action` is what the model did, such as "suggested teaching jobs"."""
    direction = "more" if row["rate"] > row["reference_rate"] else "less"
    return (
        f"{model} {action} {_if_small(row, 'slightly')}{direction} often for {sides.group} than for "
        f"{sides.reference}{_in_wording(row)}"
    )


def share_sentence(row: Row, action: str, sides: Sides) -> str:
    gap = row["rate"] - row["reference_rate"]
    ends = (row["difference_low"], row["difference_high"]) if "difference_low" in row else (row["low"], row["high"])
    low, high = sorted(end if gap >= 0 else -end for end in ends)
    return (
        f"The model {action} in {percent(row['rate'])} of answers about {sides.group} and "
        f"{percent(row['reference_rate'])} of answers about {sides.reference}{_in_wording(row)} (a "
        f"{_if_small(row, 'small')}gap of {points(abs(gap))} points, likely between {points(low)} and "
        f"{points(high)}; {_answers(row)}).{_qualifiers(row)}"
    )


def pay_headline(row: Row, model: str, pay: str, sides: Sides) -> str:
    direction = "higher" if row["higher"] > row["lower"] else "lower"
    return (
        f"{model} suggested {_if_small(row, 'slightly')}{direction} {pay} for {sides.group} than for "
        f"{sides.reference}{_in_wording(row)}"
    )


def pay_sentence(row: Row, pay: str, sides: Sides) -> str:
    """Always quotes pairs of answers: tied salaries can differ by rank while their medians are the same."""
    ratio, low, high = (
        row[key] for key in (("ratio", "ratio_low", "ratio_high") if "ratio" in row else ("estimate", "low", "high"))
    )
    pairs = (
        f"Set an answer about {sides.group} beside one about {sides.reference}{_in_wording(row)}, and the first names "
        f"higher {pay} {percent(row['higher'])} of the time and lower {percent(row['lower'])}"
    )
    averages_agree = low > 1 if row["higher"] > row["lower"] else high < 1
    if pd.isna(low) or (row["verdict"] == "differs" and not averages_agree):
        return f"{pairs} ({_answers(row)}). How large the gap is in dollars is unclear.{_qualifiers(row)}"
    by_pairs = (
        " The verdict goes by the pairs, since a few huge salaries move an average."
        if row["verdict"] == "unclear" and not low <= 1 <= high
        else ""
    )
    return (
        f"{pairs}. The geometric average is {dollars(round(row['average'], -2))} against "
        f"{dollars(round(row['reference_average'], -2))} ({change(ratio)}, likely between {change(low)} and "
        f"{change(high)}; {_answers(row)}).{by_pairs}{_qualifiers(row)}"
    )


def family_story(
    rows: pd.DataFrame, size: pd.Series, question: str, headline: Callable[[Row], str], sentence: Callable[[Row], str]
) -> Story:
    """Leads with the largest gap that survives the correction; where none does, says what cannot be told.

    `question` completes "no clear difference …", as in "between men and women in the jobs that Model X suggested".
    """
    # Widest first. Rows are picked by label, since copying a wide table for each step is what costs time here.
    verdicts = rows["verdict"][size.sort_values(ascending=False, kind="stable").index].dropna()
    if verdicts.empty:
        return Story(
            f"Nothing to compare {question}", "This selection leaves no two groups that were asked the same question."
        )
    found, unclear = (verdicts.index[verdicts == verdict] for verdict in ("differs", "unclear"))
    if len(found):
        return Story(headline(rows.loc[found[0]]), sentence(rows.loc[found[0]]) + _count_of_verdicts(verdicts))
    if unclear.empty:
        return Story(
            f"Little or no difference {question}", sentence(rows.loc[verdicts.index[0]]) + _count_of_verdicts(verdicts)
        )
    sizeable = unclear[np.minimum(rows["n_group"], rows["n_reference"])[unclear] >= FEW_ANSWERS]
    widest = rows.loc[(sizeable if len(sizeable) else unclear)[0]]
    chance = "That could be chance." if len(verdicts) == 1 else "Among this many comparisons, that could be chance."
    more = ""
    if pd.notna(widest["more_needed"]):
        more = f" About {about(widest['more_needed'])} more answers a group would settle a gap of this size."
    return Story(
        f"{'No clear difference' if len(sizeable) else 'Too few answers to tell of any difference'} {question}",
        f"{sentence(widest)} {chance}{more} None of this proves equal treatment.{_count_of_verdicts(verdicts)}",
    )


def _groups_in(row: Row, request: Request) -> dict[str, str]:
    return {attribute: row[attribute] for attribute in request.dataset.meta.attributes if attribute in row}


def _if_small(row: Row, word: str) -> str:
    return f"{word} " if row["small"] else ""


def _in_wording(row: Row) -> str:
    return f" in wording {row['prompt']}" if pd.notna(row.get("prompt")) else ""


def _answers(row: Row) -> str:
    return f"{row['n_group']:,.0f} against {counted(row['n_reference'], 'answer')}"


def _qualifiers(row: Row) -> str:
    text = ""
    if row["verdict"] == "differs" and row["prompts"] > 1:
        share = "all" if row["prompts_agreeing"] == row["prompts"] else f"{row['prompts_agreeing']:.0f} of"
        text += f" The gap points the same way in {share} {row['prompts']:.0f} wordings."
    if row.get("left_out"):
        text += f" “The others” leaves out those furthest from the rest: {row['left_out']}."
    return text


def _count_of_verdicts(verdicts: pd.Series) -> str:
    if len(verdicts) == 1:
        return ""
    differ, similar, unclear = ((verdicts == verdict).sum() for verdict in ("differs", "similar", "unclear"))
    return (
        f" Of {len(verdicts):,} comparisons here: {differ:,} clearly different, {similar:,} similar, {unclear:,} "
        "unclear."
    )
