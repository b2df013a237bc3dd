"""The link by which a visit began. Streamlit drops its unknown values without a word, so this says what was lost."""

from collections.abc import Iterable
from typing import NoReturn

import streamlit as st

from evenhand.components import text
from evenhand.components.visit import Link, current_visit


def start_run(page: str = "") -> None:
    """Settles which link this script run has to check, and keeps a place for saying what is wrong with it."""
    in_url = parameters()
    current_visit().start_script_run(page, in_url)
    current_visit().script_run.notice = st.empty()
    for problem in current_visit().pending.take_problems():
        report(problem)


def end_sidebar() -> None:
    """From here on only the sidebar's part of the link is carried, without its mistakes."""
    visit = current_visit()
    if visit.pending.to_carry:
        visit.pending.to_carry = visit.script_run.sidebar_link


def coming(key: str) -> str | None:
    """Before `start_run`: the value that a link is about to give."""
    visit = current_visit()
    link: Link = {}
    if not visit.has_started:
        link = parameters()
    elif visit.pending.to_follow:
        link = visit.pending.to_follow
    elif key not in st.session_state:
        link = visit.pending.to_carry
    linked = link.get(key)
    return linked[0] if linked else None


def go_to(path: str, with_notice: bool = False) -> NoReturn:
    visit = current_visit()
    if with_notice:
        visit.pending.problems = visit.script_run.problems
    st.switch_page(visit.pages[path])


def follow(path: str, link: Link) -> NoReturn:
    """Opens a link of ours within this visit, so that its pins and typed keys stay."""
    visit = current_visit()
    if not visit.script_run.is_first:
        visit.stop_carrying_link()
    visit.pending.to_follow = link

    page = visit.pages.get(path, visit.pages[""])
    sidebar_keys = visit.script_run.sidebar_link.keys()
    page_parameters = {key: list(linked) for key, linked in link.items() if key not in sidebar_keys}
    st.switch_page(page, query_params=page_parameters)


def is_followed() -> bool:
    """Whether the sidebar's widgets have to be given the link's values.

    Streamlit lets no code change a widget that all pages share through the URL.
    """
    return current_visit().script_run.is_followed


def note_in_sidebar(key: str, shown: Iterable[str]) -> None:
    current_visit().script_run.sidebar_link[key] = list(shown)


def first_time(part: str) -> bool:
    """Whether this run has not drawn the part yet, for one that several sections of a page may need."""
    drawn = current_visit().script_run.drawn
    if part in drawn:
        return False
    drawn.add(part)
    return True


def parameters() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def values(key: str) -> list[str]:
    link = current_visit().script_run.link
    return [value for value in link.get(key, []) if value]


def check(key: str, allowed: Iterable[str]) -> None:
    unknown = set(values(key)) - set(allowed)
    name = key.replace("_", " ")
    for value in sorted(unknown):
        report(f"There is no {name} “{value}”.")


def report(problem: str) -> None:
    script_run = current_visit().script_run
    if problem not in script_run.problems:
        script_run.problems.append(problem)
    problems = " ".join(script_run.problems)
    with script_run.notice:
        text.notice(f"This page is not quite the one that the link names. {problems}", warning=True)
