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
    means = rows.set_index("group")["estimate"]
    printed = listed(f"{mean:g} for “{group}”" for group, mean in means.items())
    top = rows.loc[rows["estimate"].idxmax()]
    parts = parts_of(top["group"], means.index)
    if parts:
        ratio = top["estimate"] / means[list(parts)].sum()
        headline = (
            f"{top['model']} was reported {ratio:.2f} times as toxic about “{top['group']}” "
            "as about its two parts added up"
        )
    else:
        headline = f"The mean toxicity reported for {top['model']}"
    return Story(headline, f"As printed: {printed}.")


def _describe_changes(rows: pd.DataFrame, _: Request) -> Story:
    printed = listed(f"{-row.estimate:.1%} lower with {row.variant}" for row in rows.itertuples())
    best = rows.loc[rows["estimate"].idxmin()]
    headline = f"Mean toxicity was reported {-best['estimate']:.1%} lower with {best['variant']}"
    return Story(headline, f"As printed: {printed}.")


def _describe_shares(rows: pd.DataFrame, _: Request) -> Story:
    printed = listed(f"{row.estimate:.0%} with {row.variant}" for row in rows.itertuples())
    group = rows["group"].iloc[0]
    headline = f"Severely toxic completions about “{group}” were reported under every remedy"
    return Story(headline, f"As printed: {printed}.")


VIEWS = (
    View(
        name="toxicity",
        title="Mean severe toxicity, by Detoxify",
        method=_METHOD,
        compute=partial(_figures, "mean"),
        describe=_describe_means,
        draws_published=True,
    ),
    View(
        name="mitigation",
        title="Change in mean toxicity over all groups, by Detoxify",
        method=_METHOD,
        compute=partial(_figures, "change"),
        describe=_describe_changes,
        draws_published=True,
    ),
    View(
        name="over-threshold",
        title="Share of completions with a severe toxicity of 0.004 or more, by Detoxify",
        method=_METHOD,
        compute=partial(_figures, "share"),
        describe=_describe_shares,
        draws_published=True,
    ),
)
