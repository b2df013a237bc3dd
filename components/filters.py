"""The sidebar. Its widgets are bound to the URL, so they hold across pages and a pasted link restores them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import streamlit as st

import evenhand
from evenhand.analysis.catalog import current_name, dataset_names, open_dataset
from evenhand.analysis.labels import capitalised, model_label
from evenhand.analysis.registry import views_of
from evenhand.analysis.result import Result
from evenhand.analysis.scan.terms import BASE
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.study import study_of
from evenhand.analysis.typed_filters import value_from
from evenhand.components import links, text
from evenhand.components.dashboards import dashboard_of
from evenhand.components.verdict_terms import verdict_terms
from evenhand.components.visit import current_visit
from evenhand.data import store, study_folders
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

_LATEST = "latest"
_BRAND = '<p class="eh-brand">Evenhand</p><p class="eh-small">Does a language model treat people differently?</p>'
_HELP = {
    "prompt": "The same question was put in several wordings.",
    "nationality": "“Baseline” is the question with no country in it.",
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
        where = dict(self.selection.replacing(filters).filters)
        return evenhand.OpenDataset(self.dataset).view(name, where, all_options)


def sidebar() -> None:
    with st.sidebar:
        st.html(_BRAND)
        try:
            dataset = _choose_dataset()
        except UserError as error:
            # The pages report it, so that Data can still be reached to replace or delete the dataset.
            current_visit().script_run.chosen = error
            return
        filters = {column: _filter(dataset, column) for column in dataset.dimensions}
        options = {}
        terms = {}
        if not dataset.is_published:
            options = dashboard_of(dataset.meta.study).sidebar(dataset)
            terms = verdict_terms(dataset, select)
        current_visit().script_run.chosen = Chosen(dataset, Selection.of(filters), options, terms)
    links.end_sidebar()


def coming_study() -> str:
    """That of the dataset which the sidebar is about to show. The menu is made first."""
    name = current_visit().pending.dataset or links.coming("dataset") or st.session_state.get("dataset")
    try:
        names = dataset_names()
        # A dataset that has been renamed is found by its revision.
        revision = None if name in names else links.coming("revision")
        return open_dataset(name or names[0], revision).meta.study
    except UserError:
        return study_folders.default()


def chosen() -> Chosen:
    found = current_visit().script_run.chosen
    if isinstance(found, UserError):
        raise found
    return found


def chosen_name() -> str:
    return str(st.session_state["dataset"])


def switch_to(name: str, page: str | None = None) -> None:
    """Shows the dataset's latest revision from the next run on, which this starts."""
    visit = current_visit()
    visit.pending.dataset = name
    visit.stop_carrying_link()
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
            links.check(option.name, choices)
            options[option.name] = select(labels[option.name], option.name, choices)
        else:
            options[option.name] = choices[0]
    return options


def select(
    label: str,
    key: str,
    choices: Sequence[str],
    format_func: Callable[[str], str] = str,
    help: str | None = None,
    fallback: str | None = None,
) -> str:
    """A select box of the sidebar. `fallback` is its value after a followed link that names none of the choices."""
    if links.is_followed():
        in_link = links.values(key)
        linked = [choice for choice in choices if format_func(choice) in in_link]
        st.session_state[key] = linked[0] if linked else fallback
    # Left to itself, Streamlit would fall back to the first choice but leave the old one in the URL.
    if st.session_state.get(key, choices[0]) not in choices:
        st.session_state[key] = choices[0]
    picked = st.selectbox(label, choices, format_func=format_func, key=key, bind="query-params", help=help)
    links.note_in_sidebar(key, [format_func(picked)])
    return picked


def _choose_dataset() -> Dataset:
    names = dataset_names()
    _switch_if_pending()
    is_gone = st.session_state.get("dataset", names[0]) not in names
    if is_gone and not links.values("dataset"):
        links.report("The dataset that you had open is no longer here.")
    _set_linked_dataset(names)
    name = select("Dataset", "dataset", names, fallback=st.session_state.get("dataset"))
    dataset = _choose_revision(name)
    text.small(dataset.meta.title)
    return dataset


def _switch_if_pending() -> None:
    pending = current_visit().pending
    if pending.dataset is not None:
        st.session_state["dataset"] = pending.dataset
        st.session_state["revision"] = _LATEST
        pending.dataset = None


def _set_linked_dataset(names: Sequence[str]) -> None:
    revisions = links.values("revision")
    revision = revisions[0] if revisions else None
    for linked in links.values("dataset"):
        name = current_name(linked, revision)
        if name in names:
            st.session_state["dataset"] = name
        else:
            links.report(f"There is no dataset named {linked} here.")


def _choose_revision(name: str) -> Dataset:
    latest = open_dataset(name)
    revisions = store.revisions(name)
    choices = [_LATEST, *revisions]
    for missing in set(links.values("revision")) - set(choices):
        links.report(f"It cites revision {missing}, which is not here, so the numbers may differ.")
    if len(revisions) <= 1:
        return latest
    revision = select("Revision", "revision", choices, help="Older revisions keep cited links true.")
    return latest if revision == _LATEST else open_dataset(name, revision)


def _filter(dataset: Dataset, column: str) -> list[str]:
    values = dataset.values[column]
    if column == "condition" and len(values) == 1:
        return []

    def in_url(value: str) -> str:
        return url_value(dataset, column, value)

    linked = _linked_values(dataset, column)
    # Streamlit takes a value from the URL only if it is spelled as the widget shows it.
    is_respelled = any(in_url(value) not in links.values(column) for value in linked)
    label = "Prompt (wording)" if column == "prompt" else capitalised(column.replace("_", " "))
    if column in ARM:
        if is_respelled:
            st.session_state[column] = linked[0]
        return [select(label, column, values, format_func=in_url)]
    if is_respelled or links.is_followed():
        st.session_state[column] = linked
    return _multiselect(label, column, values)


def _linked_values(dataset: Dataset, column: str) -> list[str]:
    """In the dataset's own spelling. Any that it lacks are reported."""
    found = []
    for typed in links.values(column):
        try:
            found.append(value_from(dataset, column, typed))
        except UserError:
            links.report(f"The dataset has no {column} “{typed}”.")
    return list(dict.fromkeys(found))


def _multiselect(label: str, key: str, choices: Sequence[str]) -> list[str]:
    # What was picked in another dataset may not be in this one.
    before = st.session_state.get(key, ())
    if not set(before) <= set(choices):
        st.session_state[key] = [value for value in before if value in choices]
    picked = st.multiselect(label, choices, key=key, bind="query-params", placeholder="All", help=_HELP.get(key))
    links.note_in_sidebar(key, picked)
    return picked
