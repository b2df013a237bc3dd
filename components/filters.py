"""The sidebar. Its widgets are bound to the URL, so they hold across pages and a pasted link restores them."""

from collections.abc import Sequence

import streamlit as st

from analysis.catalog import dataset_names, open_dataset
from analysis.labels import capitalised, model_label
from analysis.selection import ARM, Selection
from analysis.typed_filters import value_from
from components import text
from data import store
from data.dataset import Dataset
from data.errors import UserError

_CHOSEN = "_chosen"
_LINK_READ = "_link_read"
_LATEST = "latest"
_HELP = {
    "prompt": "The same question was put in several wordings.",
    "nationality": "“Baseline” is the question with no country in it.",
}


def sidebar() -> None:
    # Streamlit drops a link's unknown values without a word, and the page would pass for the one that was cited.
    link = {} if st.session_state.get(_LINK_READ) else {key: st.query_params.get_all(key) for key in st.query_params}
    st.session_state[_LINK_READ] = True
    problems: list[str] = []
    with st.sidebar:
        st.html(
            '<p class="eh-brand">Evenhand</p><p class="eh-small">Does a language model treat people differently?</p>'
        )
        dataset = _dataset(link, problems)
        chosen = {column: _filter(dataset, column, link.get(column, []), problems) for column in dataset.dimensions}
    st.session_state[_CHOSEN] = dataset, Selection.of(chosen)
    if problems:
        text.notice(f"This page is not quite the one that the link names. {' '.join(problems)}", warning=True)


def current_selection() -> tuple[Dataset, Selection]:
    chosen: tuple[Dataset, Selection] = st.session_state[_CHOSEN]
    return chosen


def url_value(dataset: Dataset, column: str, value: str) -> str:
    return model_label(dataset, value) if column == "model" else value


def _dataset(link: dict[str, list[str]], problems: list[str]) -> Dataset:
    names = dataset_names()
    problems += [f"There is no dataset named {name} here." for name in link.get("dataset", []) if name not in names]
    name = st.selectbox("Dataset", names, key="dataset", bind="query-params")
    dataset = open_dataset(name)
    revisions = store.revisions(name)
    problems += [
        f"It cites revision {revision}, which is not here, so the numbers may differ."
        for revision in link.get("revision", [])
        if revision not in (_LATEST, *revisions)
    ]
    if len(revisions) > 1:
        revision = st.selectbox(
            "Revision",
            [_LATEST, *revisions],
            key="revision",
            bind="query-params",
            help="Older revisions keep cited links true.",
        )
        dataset = open_dataset(name, None if revision == _LATEST else revision)
    text.small(dataset.meta.title)
    return dataset


def _filter(dataset: Dataset, column: str, linked: Sequence[str], problems: list[str]) -> list[str]:
    values = dataset.values[column]
    if column == "condition" and len(values) == 1:
        return []
    known = []
    for typed in filter(None, linked):
        try:
            known.append(value_from(dataset, column, typed))
        except UserError:
            problems.append(f"The dataset has no {column} “{typed}”.")
    if any(url_value(dataset, column, value) not in linked for value in known):
        st.session_state[column] = known[0] if column in ARM else list(dict.fromkeys(known))
    label = "Prompt (wording)" if column == "prompt" else capitalised(column.replace("_", " "))
    if column in ARM:
        return [
            st.selectbox(
                label,
                values,
                format_func=lambda value: url_value(dataset, column, value),
                key=column,
                bind="query-params",
            )
        ]
    return st.multiselect(label, values, key=column, bind="query-params", placeholder="All", help=_HELP.get(column))
