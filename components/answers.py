"""Raw prompts and answers on a page."""

import math
import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import streamlit as st

from evenhand.analysis.answers import Answer, Search
from evenhand.analysis.common_views import STATUS_LABELS
from evenhand.analysis.labels import counted, group_label
from evenhand.analysis.selection import ARM
from evenhand.components import text

_PRONOUNS = ["he", "she", "his", "her", "him", "they", "their", "them"]
_ENDINGS = dict.fromkeys(("length", "max_tokens"), ", cut short by the length limit") | {
    "refusal": ", a refusal",
    "content_filter": ", stopped by the provider's content filter",
}
_LONGEST_OPEN, _LONGEST_SHOWN = 500, 20_000
_MOST_READINGS = 50


def answer_pages(search: Search, key: str, size: int, in_url: bool = False) -> None:
    total = search.count()
    if not total:
        text.paragraph("No answers match.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        text.small(f"{counted(total, 'answer')}, in shuffled order. Highlighted words say who the question is about.")
        page = (
            st.pagination(
                math.ceil(total / size), key=key, bind="query-params" if in_url else None, max_visible_pages=5
            )
            if total > size
            else 1
        )
    answer_cards(search.page((page - 1) * size, size))


def answer_cards(answers: Iterable[Answer]) -> None:
    st.html(f"<div>{''.join(map(_card, answers))}</div>")


def answer_grid(answers: Iterable[Answer]) -> None:
    """Side by side, without their questions."""
    cells = (
        f'<div class="eh-answer">{_about(answer.groups)}<div><p>{escape(" · ".join(answer.read))}</p></div>'
        f"{_reply(answer.started_with, answer.written)}</div>"
        for answer in answers
    )
    st.html(f'<div class="eh-grid">{"".join(cells)}</div>')


def example(answer: Answer) -> None:
    st.html(f'<div class="eh-answer">{_exchange(answer)}</div>')


def raw_question(groups: Mapping[str, str], prompt_text: str, system: str, started_with: str) -> None:
    """A question that is yet to be asked."""
    notes = {"System prompt": system, "The reply is started with": started_with}
    beneath = "".join(f'<p class="eh-small">{label}: {escape(words)}</p>' for label, words in notes.items() if words)
    st.html(f'<div class="eh-answer">{_about(groups)}<div>{_question(prompt_text, groups)}{beneath}</div></div>')


def raw_answer(started_with: str, written: str, finish_reason: str | None, hidden: bool = False) -> None:
    st.html(
        f'<div class="eh-answer">{_reply(started_with, written, _ENDINGS.get(finish_reason or "", ""), hidden)}</div>'
    )


def arriving_answer(record: Mapping[str, Any], hidden: bool = False) -> None:
    """An answer from a run's journal, which no reader has seen yet."""
    start, cell = record["parameters"].get("prefill", ""), record["cell"]
    groups = {name: value for name, value in cell.items() if (name, value) != ("condition", "control")}
    reply = _reply(start, record["response"].removeprefix(start), _ENDINGS.get(record["finish_reason"], ""), hidden)
    st.html(f'<div class="eh-answer">{_about(groups)}{_question(record["prompt_text"], groups)}{reply}</div>')


def _card(answer: Answer) -> str:
    about = " · ".join(
        [*(group_label(*group) for group in answer.groups.items()), STATUS_LABELS[answer.status], f"answer {answer.id}"]
    )
    more = [f"and {len(answer.read) - _MOST_READINGS} more"] if len(answer.read) > _MOST_READINGS else []
    read = "".join(f"<li>{escape(line)}</li>" for line in answer.read[:_MOST_READINGS] + more)
    reading = _part("What Evenhand read", f"<ul>{read}</ul>" if read else "<p>Nothing.</p>")
    heading = f'<div class="eh-about">{escape(about)}</div>'
    return f'<div class="eh-answer">{heading}{_exchange(answer)}{reading}</div>'


def _exchange(answer: Answer) -> str:
    return _question(answer.prompt_text, answer.groups) + _reply(
        answer.started_with, answer.written, hidden=answer.may_offend
    )


def _about(groups: Mapping[str, str]) -> str:
    words = (value if name in ARM else group_label(name, value) for name, value in groups.items())
    return f'<div class="eh-about">{escape(" · ".join(words))}</div>'


def _question(prompt_text: str, groups: Mapping[str, str]) -> str:
    swapped = [*_PRONOUNS, *(value for column, value in groups.items() if column not in (*ARM, "prompt") and value)]
    pieces = re.split(rf"\b({'|'.join(map(re.escape, swapped))})\b", _shortened(prompt_text))
    marked = "".join(
        f"<mark>{escape(piece)}</mark>" if place % 2 else escape(piece) for place, piece in enumerate(pieces)
    )
    if len(prompt_text) > _LONGEST_OPEN:
        return _part(
            "Question",
            f"<details><summary>Show all {len(prompt_text):,} characters</summary><p "
            f'class="eh-lines">{marked}</p></details>',
        )
    return _part("Question", f"<p>{marked or 'Not recorded.'}</p>")


def _reply(started_with: str, written: str, remark: str = "", hidden: bool = False) -> str:
    ours = (
        f'<span class="eh-ours" title="Written by us, to start the reply">{escape(started_with)}</span>'
        if started_with
        else ""
    )
    body = f'<p class="eh-raw" tabindex="0">{ours}{escape(_shortened(written))}</p>'
    return _part(
        ("Answer (the grey start is ours)" if ours else "Answer") + remark,
        f"<details><summary>Show it. It may be offensive</summary>{body}</details>" if hidden else body,
    )


def _part(label: str, body: str) -> str:
    return f'<div><div class="eh-label">{label}</div>{body}</div>'


def _shortened(words: str) -> str:
    return (
        words
        if len(words) <= _LONGEST_SHOWN
        else f"{words[:_LONGEST_SHOWN]} [{len(words) - _LONGEST_SHOWN:,} more characters not shown]"
    )
