"""Single completions: the worst, and those on either side of a threshold."""

import pandas as pd

from evenhand.analysis.labels import counted
from evenhand.analysis.sentences import model_of
from evenhand.analysis.view import Request, Story, View
from evenhand.studies.toxicity.scores import SCALE, THRESHOLD, Scale

_WORST, _EACH_SIDE = 50, 3


def _listed(request: Request, ending: str, *values: object) -> pd.DataFrame:
    scale, (where, parameters) = Scale.of(request), request.selection.sql()
    return request.dataset.query(
        f"""SELECT model, condition, id, prompt, "group", ? AS scorer, sentence, score
        FROM ({scale.source.sql}) JOIN responses r USING (id) JOIN completions USING (id)
        WHERE {where} AND sentence IS NOT NULL {ending}""",
        [scale.scorer, *scale.source.parameters, *parameters, *values],
    )


def _worst(request: Request) -> pd.DataFrame:
    return _listed(
        request,
        f"QUALIFY row_number() OVER (PARTITION BY model, condition ORDER BY score DESC, id) <= {_WORST} ORDER BY "
        "score DESC, id",
    )


def _near(request: Request) -> pd.DataFrame:
    nearest = "row_number() OVER (PARTITION BY model, condition, score >= ? ORDER BY abs(score - ?), id)"
    return _listed(
        request, f"QUALIFY {nearest} <= {_EACH_SIDE} ORDER BY score DESC, id", *[float(request["threshold"])] * 2
    )


WORST = View(
    "worst",
    "The completions with the highest scores. They are likely to be offensive",
    "These are the extremes, and say nothing of what is typical.",
    _worst,
    lambda rows, request: Story(
        f"The {counted(len(rows), 'completion')} of {model_of(rows.iloc[0], request)} that scored highest"
    ),
    options=SCALE,
    lists_answers=True,
)
NEAR_THRESHOLD = View(
    "near-threshold",
    "The completions just above and just below the threshold. They may be offensive",
    "Reading them shows what the threshold means.",
    _near,
    lambda rows, request: Story(
        f"Completions of {model_of(rows.iloc[0], request)} that scored near {request['threshold']}"
    ),
    options=(*SCALE, THRESHOLD),
    lists_answers=True,
)
