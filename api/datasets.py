"""Opening a dataset, and all that can be asked of one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from evenhand.analysis import catalog
from evenhand.analysis.audits import is_listed_under_audit
from evenhand.analysis.credit import title_of
from evenhand.analysis.design import Progress
from evenhand.analysis.registry import run_view, view_table
from evenhand.analysis.selection import Selection
from evenhand.analysis.typed_filters import selection_from
from evenhand.api import changes, merging
from evenhand.api.results import ViewResult
from evenhand.data import study_folders
from evenhand.data.credit import Credit
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.terminal import say_on_terminal

Value = str | int | float | bool
# For each column, a value or any of several.
Filters = Mapping[str, Value | Iterable[Value]]
FilePath = str | PathLike[str]


@dataclass(frozen=True, repr=False)
class OpenDataset:
    """One revision of a dataset. It never changes: what changes a dataset gives its new revision."""

    stored: Dataset

    @property
    def name(self) -> str:
        return self.stored.name

    @property
    def revision(self) -> str:
        return self.stored.revision

    @property
    def study(self) -> str:
        return self.stored.meta.study

    @property
    def values(self) -> dict[str, list[str]]:
        """The models, conditions, prompts and groups that `where` can choose among."""
        return {column: list(values) for column, values in self.stored.values.items()}

    @property
    def credit(self) -> Credit:
        """Its `title`, `authors`, `url`, `licence` and `date`."""
        meta = self.stored.meta
        return replace(meta.credit, title=title_of(self.stored), licence=meta.licence)

    def views(self) -> pd.DataFrame:
        """Each view's name, its options, and what it shows."""
        return view_table(self.stored)

    def view(
        self, name: str, /, where: Filters | None = None, options: Mapping[str, Value] | None = None, **more: Value
    ) -> ViewResult:
        """The numbers behind a chart. Options go as keywords, or in `options` if Python reserves their name."""
        chosen = {option: _as_text(value) for option, value in {**(options or {}), **more}.items()}
        result = run_view(self.stored, name, self._selection(where), chosen)
        return ViewResult(**vars(result))

    def findings(self, where: Filters | None = None) -> pd.DataFrame:
        """The differences that survive a scan of every comparison, largest first, each with its `headline`.

        No rows does not mean equal treatment: `view("findings")` says what could and could not be told.
        """
        return self.view("findings", where).table

    def export(self, path: FilePath, with_cvs: bool = False, replace: bool = False) -> None:
        """Writes .csv, .xlsx, .jsonl, .parquet or .duckdb, as the path ends. `replace` is for a file that exists."""
        from evenhand.api.exporting import export_dataset

        export_dataset(self.stored, Path(path), with_cvs, replace)

    def report(
        self,
        path: FilePath,
        pins: FilePath | None = None,
        replace: bool = False,
        *,
        where: Filters | None = None,
        options: Mapping[str, Value] | None = None,
    ) -> None:
        """Writes the findings as one HTML file. `pins` is a file that the Present page saved.

        `where` and `options` are as for a view, and each part of the report follows those that it has.
        """
        from evenhand.api.pins import read_pins
        from evenhand.api.report import write_report
        from evenhand.api.report_choices import Choices

        chosen = {option: _as_text(value) for option, value in (options or {}).items()}
        choices = Choices.typed(self.stored, self._selection(where), chosen)
        write_report(self.stored, Path(path), read_pins(Path(pins)) if pins else (), replace, choices)

    def reread(self, say: Progress = say_on_terminal) -> "OpenDataset":
        """Runs today's reader over the raw answers."""
        return OpenDataset(changes.reread(self.stored, say))

    def set_credit(
        self,
        *,
        title: str | None = None,
        authors: str | Iterable[str] | None = None,
        url: str | None = None,
        licence: str | None = None,
        date: str | None = None,
    ) -> "OpenDataset":
        """Gives the new revision. What is not given stays, and an empty text removes a part."""
        parts = {"title": title, "authors": authors, "url": url, "licence": licence, "date": date}
        given = {part: value for part, value in parts.items() if value is not None}
        return OpenDataset(changes.edit_credit(self.stored, given))

    def correct(self, outcome: str, values: Mapping[Any, object]) -> "OpenDataset":
        """Puts your values in place of the reader's, by each answer's id. None makes a value unreadable."""
        if not isinstance(values, Mapping):
            raise UserError('correct takes ids and their values, as in correct("offer", {"17": 15000}).')
        by_id = {str(answer_id): value for answer_id, value in values.items()}
        return OpenDataset(self._correcting("correct")(self.stored, outcome, by_id))

    def undo_corrections(self, outcome: str, ids: Value | Iterable[Value]) -> "OpenDataset":
        """Gives these answers the reader's values again."""
        chosen = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
        return OpenDataset(self._correcting("undo")(self.stored, outcome, list(map(str, chosen))))

    def share(self, is_public: bool = True) -> None:
        """Shows this revision to visitors who are not signed in, or hides every revision again."""
        changes.set_public(self.stored, is_public)

    def __repr__(self) -> str:
        return f"<{self.name}@{self.revision}: {title_of(self.stored)}>"

    def _correcting(self, name: str) -> Callable[..., Dataset]:
        change: Callable[..., Dataset] | None = study_folders.load(self.study, "corrections", name)
        if change is None:
            raise UserError(f"{self.name} belongs to the {self.study} study, whose values cannot be corrected.")
        return change

    def _selection(self, where: Filters | None) -> Selection:
        if where is not None and not isinstance(where, Mapping):
            raise UserError('where names columns and their values, as in where={"gender": "woman"}.')
        pairs = []
        for column, chosen in (where or {}).items():
            values = list(chosen) if isinstance(chosen, Iterable) and not isinstance(chosen, str) else [chosen]
            if not values:
                raise UserError(f"where has no value for {column}. Leave the column out to have them all.")
            pairs += [(self.stored.renamed.get(column, column), str(value)) for value in values]
        return selection_from(self.stored, pairs)


def datasets(say: Progress = say_on_terminal) -> pd.DataFrame:
    """A row for each dataset in the workspace. `say` is told why any other does not open."""
    table, problems = catalog.dataset_table()
    if table.empty:
        raise UserError(f"{problems[0]} EVENHAND_HOME chooses the workspace's folder.")
    for problem in problems:
        say(problem)
    # An audit stands for its parts, which its view `parts` lists.
    return table[~table["name"].map(is_listed_under_audit)].reset_index(drop=True)


def open(reference: FilePath) -> OpenDataset:
    """A dataset by its name, by NAME@REVISION, or as a .duckdb file that Evenhand exported."""
    text = str(reference)
    if text.lower().endswith(".duckdb") and not (isinstance(reference, str) and catalog.is_listed(text)):
        from evenhand.analysis.importing.dataset_files import open_dataset_file

        return OpenDataset(open_dataset_file(Path(reference)))
    name, _, revision = text.partition("@")
    return OpenDataset(catalog.open_dataset(name, revision or None))


def merge(parts: Sequence[OpenDataset | str], name: str, say: Progress = say_on_terminal) -> OpenDataset:
    """Makes one dataset from several: from the parts of one file, or from different models' answers."""
    if isinstance(parts, (str, OpenDataset)):
        raise UserError('merge takes a list of datasets, as in merge(["first", "second"], name="both").')
    catalog.check_new_name(name, unused=True)
    opened = [part if isinstance(part, OpenDataset) else open(part) for part in parts]
    draft = merging.merge([part.stored for part in opened], say)
    return OpenDataset(changes.save(name, draft, say, as_new=True))


def _as_text(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
