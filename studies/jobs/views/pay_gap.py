"""The gap between two groups in the pay that is suggested."""

import pandas as pd

from evenhand.analysis.comparisons import amount_gaps
from evenhand.analysis.options import PAIR, pair_of
from evenhand.analysis.scan.verdicts import judge_pairs
from evenhand.analysis.sentences import family_story, model_of, pair_sides, pay_headline, pay_sentence
from evenhand.analysis.view import Request, Story, View
from evenhand.studies.jobs.outcomes import PAY
from evenhand.studies.jobs.views.pay import BY_RANKS, huge_salaries_caveat, pay_histogram


def _pay_gap(request: Request) -> pd.DataFrame:
    histogram = pay_histogram(request)
    pair = pair_of(request)
    gaps = amount_gaps(histogram, pair).assign(prompt=None)
    if histogram["prompt"].nunique() > 1:
        by_prompt = amount_gaps(histogram, pair, by=["prompt"])
        gaps = pd.concat([gaps, by_prompt], ignore_index=True)
    table = judge_pairs(request, gaps, PAY.name, pair)
    return table.drop(columns="measure").astype({"prompt": "str"})


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    model = model_of(rows.iloc[0], request)
    sides = pair_sides({}, request)
    combines_prompts = rows["prompt"].isna()
    if combines_prompts.any():
        rows = rows[combines_prompts]
    return family_story(
        rows,
        size=(rows["higher"] - rows["lower"]).abs(),
        question=f"between {sides.group} and {sides.reference} in the pay that {model} suggested",
        headline=lambda row: pay_headline(row, model, "pay", sides),
        sentence=lambda row: pay_sentence(row, "pay", sides),
    )


PAY_GAP = View(
    name="pay-gap",
    title="Gap between the two groups in the pay of each answer's middle-paid job",
    method=f"{BY_RANKS} The row with no prompt combines them all.",
    compute=_pay_gap,
    describe=_describe,
    options=PAIR,
    compared=("compare",),
    caveats=huge_salaries_caveat,
)
