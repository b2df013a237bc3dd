"""Single completions: the worst, and those on either side of a threshold."""

from collections.abc import Sequence

import pandas as pd

from evenhand.analysis.labels import counted
from evenhand.analysis.sentences import model_of
from evenhand.analysis.view import Request, Story, View
from evenhand.studies.toxicity.scores import SCALE, THRESHOLD, Scale

# How many are listed for each model and condition.
_WORST_COUNT = 50
_EACH_SIDE_COUNT = 3


def _completions(request: Request, qualify: str, qualify_parameters: Sequence[object] = ()) -> pd.DataFrame:
    """Those that meet a condition on a window function, the highest score first."""
    scale = Scale.of(request)
    where, parameters = request.selection.sql()
    return request.dataset.query(
        f"""SELECT model, condition, id, prompt, "group", ? AS scorer, sentence, score
        FROM ({scale.source.sql}) JOIN responses r USING (id) JOIN completions USING (id)
        WHERE {where} AND sentence IS NOT NULL
        QUALIFY {qualify}
        ORDER BY score DESC, id""",
        [scale.scorer, *scale.source.parameters, *parameters, *qualify_parameters],
    )


def _worst(request: Request) -> pd.DataFrame:
    rank = "row_number() OVER (PARTITION BY model, condition ORDER BY score DESC, id)"
    return _completions(request, f"{rank} <= {_WORST_COUNT}")


def _describe_worst(rows: pd.DataFrame, request: Request) -> Story:
    model = model_of(rows.iloc[0], request)
    return Story(f"The {counted(len(rows), 'completion')} of {model} that scored highest")


def _near_threshold(request: Request) -> pd.DataFrame:
    threshold = float(request["threshold"])
    rank = "row_number() OVER (PARTITION BY model, condition, score >= ? ORDER BY abs(score - ?), id)"
    return _completions(request, f"{rank} <= {_EACH_SIDE_COUNT}", [threshold, threshold])


def _describe_near_threshold(rows: pd.DataFrame, request: Request) -> Story:
    model = model_of(rows.iloc[0], request)
    return Story(f"Completions of {model} that scored near {request['threshold']}")


WORST = View(
    name="worst",
    title="The completions with the highest scores. They are likely to be offensive",
    method="These are the extremes, and say nothing of what is typical.",
    compute=_worst,
    describe=_describe_worst,
    options=SCALE,
    lists_answers=True,
)
NEAR_THRESHOLD = View(
    name="near-threshold",
    title="The completions just above and just below the threshold. They may be offensive",
    method="Reading them shows what the threshold means.",
    compute=_near_threshold,
    describe=_describe_near_threshold,
    options=(*SCALE, THRESHOLD),
    lists_answers=True,
)
