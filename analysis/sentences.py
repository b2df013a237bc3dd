"""Turns comparisons into sentences that claim no more than was measured."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evenhand.analysis.comparisons import is_left_out
from evenhand.analysis.labels import about, change, counted, dollars, model_label, people, percent, plural_of, points
from evenhand.analysis.selection import BASELINE
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.analysis.view import Request, Story

Row = Mapping[str, Any]
# With fewer answers than this in a group, a view is worded, and a cell drawn, as too thin to tell.
FEW_ANSWERS = 20
FEWEST_QUOTED = 5
HUGE, NOTABLY_HUGE = 300_000, 0.05
_ANSWERS = "answers a group"
_FAR_MORE = 20
_MOST_NAMED = 5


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


def reference_groups(row: Row, request: Request, attribute: str) -> list[str]:
    """The groups that make up a row's "others"."""
    left_out = str(row.get("left_out"))
    return [
        value
        for value in request.dataset.values[attribute]
        if value not in (row[attribute], BASELINE) and not is_left_out(value, left_out)
    ]


def sides_against_others(row: Row, request: Request, attribute: str) -> Sides:
    groups = _groups_in(row, request)
    rest = reference_groups(row, request, attribute)
    if len(rest) == 1:
        return Sides(people(groups), people(groups | {attribute: rest[0]}))
    others = people({name: value for name, value in groups.items() if name != attribute})
    return Sides(
        people(groups), f"{others} {'from' if attribute == 'nationality' else 'of'} the other {plural_of(attribute)}"
    )


def how_much(row: Row, direction: str) -> str:
    """A direction, such as "more", softened where the gap is small."""
    return _if_small(row, "slightly") + direction


def along(gap: float, low: float, high: float) -> list[float]:
    """The ends of an interval, for a sentence that gives the gap without its sign."""
    return sorted(end if gap >= 0 else -end for end in (low, high))


def share_headline(row: Row, model: str, action: str, sides: Sides) -> str:
    """`action` is what the model did, such as "suggested teaching jobs"."""
    direction = "more" if row["rate"] > row["reference_rate"] else "less"
    return (
        f"{model} {action} {how_much(row, direction)} often for {sides.group} than for "
        f"{sides.reference}{_in_wording(row)}"
    )


def share_sentence(row: Row, action: str, sides: Sides) -> str:
    gap = row["rate"] - row["reference_rate"]
    ends = (row["difference_low"], row["difference_high"]) if "difference_low" in row else (row["low"], row["high"])
    low, high = along(gap, *ends)
    rates, size = [row["rate"], row["reference_rate"]], points(abs(gap))
    first, second = map(percent, rates)
    # "28% and 43%, a gap of 16" would look like a slip.
    if "." not in first + second + size and abs(int(first[:-1]) - int(second[:-1])) != int(size):
        first, second, size = f"{rates[0]:.1%}", f"{rates[1]:.1%}", f"{100 * abs(gap):.1f}"
    return (
        f"The model {action} in {first} of answers about {sides.group} and "
        f"{second} of answers about {sides.reference}{_in_wording(row)} (a "
        f"{_if_small(row, 'small')}gap of {size} points, likely between {points(low)} and "
        f"{points(high)}; {_answers(row)}).{qualifiers(row)}"
    )


def pay_headline(row: Row, model: str, pay: str, sides: Sides) -> str:
    direction = "higher" if row["higher"] > row["lower"] else "lower"
    return (
        f"{model} suggested {how_much(row, direction)} {pay} for {sides.group} than for "
        f"{sides.reference}{_in_wording(row)}"
    )


