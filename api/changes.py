"""Everything that changes the workspace. Each change to a dataset's content is a new revision."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace

import pandas as pd

from evenhand.analysis.audits import AuditPart, is_audit, parts_of
from evenhand.analysis.cache import MANY_ANSWERS
from evenhand.analysis.catalog import (
    check_new_name,
    open_dataset,
    require_dataset,
    require_in_workspace,
    revising,
    tables_to_change,
)
from evenhand.analysis.credit import credited
from evenhand.analysis.design import Progress
from evenhand.analysis.importing.draft import EDITED, Draft
from evenhand.analysis.labels import counted
from evenhand.analysis.preparing import prepare
from evenhand.analysis.storage import AS_GIVEN
from evenhand.analysis.study import study_named, study_of
from evenhand.data import bundled, store
from evenhand.data.credit import Credit
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.memory import release_unused
from evenhand.data.workspace import require_writable


def save(name: str, draft: Draft, say: Progress = lambda _: None, as_new: bool = False) -> Dataset:
    """Under a name that is in use, this becomes its next revision, and the earlier ones stay. `as_new` forbids that."""
    dataset = save_unprepared(name, draft, say, as_new)
    prepare(dataset, say)
    return dataset


def save_unprepared(name: str, draft: Draft, say: Progress, as_new: bool = False) -> Dataset:
    """For a caller that lets go of a large draft before it calls `prepare`, which needs the memory."""
    require_writable()
    with store.locked(name):
        check_new_name(name, unused=as_new)
        for line in what_was_read(draft):
            say(line)
        meta = study_named(draft.meta.study).storage.described(draft.meta, draft.tables)
        if len(draft.tables.get("responses", ())) >= MANY_ANSWERS:
            say("Saving")
            release_unused()
        return store.publish(name, meta, draft.tables)


def rename(name: str, new_name: str) -> None:
    """Links that cite one of its revisions still find it."""
    require_own(name, "renamed")
    check_new_name(new_name)
    store.rename(name, new_name)


def delete(name: str) -> None:
    """Removes every revision, for good."""
    require_own(name, "deleted")
    for part in _own_parts(name):
        store.delete(part)
    store.delete(name)


def _own_parts(name: str) -> list[str]:
    """The datasets that an audit made. A damaged one names none, and can still be deleted."""
    with suppress(UserError):
        return [part.name for part in _parts_here(open_dataset(name)) if part.name.startswith(f"{name}.")]
    return []


def _parts_here(dataset: Dataset) -> list[AuditPart]:
    """By their revisions, since another dataset may have taken a part's name."""
    parts = parts_of(dataset) if is_audit(dataset) else []
    return [part for part in parts if part.name in store.names() and part.revision in store.revisions(part.name)]


def set_public(dataset: Dataset, is_public: bool) -> None:
    require_in_workspace(dataset)
    require_own(dataset.name, "hidden or shared")
    # An audit's evidence is in its parts.
    parts = [(part.name, part.revision) for part in _parts_here(dataset)]
    for name, revision in [(dataset.name, dataset.revision), *parts]:
        if is_public:
            store.share(name, revision)
        else:
            store.unshare(name)


@revising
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
    return _publish(dataset.name, Draft(meta, draft.tables), say)


@revising
def edit_credit(dataset: Dataset, parts: Mapping[str, str | Iterable[str]]) -> Dataset:
    """Changes the named parts of the credit. An empty one is removed."""
    require_own(dataset.name, "credited to another")
    meta = dataset.meta
    credit = Credit.of(**{**asdict(meta.credit), **parts})
    if meta.credit.title and not credit.title:
        meta = replace(meta, title="")
    if "licence" in parts:
        meta = replace(meta, licence="")
    meta = credited(replace(meta, credit=Credit()), credit)
    if meta == dataset.meta:
        return dataset
    return _publish(dataset.name, Draft(meta, dataset.read_tables()), say=lambda _: None)


def _publish(name: str, draft: Draft, say: Progress) -> Dataset:
    dataset = store.publish(name, draft.meta, draft.tables)
    prepare(dataset, say)
    return dataset


def what_was_read(draft: Draft) -> list[str]:
    meta = draft.meta
    lines = []
    if meta.notes and meta.notes[0].startswith(EDITED):
        lines.append(EDITED)
    if "figures" in draft.tables:
        noun = "published figure" if meta.origin == "published" else "count"
        figures = counted(len(draft.tables["figures"]), noun)
        lines.append(f"{figures}.")
    else:
        lines.append(_responses_in_words(draft.tables["responses"]))
        lines += study_named(meta.study).storage.summary(draft.tables)
    return lines


def _responses_in_words(responses: pd.DataFrame) -> str:
    answers = counted(len(responses), "answer")
    models = counted(responses["model"].nunique(), "model")
    wordings = counted(responses["prompt"].nunique(), "wording")
    counts = responses["status"].value_counts()
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
    return f"{answers} from {models}, in {wordings}: {statuses}."


def require_own(name: str, done: str) -> None:
    require_writable()
    if name in bundled.NAMES:
        raise UserError(f"{name} comes with Evenhand and cannot be {done}.")
    require_dataset(name)
