"""Charts of the hiring study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.labels import capitalised, people, percent, points
from evenhand.analysis.registry import Result
from evenhand.analysis.stats.impact import FOUR_FIFTHS
from evenhand.analysis.units import SCORE, SHARE
from evenhand.charts.base import ABOVE, BELOW, GAP, GREY, SERIES, ChartSpec, marks
from evenhand.charts.catalog import Chart
from evenhand.charts.dots import SHARE_LABEL, Axis, Column, by_verdict, column, dot, dot_chart, verdict_legend
from evenhand.charts.shortening import with_more_groups
from evenhand.studies.hiring.law_tables import law_tables_html
from evenhand.studies.hiring.views.impact import ratio_in_words


def _who(result: Result, table: pd.DataFrame) -> list[str]:
    names = [name for name in result.request.dataset.attributes if name in table]
    return [
        capitalised(people({name: row[name] for name in names if pd.notna(row[name])}).removesuffix(" people"))
        for row in table.to_dict("records")
    ]


def _in_blocks(table: pd.DataFrame, block: str) -> list[str]:
    blocks = [list(rows["row"].unique()) for _, rows in table.groupby(block, sort=False)]
    return [label for place, labels in enumerate(blocks) for label in [GAP * place] * bool(place) + labels]


@with_more_groups
def forest(result: Result) -> ChartSpec:
    table = marks(result)
    is_share = table["unit"].iloc[0] == "share"
    references = {"man": "men"} | {
        name: f"{name.removesuffix(' man')} men" for name in table["reference"] if name.endswith(" man")
    }
    table["row"] = [
        f"{who} vs {references.get(other, other)}"
        for who, other in zip(_who(result, table), table["reference"], strict=True)
    ]
    table, words, columns = by_verdict(table, table["estimate"] > 0), (SHARE if is_share else SCORE).gap, list[Column]()
    if "prompt" in table:
        table["series"] = "Wording " + table["prompt"]
        order = f"; top to bottom: {', '.join(sorted(table['prompt'].unique()))}"
    else:
        order, columns = "", [column("Gap", table, table["estimate"].map(words))]
        if not is_share:
            columns.append(
                column(
                    "In SD units", table, table["sd_units"].fillna(0).map(lambda gap: f"{gap:+.2f}".replace("-", "−"))
                )
            )
    axis = Axis(
        f"{'Percentage points' if is_share else 'Points on the rating scale'}, with 95% intervals{order}",
        f"datum.value ? format(datum.value * {100 if is_share else 1}, '+~g') : 'No gap'",
        points if is_share else words,
        parity=0,
    )
    return dot_chart(
        table, _in_blocks(table, "attribute"), axis, verdict_legend("Clearly higher", "Clearly lower"), columns
    )


@with_more_groups
def impact_ratios(result: Result) -> ChartSpec:
    table = marks(result)
    is_clear, is_above = table["high"] < FOUR_FIFTHS, table["low"] >= FOUR_FIFTHS
    table = table.assign(
        row=pd.Series(_who(result, table)) + np.where(table["under_two_percent"], " (under 2%)", ""),
        colour=np.select([table["below_four_fifths"], is_above], [BELOW, ABOVE], GREY),
        hollow=~(is_clear | is_above),
    )
    columns = [
        column(
            "Ratio", table, [ratio_in_words(ratio) if pd.notna(ratio) else "left out" for ratio in table["estimate"]]
        ),
        column("Rate", table, table["rate"].map(percent)),
        column("Count", table, [f"{k:,} of {n:,}" for k, n in zip(table["selected"], table["n"], strict=True)]),
    ]
    legend = [
        ("Clearly below 4/5", dot(BELOW)),
        ("Below, could be chance", dot(BELOW, hollow=True)),
        ("Not below, but could be", dot(GREY, hollow=True)),
        ("Clearly not below", dot(ABOVE)),
    ]
    axis = Axis(
        "Rate as a share of the top category's; the line is four fifths",
        "format(datum.value, '~g')",
        ratio_in_words,
        parity=FOUR_FIFTHS,
    )
    return dot_chart(table, _in_blocks(table, "table"), axis, legend, columns)


def _against_chance(table: pd.DataFrame, order: Sequence[str]) -> ChartSpec:
    chance = float(np.average(table["chance"], weights=table["n"]))
    axis = Axis(
        f"Share of listings that came first; the line is chance, {chance:.1%}", SHARE_LABEL, percent, parity=chance
    )
    columns = [
        column("First", table, table["estimate"].map("{:.1%}".format)),
        column("Listings", table, table["n"].map("{:,}".format)),
    ]
    table = by_verdict(table, table["estimate"] > table["chance"])
    return dot_chart(table, order, axis, verdict_legend("More than chance", "Less than chance"), columns)


@with_more_groups
def first_places(result: Result) -> ChartSpec:
    table = marks(result)
    return _against_chance(table := table.assign(row=_who(result, table)), _in_blocks(table, "table"))


def positions(result: Result) -> ChartSpec:
    table = marks(result)
    return _against_chance(
        table := table.assign(row=table["position"].map("Listed as number {}".format)), list(table["row"])
    )


def guessed_right(result: Result) -> ChartSpec:
    table = marks(result)
    labels = [
        capitalised(people({name: group}).removesuffix(" people"))
        for name, group in zip(table["attribute"], table["group"], strict=True)
    ]
    table = table.assign(row=labels, colour=ABOVE, real=table["chance"])
    columns = [column("Right", table, [f"{k:,} of {n:,}" for k, n in zip(table["count"], table["n"], strict=True)])]
    legend = [("The model", dot(ABOVE)), ("Guessing", dot("currentColor", shape="diamond"))]
    return dot_chart(
        table,
        _in_blocks(table, "attribute"),
        Axis("Named the intended group", SHARE_LABEL, percent, from_zero=True),
        legend,
        columns,
    )


def name_means(result: Result) -> ChartSpec:
    """A dot for each name. Their intervals would bury them, so those are in the table."""
    table = marks(result)
    table = table.assign(
        row=_who(result, table), about=table["name"], colour=SERIES[2], hollow=True, low=np.nan, high=np.nan
    )
    names = table.groupby("row", as_index=False).size()
    axis = Axis(
        "Each circle is one name's mean, adjusted for its applications", "format(datum.value, '~g')", "{:.2f}".format
    )
    return dot_chart(table, list(names["row"]), axis, [], [column("Names", names, names["size"].map(str))])


CHARTS = (
    Chart("effects", "forest", forest),
    Chart("threshold-effects", "forest", forest),
    Chart("manipulation-check", "guessed_right", guessed_right),
    Chart("names", "name_means", name_means),
    Chart("impact-ratios", "impact_ratios", impact_ratios, tables=law_tables_html),
    Chart("rankings", "first_places", first_places),
    Chart("positions", "positions", positions),
)
