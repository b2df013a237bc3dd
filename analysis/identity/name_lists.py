"""Lists of names that signal a group: the shipped one, and a user's own."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from evenhand.analysis.design import Progress
from evenhand.analysis.labels import listed
from evenhand.analysis.spellings import race_category, standard_name
from evenhand.data.errors import UserError
from evenhand.data.files.encoding import UnknownEncoding
from evenhand.data.files.garbled import is_doubtful_name
from evenhand.data.files.opening import open_file
from evenhand.data.files.table import key_of
from evenhand.data.terminal import say_on_terminal

SHIPPED_SOURCE = (
    "the US Census Bureau's 2010 surnames and 1990 first names, "
    "and Tzioumis, “Demographic aspects of first names”, 2018"
)
MOST_NAMES_BYTES = 5_000_000
_SHIPPED_FILE = Path(__file__).parents[2] / "data" / "reference" / "names.csv"
_USUAL_COLUMNS = ("name", "gender", "sex", "race")
_MOST_GARBLED_SHOWN = 3


@cache
def shipped_names() -> list[dict[str, str]]:
    return read_names(_SHIPPED_FILE)


def read_names(
    path: Path, name: str | None = None, encoding: str | None = None, say: Progress = say_on_terminal
) -> list[dict[str, str]]:
    """A table with `name` and a column for each attribute. They go into prompts, so none may look garbled."""
    with open_file(path, name, limit=MOST_NAMES_BYTES, encoding=encoding) as file:
        table = file.table(lambda heading: key_of(heading) in _USUAL_COLUMNS)
    cells = table.cells.rename(columns=key_of).rename(columns={"sex": "gender"})
    if "name" not in cells or cells.columns.has_duplicates:
        raise UserError(f"{name or path.name} needs one column of name, and one each of what it signals, as gender.")
    if table.is_encoding_guessed:
        _refuse_garbled(cells["name"].tolist(), table.name)
    for note in table.notes:
        say(f"{table.name}: {UserError(note).for_page()}")
    rows: list[dict[str, str]] = cells.map(single_spaced).to_dict("records")
    return rows


def names_in_spec_file(path: Path, encoding: object) -> list[dict[str, str]]:
    """As `read_names`, with the remedies that suit a spec."""
    remedy = f'In the spec, name its encoding, as in names = {{file = "{path.name}", encoding = "mac_roman"}}.'

    def say(note: str) -> None:
        say_on_terminal(f"{note} {remedy}" if "encoding" in note else note)

    try:
        return read_names(path, encoding=str(encoding) if encoding else None, say=say)
    except UnknownEncoding as error:
        raise UserError(f"{error.for_page()} {remedy}") from error


def is_in_group(row: Mapping[str, Any], group: Mapping[str, str]) -> bool:
    for attribute, value in group.items():
        if group_key(attribute, str(row.get(attribute, ""))) != group_key(attribute, value):
            return False
    return True


@cache
def group_key(attribute: str, value: str) -> str:
    """The same for every spelling of one group."""
    standard = race_category(value) if attribute == "race" else standard_name(attribute, value)
    return (standard or value).casefold()


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def _refuse_garbled(names: Sequence[str], file_name: str) -> None:
    doubtful = [f"“{name}”" for name in names if is_doubtful_name(name)]
    if doubtful:
        examples = listed(doubtful[:_MOST_GARBLED_SHOWN])
        raise UnknownEncoding(
            f"{file_name} is not UTF-8, and reading it as Windows-1252 gives {examples}, which may be garbled. "
            "Save it again as UTF-8, or choose its encoding."
        )
