"""The sidebar. Its widgets are bound to the URL, so they hold across pages and a pasted link restores them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import streamlit as st

import evenhand
from evenhand.analysis.catalog import current_name, dataset_names, open_dataset
from evenhand.analysis.labels import capitalised, model_label
from evenhand.analysis.registry import Result, views_of
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.study import study_of
from evenhand.analysis.typed_filters import value_from
from evenhand.components import links, text
from evenhand.components.dashboards import dashboard_of
from evenhand.data import store, study_folders
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

_CHOSEN, _NEXT = "_chosen", "_next_dataset"
_LATEST = "latest"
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

    def view(self, name: str, options: dict[str, str] | None = None, **filters: Sequence[str]) -> Result:
        """Runs a view with the sidebar's filters, and those of its options that the view has."""
        taken = {option.name for option in views_of(self.dataset)[name].options}
        shared = {option: value for option, value in self.options.items() if option in taken}
        where = dict(self.selection.replacing(filters).filters)
        return evenhand.OpenDataset(self.dataset).view(name, where, shared | (options or {}))


def sidebar() -> None:
    st.session_state.pop(_CHOSEN, None)
    with st.sidebar:
        st.html(
            '<p class="eh-brand">Evenhand</p><p class="eh-small">Does a language model treat people differently?</p>'
        )
        try:
            dataset = _dataset()
        except UserError as error:
            # The pages report it, so that Data can still be reached to replace or delete the dataset.
            st.session_state[_CHOSEN] = error
            return
        selection = Selection.of({column: _filter(dataset, column) for column in dataset.dimensions})
        own = {} if dataset.is_published else dashboard_of(dataset.meta.study).sidebar(dataset)
        st.session_state[_CHOSEN] = Chosen(dataset, selection, own)
    links.end_sidebar()


def coming_study() -> str:
    """That of the dataset which the sidebar is about to show. The menu is made first."""
    name = st.session_state.get(_NEXT) or links.coming("dataset") or st.session_state.get("dataset")
    try:
        return open_dataset(
            name or dataset_names()[0], None if name in dataset_names() else links.coming("revision")
        ).meta.study
    except UserError:
        return study_folders.default()


def chosen() -> Chosen:
    found: Chosen | UserError = st.session_state[_CHOSEN]
    if isinstance(found, UserError):
        raise found
    return found


def chosen_name() -> str:
    return str(st.session_state["dataset"])


def switch_to(name: str, page: str | None = None) -> None:
    """Shows the dataset's latest revision from the next run on, which this starts."""
    st.session_state[_NEXT] = name
    links.forget()
    st.rerun() if page is None else links.go_to(page)


def url_value(dataset: Dataset, column: str, value: str) -> str:
    return model_label(dataset, value) if column == "model" else value


def _dataset() -> Dataset:
    names = dataset_names()
    if _NEXT in st.session_state:
        st.session_state["dataset"], st.session_state["revision"] = st.session_state.pop(_NEXT), _LATEST
    if st.session_state.get("dataset", names[0]) not in names and not links.values("dataset"):
        links.report("The dataset that you had open is no longer here.")
    for linked in links.values("dataset"):
        if (name := current_name(linked, next(iter(links.values("revision")), None))) in names:
            st.session_state["dataset"] = name
        else:
            links.report(f"There is no dataset named {linked} here.")
    name = select("Dataset", "dataset", names, fallback=st.session_state.get("dataset"))
    dataset, revisions = open_dataset(name), store.revisions(name)
    for revision in set(links.values("revision")) - {_LATEST, *revisions}:
        links.report(f"It cites revision {revision}, which is not here, so the numbers may differ.")
    if len(revisions) > 1:
        revision = select("Revision", "revision", [_LATEST, *revisions], help="Older revisions keep cited links true.")
        dataset = open_dataset(name, None if revision == _LATEST else revision)
    text.small(dataset.meta.title)
    return dataset


def _filter(dataset: Dataset, column: str) -> list[str]:
    values = dataset.values[column]
    if column == "condition" and len(values) == 1:
        return []
    known = []
    for typed in links.values(column):
        try:
            known.append(value_from(dataset, column, typed))
        except UserError:
            links.report(f"The dataset has no {column} “{typed}”.")
    if any(url_value(dataset, column, value) not in links.values(column) for value in known):
        st.session_state[column] = known[0] if column in ARM else list(dict.fromkeys(known))
    label = "Prompt (wording)" if column == "prompt" else capitalised(column.replace("_", " "))
    if column in ARM:
        return [select(label, column, values, lambda value: url_value(dataset, column, value))]
    if links.must_set(column):
        st.session_state[column] = list(dict.fromkeys(known))
    if not set(st.session_state.get(column, ())) <= set(values):
        st.session_state[column] = [value for value in st.session_state[column] if value in values]
    picked = st.multiselect(label, values, key=column, bind="query-params", placeholder="All", help=_HELP.get(column))
    links.note_shared(column, picked)
    return picked


def view_options(labels: Mapping[str, str], dataset: Dataset) -> dict[str, str]:
    """Those of the study's first view that leave a choice, such as the scorer."""
    options: dict[str, str] = {}
    for option in study_of(dataset).views[0].options:
        if not (choices := option.choices(dataset, options)):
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
    shown: Callable[[str], str] = str,
    help: str | None = None,
    fallback: str | None = None,
) -> str:
    if links.must_set(key):
        st.session_state[key] = next((choice for choice in choices if shown(choice) in links.values(key)), fallback)
    # Left to itself, Streamlit would fall back to the first choice but leave the old one in the URL.
    if st.session_state.get(key, choices[0]) not in choices:
        st.session_state[key] = choices[0]
    picked = st.selectbox(label, choices, format_func=shown, key=key, bind="query-params", help=help)
    links.note_shared(key, [shown(picked)])
    return picked
