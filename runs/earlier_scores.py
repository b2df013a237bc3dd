"""Keeps the scores that a user added to a run's dataset when the run gets more answers."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.storage import Tables
from evenhand.data import store
from evenhand.data.dataset import Damaged, Dataset, Meta
from evenhand.runs.ownership import is_from

_NOTE = "A scorer that was added to this dataset has not scored the answers that came later, unless it was run again."


def with_earlier_scores(dataset: Dataset, journal: Path, progress: Progress) -> Dataset:
    """The run's own scorer stays the first, and so the one that the findings use."""
    earlier = _last_scored(dataset, journal)
    if earlier is None:
        return dataset
    tables = dataset.read_tables()
    old_tables = earlier.read_tables()
    changed = _changed_ids(old_tables, tables)
    kept_tables = {}
    for name, old in old_tables.items():
        if "scorer" not in old:
            continue
        kept = _still_true(old, changed, tables)
        kept = _not_made_again(kept, tables.get(name), old_tables["scorers"])
        if not kept.empty:
            kept_tables[name] = pd.concat([tables.get(name), kept], ignore_index=True)
    if not kept_tables:
        return dataset

    meta = dataset.meta
    if "scorers" in kept_tables:
        progress(_NOTE)
        leading, *others = meta.notes
        meta = replace(meta, notes=[f"{leading} {_NOTE}".strip(), *others])
    return store.publish(dataset.name, meta, tables | kept_tables)


def without_note(meta: Meta) -> Meta:
    return replace(meta, notes=[note.removesuffix(_NOTE).rstrip() for note in meta.notes])


def _last_scored(dataset: Dataset, journal: Path) -> Dataset | None:
    """Not always the revision before: the run's own scorer may have failed on that one."""
    for revision in store.revisions(dataset.name):
        try:
            other = store.open_revision(dataset.name, revision)
            if revision != dataset.revision and "scorers" in other.tables and is_from(journal, other):
                other.require_readable()
                return other
        except Damaged:
            continue
    return None


def _still_true(old: pd.DataFrame, changed: set[str], tables: Tables) -> pd.DataFrame:
    """Without the rows of a scorer that has a new version, or of an answer that is now read otherwise."""
    if "scorers" in tables:
        versions = dict(tables["scorers"][["scorer", "version"]].to_numpy())
        latest = old["scorer"].map(versions)
        old = old[latest.isna() | (latest == old["version"])]
    if "id" not in old:
        return old
    return old[~old["id"].isin(changed)]


def _changed_ids(old_tables: Tables, tables: Tables) -> set[str]:
    changed: set[str] = set()
    for name, old in old_tables.items():
        if "id" in old and "scorer" not in old and name in tables:
            shared = [column for column in old if column in tables[name]]
            compared = old.merge(tables[name][shared].drop_duplicates(), how="left", indicator=True)
            changed.update(compared["id"][compared["_merge"] == "left_only"])
    return changed


def _not_made_again(old: pd.DataFrame, new: pd.DataFrame | None, scorers: pd.DataFrame) -> pd.DataFrame:
    """The columns of `scorers` say what tells one set of scores from another."""
    if new is None:
        return old
    key = [column for column in scorers if column in old]
    compared = old.merge(new[key].drop_duplicates(), how="left", indicator=True)
    return compared[compared["_merge"] == "left_only"].drop(columns="_merge")
