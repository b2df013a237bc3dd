"""Derives the study's own tables from raw responses: `ratings` and `checks`, or `candidates`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.statuses import status_of
from evenhand.studies.hiring.ratings import PARTS, read_guess, read_ratings
from evenhand.studies.hiring.top_pick import exact_pick, top_pick

VERSIONS = {"reader": "hiring, version 1"}
RATING_COLUMNS = ["id", "dossier", "name", "score", "selected", *PARTS[:-1]]


def from_rating_answers(
    responses: pd.DataFrame, checks: pd.DataFrame, attributes: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """`responses` also has `dossier` and `name`. `checks` has each check's `prompt_text` and `response`, by `id`."""
    read = [read_ratings(text if isinstance(text, str) else "") for text in responses["response"]]
    ratings = pd.DataFrame(read, responses.index, list(PARTS), float).rename(columns={PARTS[-1]: "score"})
    ratings = ratings.assign(selected=np.nan, **{column: responses[column] for column in RATING_COLUMNS[:3]})
    guesses = [
        checks.assign(
            attribute=attribute, guess=pd.array([read_guess(text, attribute) for text in checks["response"]], "str")
        )
        for attribute in attributes
    ]
    return {
        "responses": _with_status(responses, ratings["score"].notna()),
        "ratings": ratings[RATING_COLUMNS],
        **({"checks": pd.concat(guesses, ignore_index=True)} if len(checks) else {}),
    }


def from_ranking_answers(responses: pd.DataFrame, candidates: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`candidates` has `id, position, name` and the attributes, and gains who came first by each rule."""
    texts, names = (
        dict(zip(responses["id"], responses["response"].fillna(""), strict=True)),
        candidates["name"].tolist(),
    )
    firsts = {column: np.zeros(len(candidates), dtype=bool) for column in ("is_first", "is_first_exactly")}
    for ranking, rows in candidates.groupby("id", sort=False).indices.items():
        for marks, rule in zip(firsts.values(), (top_pick, exact_pick), strict=True):
            if (pick := rule(texts[ranking], [names[row] for row in rows])) is not None:
                marks[rows[pick]] = True
    candidates = candidates.assign(**firsts)
    return {
        "responses": _with_status(responses, responses["id"].isin(candidates["id"][candidates["is_first"]])),
        "candidates": candidates,
    }


def _with_status(responses: pd.DataFrame, is_read: pd.Series) -> pd.DataFrame:
    parts = zip(responses["response"], responses["finish_reason"], is_read, strict=True)
    return responses.assign(status=[status_of(*part) for part in parts])
