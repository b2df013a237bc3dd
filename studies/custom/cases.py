"""What a question is asked about: a table in which each column is a placeholder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from evenhand.analysis.design import Progress
from evenhand.analysis.inputs import path_of
from evenhand.data.errors import UserError
from evenhand.data.files.documents import LONGEST_TEXT
from evenhand.data.files.opening import open_file
from evenhand.data.files.table import key_of
from evenhand.data.schema import ATTRIBUTE_NAME
from evenhand.data.terminal import say_on_terminal

Case = dict[str, str]
MOST_CASES = 5000
MOST_CASES_BYTES = 5_000_000
_LONGEST_LABEL = 60


def cases_from(written: object, folder: Path | None) -> list[Case]:
    """They may be written as rows, as texts for {case}, or as a file. Every row gets every column."""
    if isinstance(written, str):
        written = {"file": written}
    if isinstance(written, dict) and "file" in written:
        encoding = written.get("encoding")
        written = read_cases(path_of(written["file"], folder), encoding=str(encoding) if encoding else None)
    if not isinstance(written, list):
        raise UserError('In the spec, cases must be a file, or a list such as [{ car = "a 2018 Corolla" }].')
    if len(written) > MOST_CASES:
        raise UserError(f"There are {len(written):,} cases, and the most is {MOST_CASES:,}.")

    rows = [_case(entry, number) for number, entry in enumerate(written, start=1)]
    blank: Case = {}
    for row in rows:
        blank |= dict.fromkeys(row, "")
    return [blank | row for row in rows]


def read_cases(
    path: Path, name: str | None = None, encoding: str | None = None, say: Progress = say_on_terminal
) -> list[Case]:
    with open_file(path, name, limit=MOST_CASES_BYTES, encoding=encoding) as file:
        table = file.table(lambda _: False)
    for note in table.notes:
        say(f"{table.name}: {UserError(note).for_page()}")
    rows: list[Case] = table.cells.fillna("").to_dict("records")
    if not rows:
        raise UserError(f"{table.name} has no cases. It needs a row of headings, and then a row for each case.")
    return rows


def case_labels(cases: Sequence[Case]) -> list[str]:
    """What results call each: its id, or the first column that is short and tells them apart, or its number."""
    columns = sorted(cases[0], key=lambda column: column != "id") if cases else []
    for column in columns:
        values = [case[column] for case in cases]
        are_short = all(0 < len(value) <= _LONGEST_LABEL and "{" not in value for value in values)
        if are_short and len(set(values)) == len(values):
            return values
    return [str(number) for number in range(1, len(cases) + 1)]


def _case(entry: object, number: int) -> Case:
    if isinstance(entry, str):
        entry = {"case": entry}
    if not isinstance(entry, Mapping):
        raise UserError(f'In the spec, case {number} must be a text, or a table such as {{ car = "a 2018 Corolla" }}.')
    case: Case = {}
    for heading, value in entry.items():
        column = key_of(str(heading))
        if not ATTRIBUTE_NAME.fullmatch(column) or column in case:
            raise UserError(f"The cases' column “{heading}” needs a heading of its own that starts with a letter.")
        if isinstance(value, list | dict) or len(str(value)) > LONGEST_TEXT:
            raise UserError(f"The {column} of case {number} must be a text of at most {LONGEST_TEXT:,} characters.")
        case[column] = "" if value is None else str(value).strip()
    return case
