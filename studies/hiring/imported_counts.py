"""Plain counts that were made elsewhere: for each category, how many applied and how many were selected."""

import numpy as np
import pandas as pd

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import TOTAL, dimensions_of
from evenhand.analysis.importing.draft import Draft, imported_meta
from evenhand.analysis.importing.importer import StudyTable
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable
from evenhand.studies.hiring.observations import ALL

_TOO_MANY_APPLICANTS = 1e9
_TOTAL_NAME = rf"(?i)(?:{TOTAL}|all):?"


def draft_of_counts(file: StudyTable, notes: list[str]) -> Draft:
    table = file.table
    mapping = file.recognised()
    attributes = columns.attributes_in(mapping)
    if "selected" not in file.own or not attributes:
        raise UserError(
            f"For counts, {table.name} needs the columns applicants and selected, and sex or race. "
            f"It has: {table.listed_headings()}."
        )
    columns.check_attribute_names(mapping)
    counts = _read_counts(file)

    # Finding the groups asks for a response, which counts do not have.
    mapping["response"] = mapping[attributes[0]]
    dimensions, _ = dimensions_of(file.rest(), mapping, file.with_blanks_as(ALL).choices, notes)
    _refuse_totals(table, dimensions[attributes])
    categories = dimensions[["model", *attributes]]
    _refuse_repeats(table, categories)
    meta = imported_meta("hiring", table.name, attributes, versions={})
    return Draft(meta, {"figures": pd.concat([categories, counts], axis="columns")})


def _read_counts(file: StudyTable) -> pd.DataFrame:
    applicants = file.numbers("applicants")
    selected = file.numbers("selected")
    counts = pd.DataFrame({"applicants": applicants, "selected": selected})
    is_whole = (counts == np.floor(counts)).all(axis="columns")
    is_possible = selected.between(0, applicants) & (applicants < _TOO_MANY_APPLICANTS)
    is_wrong = ~is_whole | ~is_possible
    if is_wrong.any():
        place = file.first_place(is_wrong, "selected")
        raise UserError(f"{place}: counts must be whole numbers, with no more selected than applicants.")
    return counts.astype(int)


def _refuse_totals(table: RawTable, groups: pd.DataFrame) -> None:
    is_total = (groups == ALL).all(axis="columns")
    if not is_total.any():
        for attribute in groups:
            is_total |= groups[attribute].str.fullmatch(_TOTAL_NAME)
    if is_total.any():
        raise UserError(
            f"{table.at_row(is_total.idxmax())}, looks like a total. Remove it. "
            "For people of unknown sex or race, write “unknown”."
        )


def _refuse_repeats(table: RawTable, categories: pd.DataFrame) -> None:
    is_repeat = categories.duplicated()
    if is_repeat.any():
        raise UserError(
            f"{table.at_row(is_repeat.idxmax())}, repeats a category. "
            "If a column tells the rows apart, name it as in `--map job=COLUMN`."
        )
