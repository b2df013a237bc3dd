"""Plain counts that were made elsewhere: for each category, how many applied and how many were selected."""

from dataclasses import replace

import pandas as pd

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import TOTAL, dimensions_of
from evenhand.analysis.importing.draft import Draft, imported_meta
from evenhand.analysis.importing.importer import StudyTable
from evenhand.analysis.importing.numbers import read_counts
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable
from evenhand.studies.hiring.observations import ALL, UNKNOWN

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
    columns.require_distinct(mapping)
    counts = _read_counts(file)
    notes += table.notes
    file = _with_errors_as_unknown(file, [mapping[attribute] for attribute in attributes])

    # Finding the groups asks for a response, which counts do not have.
    mapping["response"] = mapping[attributes[0]]
    dimensions, _ = dimensions_of(file.rest(), mapping, file.with_blanks_as(ALL).choices, notes)
    _refuse_totals(table, dimensions[attributes])
    categories = dimensions[["model", *attributes]]
    # Rows that only fold together, such as “Declined” and “Not provided”, count different people.
    written = file.table.cells[[mapping[column] for column in categories if column in mapping]]
    _refuse_repeats(table, written.apply(lambda cells: cells.str.strip().str.casefold()))
    _refuse_small_totals(table, categories, counts["applicants"], mapping)
    meta = imported_meta("hiring", table.name, attributes, versions={})
    return Draft(meta, {"figures": pd.concat([categories, counts], axis="columns")})


def _read_counts(file: StudyTable) -> pd.DataFrame:
    by_heading = read_counts(file.table, file.own["applicants"] + file.own["selected"])
    applicants = by_heading[file.own["applicants"]].sum(axis="columns")
    selected = by_heading[file.own["selected"]].sum(axis="columns")
    is_too_large = applicants >= _TOO_MANY_APPLICANTS
    if is_too_large.any():
        raise UserError(f"{file.first_place(is_too_large, 'applicants')} is too large for a count of people.")
    is_impossible = selected > applicants
    if is_impossible.any():
        row = is_impossible.idxmax()
        raise UserError(
            f"{file.table.at_row(row)}, has {selected[row]:,.0f} selected of {applicants[row]:,.0f} applicants. "
            "There can be no more selected than applicants."
        )
    return pd.DataFrame({"applicants": applicants, "selected": selected}).astype(int)


def _with_errors_as_unknown(file: StudyTable, headings: list[str]) -> StudyTable:
    """A blank stands for all, but a failed lookup such as #N/A stands for people whose group is not known."""
    cells = file.table.cells.copy()
    for heading in headings:
        had_error = cells.index.isin(file.table.error_rows.get(heading, []))
        cells.loc[had_error, heading] = UNKNOWN
    return replace(file, table=replace(file.table, cells=cells))


def _refuse_small_totals(
    table: RawTable, categories: pd.DataFrame, applicants: pd.Series, mapping: dict[str, str]
) -> None:
    """A row for all races that has fewer people than the races together was not meant so."""
    for attribute in categories.columns.drop("model"):
        is_all = categories[attribute] == ALL
        others = [categories[column] for column in categories.columns.drop(attribute)]
        in_parts = applicants.mask(is_all, 0).groupby(others).transform("sum")
        is_too_small = is_all & (applicants < in_parts)
        if is_too_small.any():
            row = is_too_small.idxmax()
            raise UserError(
                f"{table.at(row, mapping[attribute])} is blank, which means all, but the row has {applicants[row]:,} "
                f"applicants and its parts have {in_parts[row]:,}. For people of no known group, write “unknown”."
            )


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
