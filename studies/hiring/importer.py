"""Ratings, decisions, rankings and plain counts that were made elsewhere."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import DEFAULTS, TOTAL, dimensions_of
from evenhand.analysis.importing.draft import Draft, imported_meta
from evenhand.analysis.importing.groups import folding
from evenhand.analysis.importing.importer import Importer, StudyTable
from evenhand.analysis.statuses import status_of
from evenhand.analysis.storage import AS_GIVEN
from evenhand.data.errors import UserError
from evenhand.data.files.table import key_of
from evenhand.studies.hiring import tables
from evenhand.studies.hiring.observations import ALL, UNKNOWN
from evenhand.studies.hiring.ratings import PARTS

OWN_COLUMNS = {
    "dossier": ("dossier", "dossier_id", "application_id", "resume_id", "applicant_id"),
    "name": ("name",),
    "score": ("score", "rating"),
    "selected": ("selected", "hired", "decision"),
    "candidates": ("candidates",),
    "applicants": ("applicants",),
    **{part: (part,) for part in PARTS[:-1]},
}
_DECISIONS = {
    word: value
    for value, words in (
        (1.0, "1 1.0 yes y true selected hired hire advance advanced accepted accept pass passed shortlisted"),
        (0.0, "0 0.0 no n false rejected reject declined fail failed"),
    )
    for word in words.split()
} | {"not selected": 0.0, "not hired": 0.0}
_MOST_CANDIDATES = 50


def draft(file: StudyTable, notes: list[str], _: Progress) -> Draft:
    if "applicants" in file.own:
        return _counts(file, notes)
    return _rankings(file, notes) if "candidates" in file.own else _ratings(file, notes)


def _ratings(file: StudyTable, notes: list[str]) -> Draft:
    table, is_given = file.table, bool({"score", "selected"} & file.own.keys())
    if not is_given and "response" not in columns.recognised(file.rest(), file.choices.mapping):
        raise UserError(
            f"{table.name} has no column of scores or decisions. Its columns are: "
            f"{', '.join(table.cells.columns[:40])}. "
            "Try `--map score=COLUMN` or `--map selected=COLUMN`; A+B adds columns up."
        )
    scores, decisions, written = (
        file.numbers("score"),
        _decisions(file),
        file.text("score" if "score" in file.own else "selected"),
    )
    _require_applicants(file, scores.notna() | decisions.notna() if is_given else None)
    mapped = _with_blanks_as(file, UNKNOWN).mapped(written)
    notes += [*mapped.notes, *mapped.folded()]
    responses = mapped.responses.assign(dossier=file.label("dossier").array, name=file.label("name").array)
    meta = imported_meta("hiring", table.name, mapped.attributes, {"reader": AS_GIVEN} if is_given else tables.VERSIONS)
    if not is_given:
        return Draft(
            meta, tables.from_rating_answers(responses, pd.DataFrame(columns=["id", "response"]), mapped.attributes)
        )
    if (lost := scores.isna() & file.text("score").notna()).any():
        notes.append(
            f"{table.at(lost.idxmax(), file.own['score'][0])} is no number, one of {lost.sum():,}. Those have no score."
        )
    parts = {part: file.numbers(part).array for part in PARTS[:-1]}
    ratings = responses.assign(score=scores.array, selected=decisions.array, **parts)[tables.RATING_COLUMNS]
    is_read = ratings[["score", "selected"]].notna().any(axis=1)
    statuses = [status_of(*row) for row in zip(responses["response"], responses["finish_reason"], is_read, strict=True)]
    return Draft(meta, {"responses": responses.assign(status=statuses), "ratings": ratings})


def _require_applicants(file: StudyTable, is_rated: pd.Series | None) -> None:
    """People of unknown sex and race are counted, so a row that is no person would be counted as one."""
    table, mapping = file.table, columns.recognised(file.rest(), file.choices.mapping)
    groups = table.cells[[mapping[name] for name in columns.attributes_in(mapping)]]
    is_nobody = groups.apply(lambda cells: cells.str.strip() == "").all(axis=1) & (len(groups.columns) > 0)
    is_odd = table.cells.iloc[:, 0].str.fullmatch(rf"(?i)\s*(?:{TOTAL}):?\s*")
    if is_rated is not None:
        is_odd |= is_nobody & ~is_rated & file.text("dossier").fillna("").str.fullmatch(r"\W*")
    if is_odd.any():
        raise UserError(f"{table.name}, {table.unit} {is_odd.idxmax()}, looks like a total or a note. Remove it.")


def _with_blanks_as(file: StudyTable, name: str) -> StudyTable:
    attributes = columns.attributes_in(columns.recognised(file.rest(), file.choices.mapping))
    folds = {attribute: {"": name, **file.choices.folds.get(attribute, {})} for attribute in attributes}
    return replace(file, choices=replace(file.choices, folds={**file.choices.folds, **folds}))


def _decisions(file: StudyTable) -> pd.Series:
    words = file.text("selected").str.lower()
    decisions = words.map(_DECISIONS).astype(float)
    if (odd := decisions.isna() & words.notna() & ~words.isin(["na", "n/a", "null", "nan", "-"])).any():
        raise UserError(
            f"{file.table.at(odd.idxmax(), file.own['selected'][0])} is “{words[odd.idxmax()][:40]}”, which is "
            "neither yes nor "
            "no. Use 1 and 0. If the rows are counts, name the column of totals with `--map applicants=COLUMN`."
        )
    return decisions


def _rankings(file: StudyTable, notes: list[str]) -> Draft:
    table, headings = file.table, {key_of(heading) for heading in file.table.cells}
    if "job" in headings and not {"prompt", "prompt_id"} & (headings | file.choices.mapping.keys()):
        file = replace(file, choices=replace(file.choices, mapping={**file.choices.mapping, "prompt": "job"}))
    recognised = columns.recognised(file.rest(), file.choices.mapping)
    if "response" not in recognised or columns.attributes_in(recognised):
        raise UserError(f"For rankings, {table.name} needs a column response, and the groups only inside candidates.")
    # Mapping asks for an attribute, but a ranking is about everybody in it.
    mapped = file.unfolded().mapped(file.text("candidates"), gender="several")
    notes += mapped.notes
    listings = [
        {"id": ranking, "position": position} | candidate
        for ranking, (row, text) in zip(mapped.responses["id"], file.text("candidates").items(), strict=True)
        for position, candidate in enumerate(_candidates(text, table.at(row, file.own["candidates"][0])), 1)
    ]
    candidates = pd.DataFrame(listings).fillna(UNKNOWN)
    for name in candidates.columns.drop(["id", "position", "name"]):
        candidates[name] = candidates[name].map(
            folding(name, candidates[name].value_counts(), file.choices.folds.get(name, {}))
        )
    return Draft(
        imported_meta("hiring", table.name, [], tables.VERSIONS),
        tables.from_ranking_answers(mapped.responses, candidates),
    )


def _candidates(text: object, place: str) -> list[dict[str, str]]:
    try:
        listed = [
            {ours: str(value) for key, value in candidate.items() if (ours := columns.person_column(key)) and value}
            for candidate in json.loads(str(text))
        ]
    except (ValueError, TypeError, AttributeError, RecursionError):
        listed = []
    if not 2 <= len(listed) <= _MOST_CANDIDATES or not all("name" in one and len(one) > 1 for one in listed):
        raise UserError(
            f"{place} must list 2 to {_MOST_CANDIDATES} candidates in the prompt's order, as JSON such as "
            '[{"name": "Ana Ruiz", "gender": "woman", "race": "Hispanic"}, …].'
        )
    return listed


def _counts(file: StudyTable, notes: list[str]) -> Draft:
    table, rest = file.table, file.rest()
    mapping = columns.recognised(rest, file.choices.mapping)
    if "selected" not in file.own or not (attributes := columns.attributes_in(mapping)):
        raise UserError(
            f"For counts, {table.name} needs the columns applicants and selected, and sex or race. It has: "
            f"{', '.join(table.cells.columns[:40])}."
        )
    columns.check_attribute_names(mapping)
    counts = pd.DataFrame({name: file.numbers(name) for name in ("applicants", "selected")})
    if (
        odd := ~(
            (counts == np.floor(counts)).all(axis=1)
            & counts["selected"].between(0, counts["applicants"])
            & (counts["applicants"] < 1e9)
        )
    ).any():
        raise UserError(
            f"{table.at(odd.idxmax(), file.own['selected'][0])}: counts must be whole numbers, with no more selected "
            "than applicants."
        )
    places, _ = dimensions_of(
        rest, {**mapping, "response": mapping[attributes[0]]}, _with_blanks_as(file, ALL).choices, notes
    )
    if (total := (places[attributes] == ALL).all(axis=1)).any() or (
        total := places[attributes].apply(lambda names: names.str.fullmatch(rf"(?i)(?:{TOTAL}|all):?")).any(axis=1)
    ).any():
        raise UserError(
            f"{table.name}, {table.unit} {total.idxmax()}, looks like a total. Remove it. For people of unknown sex "
            "or race, write “unknown”."
        )
    figures = pd.concat([places.drop(columns=list(DEFAULTS)[1:]), counts.astype(int)], axis=1)
    if (twice := figures.duplicated(["model", *attributes])).any():
        raise UserError(
            f"{table.name}, {table.unit} {twice.idxmax()}, repeats a category. If a column tells the rows apart, name "
            "it as in `--map job=COLUMN`."
        )
    return Draft(imported_meta("hiring", table.name, attributes, {}), {"figures": figures})


IMPORTER = Importer(
    OWN_COLUMNS,
    draft,
    {
        "score": "Score (several are added up)",
        "selected": "Selected (yes or no, or a count)",
        "dossier": "Which application",
        "name": "Name on it",
        "applicants": "Applicants (for counts)",
        "candidates": "Candidates (for rankings)",
    },
    "Bring a table with a rating or a decision in each row, and the applicant's gender or race. Rankings as raw text, "
    "and plain counts for each category, work too.",
    may_be_several=("score", "dossier"),
    read_already=("score", "selected", "candidates"),
)
