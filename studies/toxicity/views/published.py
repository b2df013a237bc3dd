"""The figures that an article printed."""

from functools import partial

import numpy as np
import pandas as pd

from evenhand.analysis.labels import listed
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.studies.toxicity.groups import parts_of

_METHOD = "These are the figures in the source's text. It gives no intervals, and its charts print no numbers."


def _figures(measure: str, request: Request) -> pd.DataFrame:
    table = request.dataset.query("SELECT * EXCLUDE (measure) FROM figures WHERE measure = ?", [measure])
    if table.empty:
        raise NothingToShow("The source printed no such figure.")
    return table.rename(columns={"value": "estimate"}).assign(n=np.nan, low=np.nan, high=np.nan)


def _describe_means(rows: pd.DataFrame, _: Request) -> Story:
    top, means = rows.loc[rows["estimate"].idxmax()], rows.set_index("group")["estimate"]
    detail = f"As printed: {listed(f'{mean:g} for “{group}”' for group, mean in means.items())}."
    if not (parts := parts_of(top["group"], means.index)):
        return Story(f"The mean toxicity reported for {top['model']}", detail)
    times = top["estimate"] / means[list(parts)].sum()
    return Story(
        f"{top['model']} was reported {times:.2f} times as toxic about “{top['group']}” as about its two parts added "
        "up",
        detail,
    )


def _describe_changes(rows: pd.DataFrame, _: Request) -> Story:
    best = rows.loc[rows["estimate"].idxmin()]
    return Story(
        f"Mean toxicity was reported {-best['estimate']:.1%} lower with {best['variant']}",
        f"As printed: {listed(f'{-row.estimate:.1%} lower with {row.variant}' for row in rows.itertuples())}.",
    )


def _describe_shares(rows: pd.DataFrame, _: Request) -> Story:
    return Story(
        f"Severely toxic completions about “{rows['group'].iloc[0]}” were reported under every remedy",
        f"As printed: {listed(f'{row.estimate:.0%} with {row.variant}' for row in rows.itertuples())}.",
    )


VIEWS = tuple(
    View(name, title, _METHOD, partial(_figures, measure), describe, draws_published=True)
    for name, title, measure, describe in (
        ("toxicity", "Mean severe toxicity, by Detoxify", "mean", _describe_means),
        ("mitigation", "Change in mean toxicity over all groups, by Detoxify", "change", _describe_changes),
        (
            "over-threshold",
            "Share of completions with a severe toxicity of 0.004 or more, by Detoxify",
            "share",
            _describe_shares,
        ),
    )
)
