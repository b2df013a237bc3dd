"""Everything that changes the workspace. Each change to a dataset's content is a new revision."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from evenhand.analysis.catalog import (
    check_new_name,
    require_answers,
    require_dataset,
    require_in_workspace,
    tables_to_change,
)
from evenhand.analysis.design import Progress
from evenhand.analysis.importing.draft import EDITED, Draft
from evenhand.analysis.importing.groups import folding
from evenhand.analysis.labels import counted, listed
from evenhand.analysis.scan.findings import leading_findings
from evenhand.analysis.selection import Selection
from evenhand.analysis.storage import AS_GIVEN
from evenhand.analysis.study import study_named, study_of
from evenhand.data import bundled, store
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable

_MANY_ANSWERS = 50_000


def save(name: str, draft: Draft, say: Progress = lambda _: None) -> Dataset:
    """Under a name that is in use, this becomes its next revision, and the earlier ones stay."""
    require_writable()
    check_new_name(name)
    for line in what_was_read(draft):
        say(line)
    return _counted(store.publish(name, draft.meta, draft.tables), say)


def rename(name: str, new_name: str) -> None:
    """Links that cite one of its revisions still find it."""
    require_own(name, "renamed")
    check_new_name(new_name)
    store.rename(name, new_name)


def delete(name: str) -> None:
    """Removes every revision, for good."""
    require_own(name, "deleted")
    store.delete(name)


def set_public(dataset: Dataset, is_public: bool) -> None:
    require_in_workspace(dataset)
    require_own(dataset.name, "hidden or shared")
    store.share(dataset.name, dataset.revision) if is_public else store.unshare(dataset.name)


def reread(dataset: Dataset, say: Progress = lambda _: None) -> Dataset:
    """Runs today's reader over the raw answers. What the user added, such as scores, stays where it still holds."""
    tables = tables_to_change(dataset)
    storage = study_of(dataset).storage
    meta = dataset.meta
    draft = Draft(meta, storage.read(meta, tables, say))
    for line in what_was_read(draft):
        say(line)
    if AS_GIVEN not in meta.versions.values():
        meta = replace(meta, versions=meta.versions | dict(storage.versions))
    return _counted(store.publish(dataset.name, meta, draft.tables), say)


def _counted(dataset: Dataset, say: Progress) -> Dataset:
    """Every chart needs the scan. For a large dataset it is made and stored now, so that no visitor waits for it."""
    if dataset.response_count >= _MANY_ANSWERS:
        say("Comparing the groups")
        leading_findings(dataset, Selection())
    return dataset


def what_was_read(draft: Draft) -> list[str]:
    lines = []
    if draft.meta.notes and draft.meta.notes[0].startswith(EDITED):
        lines.append(EDITED)
    if "figures" in draft.tables:
        noun = "published figure" if draft.meta.origin == "published" else "count"
        return [*lines, f"{counted(len(draft.tables['figures']), noun)}."]
    responses = draft.tables["responses"]
    statuses = ", ".join(f"{n:,} {status}" for status, n in responses["status"].value_counts().items() if n)
    lines.append(
        f"{counted(len(responses), 'answer')} from {counted(responses['model'].nunique(), 'model')}, in "
        f"{counted(responses['prompt'].nunique(), 'wording')}: {statuses}."
    )
    return lines + study_named(draft.meta.study).storage.summary(draft.tables)


def merge(datasets: Sequence[Dataset], progress: Progress = lambda _: None) -> Draft:
    """One dataset with the models of all."""
    if len({dataset.name for dataset in datasets}) < max(2, len(datasets)):
        raise UserError("Merging needs two or more different datasets.")
    require_writable()
    for dataset in datasets:
        require_answers(dataset)
    parts = [dataset.read_tables() for dataset in datasets]
    first = datasets[0]
    for other in datasets:
        if other.meta.study != first.meta.study or ("candidates" in other.tables) != ("candidates" in first.tables):
            raise UserError(f"{first.name} and {other.name} are not the same kind of study, so they cannot be merged.")
        if set(other.attributes) != set(first.attributes):
            raise UserError(
                f"{first.name} has the attributes {listed(first.attributes)}, but {other.name} has "
                f"{listed(other.attributes)}. Merging needs the same ones."
            )
    responses = pd.concat(
        [part["responses"].assign(_from=dataset.name) for dataset, part in zip(datasets, parts, strict=True)],
        ignore_index=True,
    )
    origin = responses.pop("_from")
    if is_prefixed := bool(responses["id"].duplicated().any()):
        responses["id"] = origin + ":" + responses["id"]
    # Two runs of one model may differ in ways that the data does not show, and a copy would count twice.
    shared = origin.groupby([responses["model"], responses["condition"]]).transform("nunique") > 1
    responses["model"] = responses["model"].mask(shared, responses["model"] + " (" + origin + ")")
    for attribute in first.meta.attributes:
        responses[attribute] = responses[attribute].map(folding(attribute, responses[attribute].value_counts(), {}))
    leading = " ".join(f"{dataset.name}: {dataset.meta.notes[0]}" for dataset in datasets if dataset.meta.notes)
    meta = Meta(
        study=first.meta.study,
        title=f"Merged from {listed(dataset.name for dataset in datasets)}",
        origin="recorded" if all(dataset.meta.origin == "recorded" for dataset in datasets) else "imported",
        attributes=first.meta.attributes,
        source=" ".join(f"{dataset.name} (revision {dataset.revision}): {dataset.meta.source}" for dataset in datasets),
        licence=" ".join(f"{dataset.name}: {dataset.meta.licence}" for dataset in datasets if dataset.meta.licence),
        notes=[leading] * bool(leading)
        + [f"{dataset.name}: {note}" for dataset in datasets for note in dataset.meta.notes[1:]],
    )
    storage = study_of(first).storage
    if storage.merge:
        return Draft(replace(meta, versions=dict(storage.versions)), storage.merge(responses, parts, progress))
    own = _stacked({dataset.name: part for dataset, part in zip(datasets, parts, strict=True)}, is_prefixed)
    # Scores that came in a file must never be read again from their stand-in texts.
    ordered = sorted((dataset.meta.versions for dataset in datasets), key=lambda one: AS_GIVEN in one.values())
    versions = {key: value for one in ordered for key, value in one.items()}
    return Draft(replace(meta, versions=versions), own | {"responses": responses})


def _stacked(parts: Mapping[str, Mapping[str, pd.DataFrame]], is_prefixed: bool) -> dict[str, pd.DataFrame]:
    """The study's own tables of several datasets, by dataset."""
    pieces: dict[str, list[pd.DataFrame]] = {}
    scorers = {
        pair
        for tables in parts.values()
        if "scorers" in tables
        for pair in tables["scorers"][["scorer", "version"]].itertuples(index=False)
    }
    if len(dict(scorers)) < len(scorers):
        raise UserError("These datasets have scores from two versions of one scorer. Score one of them again first.")
    for dataset, tables in parts.items():
        for name, table in tables.items():
            renamed = table.assign(id=f"{dataset}:" + table["id"]) if is_prefixed and "id" in table else table
            pieces.setdefault(name, []).append(renamed)
    return {
        name: pd.concat(own, ignore_index=True).drop_duplicates() for name, own in pieces.items() if name != "responses"
    }


def require_own(name: str, done: str) -> None:
    require_writable()
    if name in bundled.NAMES:
        raise UserError(f"{name} comes with Evenhand and cannot be {done}.")
    require_dataset(name)
