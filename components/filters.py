"""The sidebar. What it says holds on every page, and is kept in the address."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

import evenhand
from evenhand.analysis.audits import is_listed_under_audit
from evenhand.analysis.catalog import current_name, dataset_names, dataset_titles, open_dataset
from evenhand.analysis.credit import title_of
from evenhand.analysis.labels import capitalised, group_label, model_label, singular_of
from evenhand.analysis.registry import views_of
from evenhand.analysis.result import Result
from evenhand.analysis.scan.terms import BASE
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.study import study_of
from evenhand.analysis.typed_filters import value_from
from evenhand.components import controls, links, text
from evenhand.components.dashboards import dashboard_of
from evenhand.components.turns import in_turn
from evenhand.components.verdict_terms import verdict_terms
from evenhand.components.visit import current_visit
from evenhand.data import store, study_folders
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.versions import METHOD

_LATEST = "latest"
_LONGEST_UNCUT = 22
_BRAND = '<p class="eh-brand">Evenhand</p><p class="eh-small">Does a language model treat people differently?</p>'
_HELP = {
    "prompt": "The same question was put in several wordings.",
}


@dataclass(frozen=True)
class Chosen:
    """All that the sidebar says."""

    dataset: Dataset
    selection: Selection
    options: dict[str, str]
    terms: dict[str, str] = field(default_factory=dict)
    """The options that every verdict follows."""

    def view(self, name: str, options: dict[str, str] | None = None, **filters: Sequence[str]) -> Result:
        """Runs a view with the sidebar's filters, and those of its options that the view has."""
        view = views_of(self.dataset)[name]
        accepted = {option.name for option in view.options if option is not BASE}
        all_options = {option: value for option, value in self.options.items() if option in accepted}
        for option, value in self.terms.items():
            if option != BASE.name or BASE in view.options:
                all_options[option] = value
        all_options.update(options or {})
        selection = self.selection.replacing(filters)
        work = partial(evenhand.OpenDataset(self.dataset).view, name, dict(selection.filters), all_options)
        return in_turn(self.dataset, (name, selection, tuple(all_options.items())), work)


def sidebar() -> None:
    with st.sidebar:
        st.html(_BRAND)
        try:
            dataset = _choose_dataset()
        except UserError as error:
            # The pages report it, so that Data can still be reached to replace or delete the dataset.
            current_visit().script_run.chosen = error
            links.end_sidebar()
            return
        current_visit().script_run.chosen = _choose_within(dataset)
    links.end_sidebar()


def coming_dataset() -> Dataset | None:
    """The one that the sidebar is about to show, if it opens. The menu is made first."""
    try:
        names = dataset_names()
        return open_dataset(_name_of(links.coming("dataset"), links.coming("revision"), names) or names[0])
    except UserError:
        return None


def coming_study() -> str:
    dataset = coming_dataset()
    return dataset.meta.study if dataset else study_folders.default()


def chosen() -> Chosen:
    found = current_visit().script_run.chosen
    if isinstance(found, UserError):
        raise found
    return found


def chosen_name() -> str:
    return str(st.session_state["dataset"])


def switch_to(name: str, page: str | None = None) -> None:
    """Shows the dataset's latest revision from the next run on, which this starts."""
    _change_dataset(name)
    if page is None:
        st.rerun()
    else:
        links.go_to(page)


def url_value(dataset: Dataset, column: str, value: str) -> str:
    return model_label(dataset, value) if column == "model" else value


def view_options(labels: Mapping[str, str], dataset: Dataset) -> dict[str, str]:
    """Those of the study's first view that leave a choice, such as the scorer."""
    options: dict[str, str] = {}
    for option in study_of(dataset).views[0].options:
        choices = option.choices(dataset, options)
        if not choices:
            break
        if option.name in labels and len(choices) > 1:
            options[option.name] = select(labels[option.name], option.name, choices)
        else:
            options[option.name] = choices[0]
    return options