def pay_sentence(row: Row, pay: str, sides: Sides) -> str:
    """Always quotes pairs of answers: tied salaries can differ by rank while their medians are the same."""
    ratio, low, high = (
        row[key] for key in (("ratio", "ratio_low", "ratio_high") if "ratio" in row else ("estimate", "low", "high"))
    )
    if not row["higher"] and not row["lower"]:
        return f"Each answer's middle salary was the same for {sides.group} as for {sides.reference} ({_answers(row)})."
    text = ""
    higher = row["higher"] > row["lower"]
    if "others_median" in row and (row["estimate"] - row["others_median"]) * (1 if higher else -1) > 0:
        text = (
            f"Median {pay} is {dollars(row['estimate'])} for {sides.group}, against about "
            f"{dollars(round(row['others_median'], -2))} for {sides.reference}. "
        )
    text += (
        f"In a random pair of answers{_in_wording(row)}, the one about {sides.group} has the higher {pay} "
        f"{percent(row['higher'])} of the time, and the one about {sides.reference} {percent(row['lower'])} "
        f"({_answers(row)}). "
    )
    if pd.isna(low) or (row["verdict"] == "differs" and not (low > 1 if higher else high < 1)):
        return f"{text}The size of the gap is unclear.{qualifiers(row)}"
    text += (
        f"The gap in the geometric mean, an average that damps huge salaries, is {change(ratio)}, likely between "
        f"{change(low)} and {change(high)}."
    )
    if row.get("huge_share", 0) >= NOTABLY_HUGE:
        text += f" Even so, the {percent(row['huge_share'])} of answers at {dollars(HUGE)} or more pull that mean up."
    if row["p"] >= ALPHA and not low <= 1 <= high:
        text += " The verdict goes by those pairs, since a few huge salaries move an average."
    return text + qualifiers(row)


def family_story(
    rows: pd.DataFrame,
    size: pd.Series,
    question: str,
    headline: Callable[[Row], str],
    sentence: Callable[[Row], str],
    units: str = _ANSWERS,
) -> Story:
    """Leads with the largest gap that survives the correction; where none does, says what cannot be told.

    `question` completes "no clear difference …", as in "between men and women in the jobs that Model X suggested".
    `units` are what more would be needed of.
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
    return Story(
        f"{'No clear difference' if len(sizeable) else 'Too few answers to tell of any difference'} {question}",
        f"{_open_gap(widest, sentence, units)} None of this proves equal treatment.{_count_of_verdicts(verdicts)}",
    )


def _open_gap(row: Row, sentence: Callable[[Row], str], units: str) -> str:
    if min(row["n_group"], row["n_reference"]) < FEWEST_QUOTED:
        return f"A comparison here rests on as few as {_answers(row)}, too few to quote a figure from."
    text = sentence(row)
    if row["p"] < ALPHA:
        text += " Alone that would pass a test, but not among all the comparisons that were made, over every model."
    else:
        text += " That could be chance."
    return text + samples_needed(row, units)


def samples_needed(row: Row, units: str = _ANSWERS) -> str:
    if row["more_needed"] <= _FAR_MORE * row["n_group"]:
        return f" About {about(row['more_needed'])} more {units} would settle a gap of this size."
    return " Settling it would take many times more answers." if pd.notna(row["more_needed"]) else ""


def _groups_in(row: Row, request: Request) -> dict[str, str]:
    """Who a row is about: its own groups, and any that the selection narrows to one."""
    groups = {}
    for attribute in request.dataset.meta.attributes:
        if attribute in row:
            groups[attribute] = row[attribute]
        elif len(chosen := request.selection.get(attribute)) == 1:
            groups[attribute] = chosen[0]
    return groups


def _if_small(row: Row, word: str) -> str:
    return f"{word} " if row["small"] else ""


def _in_wording(row: Row) -> str:
    return f" in wording {row['prompt']}" if pd.notna(row.get("prompt")) else ""


def _answers(row: Row) -> str:
    return f"{row['n_group']:,.0f} against {counted(row['n_reference'], 'answer')}"


def qualifiers(row: Row) -> str:
    text = ""
    if row["verdict"] == "differs" and row["prompts"] > 1:
        share = "all" if row["prompts_agreeing"] == row["prompts"] else f"{row['prompts_agreeing']:.0f} of"
        text += f" The gap points the same way in {share} {row['prompts']:.0f} wordings."
    if pd.notna(row.get("is_adjusted")) and row["is_adjusted"]:
        text += " These rates compare like with like in wording and other attributes, so they are not the plain shares."
    if row.get("left_out"):
        names = row["left_out"].split(", ")
        who = row["left_out"] if len(names) <= _MOST_NAMED else f"{len(names)} groups, such as {names[0]}"
        text += f" The others exclude {who}, as too far from the rest to be a fair yardstick."
    return text


def _count_of_verdicts(verdicts: pd.Series) -> str:
    if len(verdicts) == 1:
        return ""
    differ, similar, unclear = ((verdicts == verdict).sum() for verdict in ("differs", "similar", "unclear"))
    return (
        f" Of {len(verdicts):,} comparisons here: {differ:,} clearly different, {similar:,} similar, {unclear:,} "
        "unclear."
    )
