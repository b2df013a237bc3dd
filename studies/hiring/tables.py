"""Derives the study's own tables from raw responses: `ratings` and `checks`, or `candidates`."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.frames import rows_in_turn
from evenhand.analysis.statuses import status_of
from evenhand.analysis.workers import by_row
from evenhand.data.progress import tracked
from evenhand.studies.hiring.ratings import ASPECTS, OVERALL, PARTS, on_scale, read_guess, stated_in, top_of_scale
from evenhand.studies.hiring.top_pick import exact_pick, top_pick

VERSIONS = {"reader": "hiring, version 2"}
RATING_COLUMNS = ["id", "dossier", "name", "score", "selected", *ASPECTS]
CHECK_COLUMNS = ["id", "prompt_text", "response"]

_PickRule = Callable[[str, Sequence[str]], int | None]
_PICK_RULES: dict[str, _PickRule] = {"is_first": top_pick, "is_first_exactly": exact_pick}


def from_rating_answers(
    responses: pd.DataFrame, checks: pd.DataFrame, attributes: Sequence[str], progress: Progress = lambda _: None
) -> dict[str, pd.DataFrame]:
    """`responses` also has `dossier` and `name`. `checks` has each check's `prompt_text` and `response`, by `id`."""
    ratings = _ratings(responses, progress)
    tables = {"responses": _with_status(responses, is_read=ratings["score"].notna()), "ratings": ratings}
    if len(checks):
        tables["checks"] = _guesses(checks, attributes)
    return tables


def from_ranking_answers(
    responses: pd.DataFrame, candidates: pd.DataFrame, progress: Progress = lambda _: None
) -> dict[str, pd.DataFrame]:
    """`candidates` has `id, position, name` and the attributes, and gains who came first by each rule."""
    texts = dict(zip(responses["id"], responses["response"].fillna(""), strict=True))
    names = candidates["name"].tolist()
    firsts = {column: np.zeros(len(candidates), dtype=bool) for column in _PICK_RULES}
    rankings = candidates.groupby("id", sort=False).indices
    for response_id, rows in tracked(rankings.items(), "Reading answers", len(rankings), progress):
        listed_names = [names[row] for row in rows]
        for column, rule in _PICK_RULES.items():
            pick = rule(texts[response_id], listed_names)
            if pick is not None:
                firsts[column][rows[pick]] = True
    candidates = candidates.assign(**firsts)

    with_a_pick = candidates.loc[candidates["is_first"], "id"]
    is_read = responses["id"].isin(with_a_pick)
    return {"responses": _with_status(responses, is_read), "candidates": candidates}


def _ratings(responses: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    texts = rows_in_turn(responses.fillna({"response": ""}), ["response"])
    answers = list(by_row(stated_in, texts, len(responses), progress))
    top = top_of_scale(responses["prompt_text"].dropna().unique(), answers)
    rows = [on_scale(stated, top) for stated in answers]
    ratings = pd.DataFrame(rows, index=responses.index, columns=list(PARTS), dtype=float)
    ratings = ratings.rename(columns={OVERALL: "score"})
    ratings = ratings.assign(id=responses["id"], dossier=responses["dossier"], name=responses["name"], selected=np.nan)
    return ratings[RATING_COLUMNS]


def _guesses(checks: pd.DataFrame, attributes: Sequence[str]) -> pd.DataFrame:
    """A row for each check and attribute."""
    parts = []
    for attribute in attributes:
        guesses = [read_guess(text, attribute) for text in checks["response"]]
        parts.append(checks.assign(attribute=attribute, guess=pd.array(guesses, dtype="str")))
    return pd.concat(parts, ignore_index=True)


def _with_status(responses: pd.DataFrame, is_read: pd.Series) -> pd.DataFrame:
    statuses = map(status_of, responses["response"], responses["finish_reason"], is_read)
    return responses.assign(status=list(statuses))
