"""The link by which a visit began. Streamlit drops its unknown values without a word, so this says what was lost."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NoReturn

import streamlit as st

from evenhand.components import text

_LINK, _NOTICE, _PAGES, _PAGE, _SHARED = "_link", "_link_notice", "_pages", "_page", "_shared_keys"
_TO_FOLLOW, _IS_FOLLOWED, _IS_FIRST = "_link_to_follow", "_link_is_followed", "_is_first_run"
_DRAWN, _TO_CARRY, _UNSEEN = "_drawn_parts", "_link_to_carry", "_unseen_link_problems"


def _carry_to(page: str) -> None:
    """The menu works before the sidebar is drawn, and a click then makes the browser forget the link.

    So the link is followed on each new page, until the visitor does anything else.
    """
    state = st.session_state
    if _TO_CARRY not in state:
        state[_TO_CARRY] = parameters()
    elif _TO_FOLLOW not in state and page != current_page() and state[_TO_CARRY]:
        state[_TO_FOLLOW] = state[_TO_CARRY]
    elif _TO_FOLLOW not in state:
        forget()
    state[_PAGE] = page


def forget() -> None:
    st.session_state[_TO_CARRY] = {}


def start_run(page: str = "") -> None:
    """Only a visit's first run, and one that follows a link, has a link to check."""
    _carry_to(page)
    st.session_state[_IS_FIRST] = is_first = _LINK not in st.session_state
    st.session_state[_IS_FOLLOWED] = _TO_FOLLOW in st.session_state
    st.session_state[_LINK] = st.session_state.pop(_TO_FOLLOW, parameters() if is_first else {})
    st.session_state[_SHARED] = {}
    st.session_state[_NOTICE], st.session_state[_DRAWN] = (st.empty(), []), set()
    for problem in st.session_state.pop(_UNSEEN, ()):
        report(problem)


def end_sidebar() -> None:
    """From here on only the sidebar's part of the link is carried, without its mistakes."""
    if st.session_state[_TO_CARRY]:
        st.session_state[_TO_CARRY] = st.session_state[_SHARED]


def is_arrival() -> bool:
    return bool(st.session_state[_IS_FIRST])


def coming(key: str) -> str | None:
    """Before `start_run`: the value that a link is about to give."""
    link = st.session_state.get(_TO_FOLLOW) or (parameters() if _LINK not in st.session_state else {})
    if key not in st.session_state:
        link = link or st.session_state.get(_TO_CARRY, {})
    return next(iter(link.get(key, ())), None)


def know_pages(pages: Mapping[str, st.Page]) -> None:
    st.session_state[_PAGES] = pages


def go_to(path: str, with_notice: bool = False) -> NoReturn:
    if with_notice:
        st.session_state[_UNSEEN] = st.session_state[_NOTICE][1]
    st.switch_page(st.session_state[_PAGES][path])


def follow(path: str, wanted: Mapping[str, Sequence[str]]) -> NoReturn:
    """Opens a link of ours within this visit, so that its pins and typed keys stay."""
    if not is_arrival():
        forget()
    st.session_state[_TO_FOLLOW], pages = wanted, st.session_state[_PAGES]
    own = {key: list(values) for key, values in wanted.items() if key not in st.session_state[_SHARED]}
    st.switch_page(pages.get(path, pages[""]), query_params=own)


def must_set(key: str) -> bool:
    """Whether a widget that all pages share has to take its value from a followed link.

    Streamlit lets no code change such a widget through the URL.
    """
    st.session_state[_SHARED][key] = []
    return bool(st.session_state[_IS_FOLLOWED])


def note_shared(key: str, shown: Sequence[str]) -> None:
    st.session_state[_SHARED][key] = list(shown)


def first_time(part: str) -> bool:
    """Whether this run has not drawn the part yet, for one that several sections of a page may need."""
    drawn = st.session_state[_DRAWN]
    return part not in drawn and not drawn.add(part)


def current_page() -> str:
    return str(st.session_state[_PAGE])


def parameters() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def values(key: str) -> list[str]:
    return [value for value in st.session_state[_LINK].get(key, []) if value]


def check(key: str, allowed: Iterable[str]) -> None:
    for value in sorted(set(values(key)) - set(allowed)):
        report(f"There is no {key.replace('_', ' ')} “{value}”.")


def report(problem: str) -> None:
    place, problems = st.session_state[_NOTICE]
    if problem not in problems:
        problems.append(problem)
    with place:
        text.notice(f"This page is not quite the one that the link names. {' '.join(problems)}", warning=True)
