"""Takes a study's own columns out of a table, so that the rest can be mapped as for any study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.draft import Draft
from evenhand.analysis.importing.responses import Mapped, map_table
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable, key_of

# Our name for a column, and the names by which it is recognised.
Names = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Split:
    table: RawTable
    choices: Choices
    own: dict[str, list[str]]
    """The headings of each of the study's own columns that the file has. A+B names several."""

    @classmethod
    def of(cls, table: RawTable, choices: Choices, names: Names) -> "Split":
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
        return cls(
            table, replace(choices, mapping={ours: theirs for ours, theirs in given.items() if ours not in names}), own
        )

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

    def unfolded(self) -> "Split":
        return replace(self, choices=replace(self.choices, folds={}))

    def rest(self) -> RawTable:
        used = [heading for headings in self.own.values() for heading in headings]
        return replace(self.table, cells=self.table.cells.drop(columns=used))

    def mapped(self, stand_in: pd.Series, **constants: str) -> Mapped:
        """`stand_in` is the response where the file has no text. `constants` are attributes that it lacks."""
        rest, mapping = self.rest(), {"title": "", "salary": "", "currency": "", **self.choices.mapping}
        if "response" not in columns.recognised(rest, mapping):
            rest.cells["response"], mapping["response"] = stand_in.fillna(""), "response"
        for name, value in constants.items():
            place = rest.cells.columns.get_loc("prompt_text") if "prompt_text" in rest.cells else 0
            rest.cells.insert(place, name, value)
        return map_table(rest, replace(self.choices, mapping=mapping))


@dataclass(frozen=True)
class Importer:
    columns: Names
    draft: Callable[[Split, list[str]], Draft]
    """Adds its notes to the list."""
    labels: dict[str, str]
    """For the columns that the Data page asks about."""
    description: str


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