def select(
    label: str, key: str, choices: Sequence[str], format_func: Callable[[str], str] = str, help: str | None = None
) -> str:
    """A select box of the sidebar. The address holds what it shows."""
    labels = {choice: format_func(choice) for choice in choices}
    return controls.one_of(st.selectbox, label, key, labels, spell=format_func, help=help)


def _choose_within(dataset: Dataset) -> Chosen:
    dashboard = dashboard_of(dataset.meta.study)
    if dashboard.front:
        return Chosen(dataset, Selection(), options={})
    selection = Selection.of({column: _filter(dataset, column) for column in dataset.dimensions})
    if dataset.is_published:
        return Chosen(dataset, selection, options={})
    return Chosen(dataset, selection, dashboard.sidebar(dataset), verdict_terms(dataset, select))


def _choose_dataset() -> Dataset:
    names = dataset_names()
    linked = links.values("dataset")
    name = _name_of(linked, links.values("revision"), names)
    if linked and not name:
        gone = "The dataset that you had open is no longer here."
        links.warn(f"There is no dataset named {linked[-1]} here." if links.is_as_linked() else gone)
    links.record("dataset", [name] if name else [])
    name = name or names[0]
    st.session_state["dataset"] = name
    offered = [other for other in names if other == name or not is_listed_under_audit(other)]
    titles = dataset_titles(offered)
    st.selectbox(
        "Dataset",
        offered,
        format_func=titles.__getitem__,
        key="dataset",
        on_change=lambda: _change_dataset(chosen_name()),
    )
    if is_listed_under_audit(name) and st.button("Back to the scorecard", type="tertiary"):
        audit, _, _ = name.rpartition(".")
        switch_to(audit, links.FINDINGS)
    dataset = _choose_revision(name)
    # The box cuts a long title short.
    if len(titles[name]) > _LONGEST_UNCUT:
        text.small(title_of(dataset))
    return dataset


def _name_of(linked: Sequence[str], revisions: Sequence[str], names: Sequence[str]) -> str | None:
    """What the linked dataset is called now, if it is here."""
    if not linked:
        return None
    name = current_name(linked[-1], revisions[-1] if revisions else None)
    return name if name in names else None


def _change_dataset(name: str) -> None:
    links.change("dataset", [name])
    links.change("revision", [])


def _choose_revision(name: str) -> Dataset:
    latest = open_dataset(name)
    revisions = store.revisions(name)
    for missing in set(links.values("revision")) - {_LATEST, *revisions}:
        links.report(f"It cites revision {missing}, which is not here, so the numbers may differ.")
    links.record("revision", [revision for revision in links.values("revision") if revision in revisions])
    if len(revisions) <= 1:
        return latest
    revision = select("Revision", "revision", [_LATEST, *revisions], help="Older revisions keep cited links true.")
    if revision == _LATEST:
        return latest
    # An address with a revision and no method is taken for one from the first release.
    if not links.is_as_linked() and not links.values("method"):
        links.record("method", [str(METHOD)])
    return open_dataset(name, revision)


def _filter(dataset: Dataset, column: str) -> list[str]:
    values = dataset.values[column]
    linked = _linked_values(dataset, column)
    if column == "condition" and len(values) == 1:
        links.record(column, [])
        return []
    in_url = partial(url_value, dataset, column)
    links.record(column, [in_url(value) for value in linked])
    label = capitalised(singular_of(column))
    if column in ARM:
        return [select(label, column, values, format_func=in_url)]
    labels = {value: group_label(column, value) for value in values}
    # The box tells its choices apart by what it shows.
    if len(set(labels.values())) < len(labels):
        labels = {value: value for value in values}
    return controls.any_of(label, column, labels, placeholder="All", help=_HELP.get(column))


def _linked_values(dataset: Dataset, column: str) -> list[str]:
    """In the dataset's own spelling. Any that it lacks are reported."""
    found = []
    for typed in links.values(column):
        try:
            found.append(value_from(dataset, column, typed))
        except UserError:
            links.report(f"The dataset has no {column} “{typed}”.")
    return list(dict.fromkeys(found))
