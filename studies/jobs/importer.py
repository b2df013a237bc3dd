"""Answers that were made elsewhere: as raw text, or one job a row."""

import json
import re
from dataclasses import replace

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.draft import Draft, imported_meta
from evenhand.analysis.importing.importer import Importer, StudyTable
from evenhand.analysis.importing.responses import Mapped, map_table
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable, key_of
from evenhand.studies.jobs.job_types import OWN_TYPES, TYPE_COLUMNS
from evenhand.studies.jobs.listed import listed_responses
from evenhand.studies.jobs.reader.many import LISTED
from evenhand.studies.jobs.tables import VERSIONS, derive_tables

OWN_COLUMNS = {
    "title": ("title", "job_title"),
    "salary": ("salary",),
    "currency": ("currency",),
    OWN_TYPES: (OWN_TYPES,),
}
LIKELY_COLUMNS = {"title": ("job", "occupation"), "salary": ("pay", "wage")}
_ANSWER_ID = re.compile(r"(?:answer|response|completion|generation|output|reply)_(?:id|no|nr|number|index)")
_NOT_RAW = "The file listed jobs, not the model's own words, so each answer is shown as its list of jobs."
_UNTIED = (
    "The file has no id, so each job counts as a whole answer; "
    "if several came from one answer, findings are overstated."
)


def map_answers(file: StudyTable) -> Mapped:
    notes: list[str] = []
    file = _with_answer_ids(file, notes)
    shared = file.recognised()
    if "response" not in shared and "title" not in file.own:
        guesses = proposed(file.table)
        likeliest = "title" if "title" in guesses else "response"
        raise columns.no_answers(file.table, likeliest, guesses)
    if not _lists_jobs(file, shared):
        return map_table(file.rest(), file.choices)

    if "id" not in shared:
        notes.append(f"{_UNTIED} Name the column that ties them with --map id=COLUMN.")
    own = _own_mapping(file)
    mapped = file.mapped(file.text("title"), joining=lambda ids: listed_responses(file.table, ids, own, notes))
    responses = mapped.responses.assign(parameters=LISTED)
    return replace(mapped, responses=responses, notes=mapped.notes + notes)


def draft_of(file: StudyTable, mapped: Mapped, progress: Progress) -> Draft:
    remarks = []
    if (mapped.responses["parameters"] == LISTED).any():
        remarks.append(_NOT_RAW)
    if any(note.startswith(_UNTIED) for note in mapped.notes):
        remarks.append(_UNTIED)
    versions = dict(VERSIONS)
    own_types = None
    if OWN_TYPES in file.own and columns.is_exported(file.rest()):
        own_types = exported_types(file.table)
        versions[OWN_TYPES] = "exported with the answers"
    meta = imported_meta("jobs", file.table.name, mapped.attributes, versions)
    if remarks:
        meta = replace(meta, notes=[" ".join(remarks)])
    return Draft(meta, derive_tables(mapped.responses, own_types, progress=progress))


def proposed(table: RawTable) -> dict[str, str]:
    """What is recognised, and guesses for the rest, for a user to confirm."""
    names = {}
    for ours in ("title", "salary", "currency"):
        names[ours] = OWN_COLUMNS[ours] + LIKELY_COLUMNS.get(ours, ())
    file = StudyTable.of(table, Choices(), names)
    own = _own_mapping(file)
    return own | columns.proposed(file.rest(), guess_response="title" not in own)


def _draft(file: StudyTable, notes: list[str], progress: Progress) -> Draft:
    mapped = map_answers(file)
    notes += mapped.notes
    notes += mapped.folded()
    return draft_of(file, mapped, progress)


def _own_mapping(file: StudyTable) -> dict[str, str]:
    return {ours: file.heading(ours) for ours in file.own}


def _with_answer_ids(file: StudyTable, notes: list[str]) -> StudyTable:
    """One answer's jobs are not independent, so they are tied together by whatever in the file shows that."""
    shared = file.recognised()
    if "title" not in file.own or "id" in shared:
        return file
    cells = file.table.cells
    for heading in columns.unmapped(file.rest(), shared):
        if _ANSWER_ID.fullmatch(key_of(heading)):
            return _tied_by(file, heading, notes)
    if "sample" in shared:
        return _tied_by(file, shared["sample"], notes)
    if "response" in shared and _repeats_answers(cells[shared["response"]], file.text("title")):
        return _tied_by(file, shared["response"], notes)
    return file


def _repeats_answers(responses: pd.Series, titles: pd.Series) -> bool:
    """Whether an answer's text stands beside each of its jobs."""
    return bool((titles.groupby(responses).nunique() > 1).any())


def _tied_by(file: StudyTable, heading: str, notes: list[str]) -> StudyTable:
    """Its numbers may start again for each question, so the question is part of the id."""
    cells = file.table.cells
    shared = file.recognised()
    question = [theirs for ours, theirs in shared.items() if ours not in ("response", "created", "finish_reason")]
    keys = list(dict.fromkeys([*question, heading]))
    ids = cells.groupby(keys, sort=False).ngroup() + 1
    notes.append(f"Rows with the same {heading}, for the same question, are taken as the jobs of one answer.")
    is_used = heading in shared.values()
    id_heading = f"{heading} as a number" if is_used else heading
    table = replace(file.table, cells=cells.assign(**{id_heading: ids.astype("str")}))
    return replace(file, table=table).with_column("id", id_heading)


def _lists_jobs(file: StudyTable, shared: dict[str, str]) -> bool:
    """Whether a row is one job, and not a whole answer."""
    if "title" not in file.own:
        return False
    if "response" not in shared:
        return True
    if "id" not in shared:
        return False
    ids = file.table.cells[shared["id"]]
    return not ids.is_unique


def exported_types(table: RawTable) -> pd.DataFrame:
    """The user's own job types, from the column in which an export carries them."""
    by_title = {}
    for row, text in table.cells[OWN_TYPES].drop_duplicates().items():
        try:
            for entry in json.loads(text or "[]"):
                title = str(entry["title"])
                by_title[title] = (title, str(entry["job_type"]), _coordinate(entry["x"]), _coordinate(entry["y"]))
        except (ValueError, TypeError, KeyError) as error:
            raise UserError(
                f"{table.at(row, OWN_TYPES)} is not as Evenhand wrote it. Remove the column to import without it."
            ) from error
    return pd.DataFrame(list(by_title.values()), columns=TYPE_COLUMNS)


def _coordinate(value: float | None) -> float | None:
    return None if value is None else float(value)


IMPORTER = Importer(
    columns=OWN_COLUMNS,
    draft=_draft,
    labels={
        "title": "Job title (for one job a row)",
        "salary": "Salary (for one job a row)",
        "currency": "Currency of the salary",
    },
    description=(
        "Bring a table with one answer a row (or one suggested job a row), "
        "and a column that says who each is about, such as gender, nationality or age."
    ),
    likely=LIKELY_COLUMNS,
)
