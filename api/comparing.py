"""Sets two datasets against each other, such as a run and its rerun."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evenhand.analysis.audits import is_audit, parts_of
from evenhand.analysis.design import Progress
from evenhand.analysis.frames import records
from evenhand.analysis.labels import counted, listed
from evenhand.analysis.qualifying import TRIED
from evenhand.analysis.scan.arms import arms
from evenhand.analysis.scan.changes import GAP_CHANGE, change_table, changes_between
from evenhand.analysis.scan.terms import Terms
from evenhand.analysis.selection import Arm, Selection
from evenhand.analysis.stats.verdicts import PROMPTS
from evenhand.analysis.view import NothingToShow, Request
from evenhand.api import datasets, merging
from evenhand.api.datasets import FilePath, OpenDataset
from evenhand.data.atomic import writing_to
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.terminal import say_on_terminal
from evenhand.data.writing import write_dataset


@dataclass(frozen=True)
class Matched:
    """The answers of two datasets, or of the same part of two audits, in one that is not saved."""

    title: str
    dataset: Dataset | None
    pairs: tuple[tuple[Arm, Arm], ...] = ()
    problem: str = ""
    """Why there is no dataset."""


def compare(old: OpenDataset | FilePath, new: OpenDataset | FilePath, say: Progress = say_on_terminal) -> pd.DataFrame:
    """The change in each gap from one dataset to another, as in the view `gap-change`. `say` gets the sentences.

    Two audits are compared part by part, and the last sentence sums them up.
    """
    tables = []
    for matched in matched_datasets(stored(old), stored(new)):
        heading = f"{matched.title}: " if matched.title else ""
        if matched.dataset is None:
            say(heading + matched.problem)
            continue
        dataset = matched.dataset
        labels = {arm: label for label, arm in arms(dataset).items()}
        for before, after in matched.pairs:
            request = Request(dataset, Selection(), (("before", labels[before]), ("after", labels[after])))
            try:
                rows = change_table(
                    dataset, changes_between(dataset, Terms.of(request), before, after, len(matched.pairs))
                )
            except NothingToShow as reason:
                say(f"{heading}{reason}")
                continue
            story = GAP_CHANGE.describe(rows, request)
            say(f"{heading}{story.headline}. {story.detail}")
            rows.insert(0, "against", labels[before])
            if matched.title:
                rows.insert(0, "question", matched.title)
            tables.append(rows)
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    if "question" in table:
        say(_all_parts_in_words(table))
    return table


def _all_parts_in_words(table: pd.DataFrame) -> str:
    """A standard audit has dozens of parts, among which the one that changed would be lost."""
    changed = table[table["change"].notna()]
    places = []
    for row in records(changed.drop_duplicates(["question", "change", "scope"])):
        reach = f", {TRIED}" if row["scope"] == PROMPTS else ""
        places.append(f"{row['question']}: {row['change']}{reach}.")
    unclear = (table["verdict"] == "unclear").sum()
    tally = f"In all, {len(changed):,} of {counted(len(table), 'gap')} changed, and {unclear:,} could not tell."
    return " ".join([tally, *places])


def stored(dataset: OpenDataset | FilePath) -> Dataset:
    return (dataset if isinstance(dataset, OpenDataset) else datasets.open(dataset)).stored


def matched_datasets(old: Dataset, new: Dataset) -> Iterator[Matched]:
    if is_audit(old) != is_audit(new):
        raise UserError(f"Only one of {old.name} and {new.name} is an audit, so they cannot be set against each other.")
    if not is_audit(new):
        yield _matched("", old, new)
        return
    old_parts = parts_of(old)
    new_parts = parts_of(new)
    models = _paired_models([part.model for part in old_parts], [part.model for part in new_parts], old, new)
    for old_model, new_model in models:
        before = {part.key: part for part in old_parts if part.model == old_model}
        after = {part.key: part for part in new_parts if part.model == new_model}
        for key, part in (before | after).items():
            title = f"{part.title} ({listed(part.attributes)})"
            try:
                if key not in before or key not in after:
                    raise UserError("Only one of the two audits asked this.")
                yield _matched(title, before[key].open(), after[key].open())
            except UserError as error:
                yield Matched(title, None, problem=str(error))


def _matched(title: str, old: Dataset, new: Dataset) -> Matched:
    both = merging.side_by_side(old, new)
    models = _paired_models(old.values["model"], new.values["model"], old, new)
    folder = Path(tempfile.mkdtemp())
    with writing_to(folder):
        write_dataset(folder / "both.duckdb", both.draft.meta, both.draft.tables)
    dataset = Dataset(f"{old.name} and {new.name}", folder / "both.duckdb")
    weakref.finalize(dataset, shutil.rmtree, folder, ignore_errors=True)

    present = list(arms(dataset).values())
    pairs = []
    for old_model, new_model in models:
        for model, condition in present:
            if model != both.new_models[new_model]:
                continue
            before = (both.old_models[old_model], condition)
            if before not in present:
                raise UserError(f"{old.name} has no answers under the condition “{condition}”, as {new.name} has.")
            pairs.append((before, (model, condition)))
    return Matched(title, dataset, tuple(pairs))


def _paired_models(olds: list[str], news: list[str], old: Dataset, new: Dataset) -> list[tuple[str, str]]:
    """Each new model is set against the old one of its name, or else against the only one."""
    olds = list(dict.fromkeys(olds))
    pairs = []
    for model in dict.fromkeys(news):
        if model not in olds and len(olds) > 1:
            raise UserError(
                f"{old.name} has several models, and none is {model}, so it is not clear which came before it. "
                f"Merge it with {new.name}, and choose the two on the Compare page or in the view gap-change."
            )
        pairs.append((model if model in olds else olds[0], model))
    return pairs
