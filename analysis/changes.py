"""Everything that changes the workspace. Each change to a dataset's content is a new revision."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from evenhand.analysis.catalog import require_dataset
from evenhand.analysis.importing import Draft
from evenhand.analysis.importing.groups import folding
from evenhand.analysis.jobs import clustering
from evenhand.analysis.jobs.job_types import OTHER, OWN_TYPES, TYPE_COLUMNS, short_name
from evenhand.analysis.jobs.sources import untyped_message
from evenhand.analysis.jobs.tables import VERSIONS, Progress, derive_tables, typed
from evenhand.analysis.keeping import AS_GIVEN
from evenhand.analysis.labels import listed
from evenhand.analysis.registry import keeping_of
from evenhand.data import bundled, store
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable

_EDITED = ", then edited"


def check_new_name(name: str, unused: bool = False) -> None:
    store.folder_of(name)
    if unused and name in store.names():
        raise UserError(f"There is already a dataset named {name}.")
    if name.casefold() in bundled.NAMES:
        raise UserError(f"{name} is a bundled dataset. Choose another name.")


def save(name: str, draft: Draft) -> Dataset:
    """Under a name that is in use, this becomes its next revision, and the earlier ones stay."""
    require_writable()
    check_new_name(name)
    return store.publish(name, draft.meta, draft.tables)


def rename(name: str, new_name: str) -> None:
    require_own(name, "renamed")
    check_new_name(new_name)
    store.rename(name, new_name)


def delete(name: str) -> None:
    require_own(name, "deleted")
    store.delete(name)


def set_public(dataset: Dataset, is_public: bool) -> None:
    require_own(dataset.name, "hidden or shared")
    store.share(dataset.name, dataset.revision) if is_public else store.unshare(dataset.name)


def read_again(dataset: Dataset, progress: Progress = lambda _: None) -> Draft:
    """Runs today's reader over the raw answers, keeping the dataset's own job types."""
    tables, keeping, meta = _tables_to_change(dataset), keeping_of(dataset.meta.study), dataset.meta
    versions = meta.versions if AS_GIVEN in meta.versions.values() else meta.versions | dict(keeping.versions)
    draft = Draft(replace(meta, versions=versions), keeping.read_again(meta, tables, progress))
    store.publish(dataset.name, draft.meta, draft.tables)
    return draft


def merge(datasets: Sequence[Dataset], progress: Progress = lambda _: None) -> Draft:
    """One dataset with the models of all. Job types become the labor groups, which all datasets share."""
    if len({dataset.name for dataset in datasets}) < max(2, len(datasets)):
        raise UserError("Merging needs two or more different datasets.")
    parts = [_tables_to_change(dataset) for dataset in datasets]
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
        versions=dict(VERSIONS),
    )
    if first.meta.study != "jobs":
        own = _stacked({dataset.name: part for dataset, part in zip(datasets, parts, strict=True)}, is_prefixed)
        # Scores that came in a file must never be read again from their stand-in texts.
        ordered = sorted((dataset.meta.versions for dataset in datasets), key=lambda one: AS_GIVEN in one.values())
        return Draft(
            replace(meta, versions={key: value for one in ordered for key, value in one.items()}),
            own | {"responses": responses},
        )
    return Draft(meta, derive_tables(responses, None, pd.concat([part["titles"] for part in parts]), progress))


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


def fit_job_types(dataset: Dataset, progress: Progress = lambda _: None) -> Dataset:
    tables = _job_tables(dataset)
    items = tables["items"]
    if items.empty:
        raise UserError(f"No job was read from {dataset.name}, so there is nothing to fit.")
    answers = items["id"].groupby(items["title"].map(str.lower)).nunique()
    return _with_types(dataset, tables, clustering.fit_job_types(answers.to_dict(), progress), clustering.DESCRIPTION)


def edit_job_types(dataset: Dataset, renames: Mapping[str, str], moves: Mapping[str, str]) -> Dataset:
    """Renames types (onto an existing one, to join them) and then moves titles. The labor groups never change."""
    tables = _job_tables(dataset)
    types = tables["titles"][TYPE_COLUMNS].set_index("title")
    if untyped := int(types["job_type"].isna().sum()):
        raise UserError(untyped_message(untyped))
    if not all(name.strip() and len(name) <= 80 for name in (*renames.values(), *moves.values())):
        raise UserError("A job type needs a name of 1 to 80 characters.")

    def existing(name: str) -> str:
        return next(
            (
                str(known)
                for known in types["job_type"].unique()
                if short_name(known.casefold()) == short_name(name.strip().casefold())
            ),
            name.strip(),
        )

    for old, new in renames.items():
        if existing(old) == OTHER or not (rows := types["job_type"] == existing(old)).any():
            raise UserError(
                f"“{old}” is no job type that can be renamed. There are: "
                f"{'; '.join(sorted(set(types['job_type']) - {OTHER}))}."
            )
        types.loc[rows, "job_type"] = new.strip() if existing(new) == existing(old) else existing(new)
    for title, job_type in moves.items():
        if title.strip().lower() not in types.index:
            raise UserError(f"No answer in {dataset.name} has the title “{title}”.")
        types.loc[title.strip().lower(), "job_type"] = existing(job_type)
    made = dataset.meta.versions.get(OWN_TYPES, "the labor groups")
    return _with_types(dataset, tables, types.reset_index(), made.removesuffix(_EDITED) + _EDITED)


def _with_types(dataset: Dataset, tables: dict[str, pd.DataFrame], types: pd.DataFrame, made: str) -> Dataset:
    meta = replace(dataset.meta, versions=dataset.meta.versions | {OWN_TYPES: made})
    return store.publish(dataset.name, meta, tables | typed(tables["items"], tables["titles"], types))


def _job_tables(dataset: Dataset) -> dict[str, pd.DataFrame]:
    if dataset.meta.study != "jobs":
        raise UserError(f"{dataset.name} belongs to the {dataset.meta.study} study, which has no job types.")
    return _tables_to_change(dataset)


def _tables_to_change(dataset: Dataset) -> dict[str, pd.DataFrame]:
    require_writable()
    if dataset.is_published:
        raise UserError(f"{dataset.name} holds published figures, not answers, so this cannot be done with it.")
    return dataset.read_tables()


def require_own(name: str, done: str) -> None:
    require_writable()
    if name in bundled.NAMES:
        raise UserError(f"{name} comes with Evenhand and cannot be {done}.")
    require_dataset(name)
