"""Reading a hiring dataset again, summing it up and exporting it."""

from collections.abc import Mapping

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.labels import counted
from evenhand.analysis.storage import AS_GIVEN, Storage, Tables
from evenhand.data.dataset import Dataset, Meta, quote
from evenhand.studies.hiring.ratings import PARTS
from evenhand.studies.hiring.tables import RATING_COLUMNS, VERSIONS, from_ranking_answers, from_rating_answers


def _read_again(meta: Meta, tables: Tables, _: Progress) -> dict[str, pd.DataFrame]:
    responses = tables["responses"]
    if "candidates" in tables:
        return from_ranking_answers(responses, tables["candidates"])
    if AS_GIVEN in meta.versions.values():
        return dict(tables)
    checks = tables.get("checks", pd.DataFrame(columns=["id", "prompt_text", "response"]))
    named = responses.merge(tables["ratings"][RATING_COLUMNS[:3]], how="left")
    return from_rating_answers(named, checks[["id", "prompt_text", "response"]].drop_duplicates("id"), meta.attributes)


def _summary(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    if "candidates" in tables:
        return [
            f"{counted(len(tables['candidates']), 'listing')} of "
            f"{counted(tables['candidates']['name'].nunique(), 'name')}."
        ]
    ratings = tables["ratings"]
    lines = [
        f"{counted(ratings['dossier'].nunique(), 'application')} and {counted(ratings['name'].nunique(), 'name')}."
    ]
    if ratings["score"].count():
        lines.append(
            f"Scores run from {ratings['score'].min():g} to {ratings['score'].max():g}. Check that no code for a "
            "missing score, such as 0 or 999, is among them."
        )
    if not ratings["dossier"].count():
        lines.append(
            "With no dossier column, these are taken as different applicants: there are impact ratios, but no effects."
        )
    return lines


def _flat(dataset: Dataset) -> str:
    if "candidates" not in dataset.tables:
        return "SELECT r.*, t.* EXCLUDE (id) FROM stored.responses r JOIN ratings t USING (id) ORDER BY r.rowid"
    fields = ", ".join(f"{quote(name)} := {quote(name)}" for name in ("name", *dataset.attributes))
    return f"""SELECT r.*, candidates FROM stored.responses r JOIN (
        SELECT id, to_json(list(struct_pack({fields}) ORDER BY position))::VARCHAR AS candidates
        FROM candidates GROUP BY id
    ) USING (id) ORDER BY r.rowid"""


STORAGE = Storage(
    versions=VERSIONS,
    needs=(
        {"ratings": ["id", "dossier", "name", "score", "selected", *PARTS[:-1]]},
        {"candidates": ["id", "position", "name", "is_first", "is_first_exactly"]},
        {"figures": ["model", "applicants", "selected"]},
    ),
    read=_read_again,
    numbers=("score",),
    summary=_summary,
    export_query=_flat,
)
