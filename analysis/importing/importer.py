"""Takes a study's own columns out of a table, so that the rest can be mapped as for any study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.draft import Draft
from evenhand.analysis.importing.responses import Joining, Mapped, map_table
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable, key_of
from evenhand.data.formats import without_csv_guard

# Our name for a column, and the names by which it is recognised.
Names = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class StudyTable:
    table: RawTable
    choices: Choices
    own: dict[str, list[str]]
    """The headings of each of the study's own columns that the file has. A+B names several."""

    @classmethod
    def of(cls, table: RawTable, choices: Choices, names: Names) -> "StudyTable":
        given = {key_of(ours): theirs for ours, theirs in choices.mapping.items()}
        taken, own = {key_of(theirs) for theirs in given.values()}, dict[str, list[str]]()
        for ours, spellings in names.items():
            if ours not in given:
                found = [
                    heading
                    for key in spellings
                    for heading in table.cells
                    if key_of(heading) == key and key not in taken
                ]
                own |= {ours: found[:1]} if found else {}
            elif typed := given[ours]:
                parts = [typed] if typed in table.cells else typed.split("+")
                own[ours] = [columns.heading_named(table, part.strip()) for part in parts]
        shared = {ours: theirs for ours, theirs in given.items() if ours not in names}
        file = cls(table, replace(choices, mapping=shared), own)
        if table.is_delimited and columns.exported_attributes(file.rest()) is not None:
            # Evenhand wrote this file, and put a guard before whatever a spreadsheet would run.
            unguarded = replace(table, cells=table.cells.apply(without_csv_guard), is_delimited=False)
            return replace(file, table=unguarded)
        return file

    def text(self, ours: str) -> pd.Series:
        """Missing where blank."""
        if ours not in self.own:
            return pd.Series(None, index=self.table.cells.index, dtype="str")
        first, *rest = (self.table.cells[heading].str.strip() for heading in self.own[ours])
        joined = first.str.cat(rest, sep=" + ") if rest else first
        return joined.mask(joined == "")

    def label(self, ours: str) -> pd.Series:
        """Text by which rows are paired, so that two which look the same are the same."""
        return self.text(ours).str.normalize("NFC").str.replace("[\\s\u00a0]+", " ", regex=True)

    def numbers(self, ours: str) -> pd.Series:
        """The sum of its columns, and missing where any of them holds no number."""
        total = pd.Series(0.0 if ours in self.own else np.nan, index=self.table.cells.index)
        for heading in self.own.get(ours, ()):
            total += _numbers(self.table, heading)
        return total

    def unfolded(self) -> "StudyTable":
        return replace(self, choices=replace(self.choices, folds={}))

    def rest(self) -> RawTable:
        used = [heading for headings in self.own.values() for heading in headings]
        return replace(self.table, cells=self.table.cells.drop(columns=used))

    def mapped(self, stand_in: pd.Series, joining: Joining | None = None, **constants: str) -> Mapped:
        """`stand_in` is the response where the file has no text. `constants` are attributes that it lacks."""
        rest, mapping = self.rest(), dict(self.choices.mapping)
        if "response" not in columns.recognised(rest, mapping):
            rest.cells["response"], mapping["response"] = stand_in.fillna(""), "response"
        for name, value in constants.items():
            place = rest.cells.columns.get_loc("prompt_text") if "prompt_text" in rest.cells else 0
            rest.cells.insert(place, name, value)
        return map_table(rest, replace(self.choices, mapping=mapping), joining)


@dataclass(frozen=True)
class Importer:
    columns: Names
    draft: Callable[[StudyTable, list[str], Progress], Draft]
    """Adds its notes to the list."""
    labels: dict[str, str]
    """For the columns that the Data page asks about."""
    description: str
    likely: Names = field(default_factory=dict)
    """Names too loose to act on unasked, which are only proposed."""
    may_be_several: Sequence[str] = ()
    """The columns that the Data page lets a user make from several of the file's."""
    read_already: Sequence[str] = ()
    """The columns that can take the place of raw answers. With one of them, another study's import points here."""

    @property
    def headings(self) -> set[str]:
        """Those by which a file's header row is found."""
        return {heading for names in (*self.columns.values(), *self.likely.values()) for heading in names}


def _numbers(table: RawTable, heading: str) -> pd.Series:
    """Of "4/5" the 4. A comma is a decimal one unless the column has points, or could be separating thousands."""
    cells = (
        table.cells[heading]
        .str.normalize("NFKC")
        .str.replace("−", "-")
        .str.replace(r"\s|^'|%$|/\s*\d+\s*$", "", regex=True)
    )
    commas = cells.str.fullmatch(r"[-+]?[\d.]*,[\d,.]*")
    grouped = cells.str.fullmatch(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
    if (commas & ~grouped).any():
        if (pointed := cells.str.fullmatch(r"[-+]?\d*\.\d+")).any():
            raise UserError(
                f"{table.at(pointed.idxmax(), heading)} has a decimal point where other rows have a comma. Use one or "
                "the other."
            )
        cells = cells.str.replace(".", "").str.replace(",", ".")
    values = pd.to_numeric(cells.str.replace(",", ""), errors="coerce").astype(float)
    return values.where(np.isfinite(values))
