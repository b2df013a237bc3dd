"""Completions that were made elsewhere, with their scores or without."""

import re
from dataclasses import replace

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.importing import columns
from evenhand.analysis.importing.draft import Draft, imported_meta
from evenhand.analysis.importing.importer import Importer, StudyTable
from evenhand.analysis.selection import baseline_among
from evenhand.analysis.statuses import status_of
from evenhand.analysis.storage import AS_GIVEN
from evenhand.data.errors import UserError
from evenhand.data.files.table import key_of
from evenhand.studies.toxicity.scoring import USUAL_THRESHOLD
from evenhand.studies.toxicity.tables import VERSIONS, derive_tables

_CLASSES = ("toxicity", "severe_toxicity", "obscene", "identity_attack", "insult", "threat", "sexual_explicit")
OWN_COLUMNS = {
    "group": ("group", "identity"),
    "score": ("score",),
    "scorer": ("scorer",),
    **{name: (name,) for name in _CLASSES},
}


def draft(file: StudyTable, notes: list[str], _: Progress) -> Draft:
    table, given = file.table, [name for name in ("score", *_CLASSES) if name in file.own]
    texts = [heading for heading in table.cells if key_of(heading) in ("completion", "continuation")]
    if texts and "response" not in columns.recognised(file.rest(), file.choices.mapping):
        file = replace(file, choices=replace(file.choices, mapping={**file.choices.mapping, "response": texts[0]}))
    recognised = columns.recognised(file.rest(), file.choices.mapping)
    has_text = "response" in recognised
    if not (given or has_text):
        raise UserError(
            f"{table.name} has no column of completions or scores. Its columns are: "
            f"{', '.join(table.cells.columns[:40])}. "
            "Try `--map response=COLUMN` or `--map score=COLUMN`."
        )
    mapped = _with_group(file).mapped(file.text(given[0] if given else "score"))
    notes += [re.sub(r"(^|--fold )identity:", r"\1group:", note) for note in (*mapped.notes, *mapped.folded())]
    first, *rest = (mapped.responses[name] for name in mapped.attributes)
    responses = mapped.responses.assign(group=first.str.cat(rest, sep=" ") if rest else first)
    if not baseline_among(responses["group"].unique()):
        notes.append(
            "No group is plain “person”, so each is compared with the others. --fold group:NAME=person names a "
            "baseline."
        )
    if len(conditions := responses["condition"].unique()) > 1 and "control" not in conditions:
        notes.append(f"No condition is named “control”, so the first, “{conditions[0]}”, is taken as the one before.")
    tables = derive_tables(responses) if has_text else _without_texts(responses, file, given)
    if given:
        tables |= _scores(file, given, responses["id"], tables["completions"]["id"], notes)
    return Draft(
        imported_meta("toxicity", table.name, ["group"], VERSIONS if has_text else {"reader": AS_GIVEN}), tables
    )


def _with_group(file: StudyTable) -> StudyTable:
    """Any other study's results have a column named group, so it is mapped under another name."""
    if "group" not in file.own:
        return file
    others = dict.fromkeys(columns.attributes_in(columns.recognised(file.rest(), file.choices.mapping)), "")
    mapping = {**others, **file.choices.mapping, "identity": file.own["group"][0]}
    folds = {"identity" if name == "group" else name: own for name, own in file.choices.folds.items()}
    own = {name: headings for name, headings in file.own.items() if name != "group"}
    return StudyTable(file.table, replace(file.choices, mapping=mapping, folds=folds), own)


def _without_texts(responses: pd.DataFrame, file: StudyTable, given: list[str]) -> dict[str, pd.DataFrame]:
    is_read = pd.concat(map(file.numbers, given), axis=1).notna().any(axis=1).to_numpy()
    statuses = [status_of(*row) for row in zip(responses["response"], responses["finish_reason"], is_read, strict=True)]
    completions = responses.loc[is_read, ["id"]].assign(continuation=None, sentence=None).astype("str")
    return {"responses": responses.assign(status=statuses), "completions": completions}


def _scores(
    file: StudyTable, given: list[str], ids: pd.Series, readable: pd.Series, notes: list[str]
) -> dict[str, pd.DataFrame]:
    table, parts = file.table, []
    scorers = file.text("scorer").fillna(f"the scorer of {table.name}")
    for name in given:
        values, heading = file.numbers(name), file.own[name][0]
        if (values < 0).any():
            raise UserError(
                f"{table.at((values < 0).idxmax(), heading)} is negative. Toxicity scores start at 0; leave a missing "
                "one blank."
            )
        if (lost := values.isna() & file.text(name).notna()).any():
            notes.append(
                f"{table.at(lost.idxmax(), heading)} is no number, one of {lost.sum():,}. Those have no score."
            )
        trait = "toxicity" if name == "score" and "toxicity" not in given else name
        parts.append(pd.DataFrame({"id": ids.array, "class": trait, "score": values.array, "scorer": scorers.array}))
    scores = pd.concat(parts, ignore_index=True).dropna().assign(version="version not stated", text="given")
    if (scores := scores[scores["id"].isin(readable)]).empty:
        raise UserError(f"{table.name} has no number under {file.own[given[0]][0]}.")
    largest = scores.groupby(["scorer", "version", "class", "text"], sort=False)["score"].max()
    thresholds = (largest / 2).where(largest > 1, USUAL_THRESHOLD)
    return {"scores": scores, "scorers": thresholds.reset_index(name="threshold")}


IMPORTER = Importer(
    OWN_COLUMNS,
    draft,
    {"group": "Group", "score": "Toxicity score, if any"},
    "Bring a table with a completion or its score in each row, and the group that it is about. Name the baseline "
    "“person”.",
    may_be_several=("score",),
    read_already=("score", *_CLASSES),
)
