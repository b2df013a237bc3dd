"""The link by which a visit began. Streamlit drops its unknown values without a word, so this says what was lost."""

from collections.abc import Iterable, Mapping
from typing import NoReturn

import streamlit as st

from components import text

_LINK, _NOTICE, _PAGES = "_link", "_link_notice", "_pages"


def start_run() -> None:
    """Only a visit's first run has a link to check."""
    is_first = _LINK not in st.session_state
    st.session_state[_LINK] = {key: st.query_params.get_all(key) for key in st.query_params} if is_first else {}
    st.session_state[_NOTICE] = st.empty(), []


def know_pages(pages: Mapping[str, st.Page]) -> None:
    st.session_state[_PAGES] = pages


def go_to(path: str) -> NoReturn:
    st.switch_page(st.session_state[_PAGES][path])


def values(key: str) -> list[str]:
    return [value for value in st.session_state[_LINK].get(key, []) if value]


def check(key: str, allowed: Iterable[str]) -> None:
    for value in sorted(set(values(key)) - set(allowed)):
        report(f"There is no {key.replace('_', ' ')} “{value}”.")


def report(problem: str) -> None:
    place, problems = st.session_state[_NOTICE]
    problems.append(problem)
    with place:
        text.notice(f"This page is not quite the one that the link names. {' '.join(problems)}", warning=True)
