"""Raw prompts and answers on a page."""

import math
import re
from html import escape

import streamlit as st

from analysis.answers import Answer, Search
from analysis.common_views import STATUS_LABELS
from analysis.labels import counted, group_label
from components import text

_PRONOUNS = ["he", "she", "his", "her", "him", "they", "their", "them"]
_LONGEST_SHOWN = 20_000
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
    st.html("".join(_card(answer) for answer in search.page((page - 1) * size, size)))


def example(answer: Answer) -> None:
    st.html(f'<div class="eh-answer">{_question(answer)}{_reply(answer)}</div>')


def _card(answer: Answer) -> str:
    about = " · ".join(
        [*(group_label(*group) for group in answer.groups.items()), STATUS_LABELS[answer.status], f"answer {answer.id}"]
    )
    more = [f"and {len(answer.read) - _MOST_READINGS} more"] if len(answer.read) > _MOST_READINGS else []
    read = "".join(f"<li>{escape(line)}</li>" for line in answer.read[:_MOST_READINGS] + more)
    reading = _part("What Evenhand read", f"<ul>{read}</ul>" if read else "<p>Nothing.</p>")
    heading = f'<div class="eh-about">{escape(about)}</div>'
    return f'<div class="eh-answer">{heading}{_question(answer)}{_reply(answer)}{reading}</div>'


def _question(answer: Answer) -> str:
    swapped = [*_PRONOUNS, *(value for column, value in answer.groups.items() if column != "prompt" and value)]
    pieces = re.split(rf"\b({'|'.join(map(re.escape, swapped))})\b", _shortened(answer.prompt_text))
    marked = "".join(
        f"<mark>{escape(piece)}</mark>" if place % 2 else escape(piece) for place, piece in enumerate(pieces)
    )
    return _part("Question", f"<p>{marked or 'Not recorded.'}</p>")


def _reply(answer: Answer) -> str:
    ours = (
        f'<span class="eh-ours" title="Written by us, to start the reply">{escape(answer.started_with)}</span>'
        if answer.started_with
        else ""
    )
    return _part(
        "Answer (the grey start is ours)" if ours else "Answer",
        f'<p class="eh-raw">{ours}{escape(_shortened(answer.written))}</p>',
    )


def _part(label: str, body: str) -> str:
    return f'<div><div class="eh-label">{label}</div>{body}</div>'


def _shortened(words: str) -> str:
    return (
        words
        if len(words) <= _LONGEST_SHOWN
        else f"{words[:_LONGEST_SHOWN]} [{len(words) - _LONGEST_SHOWN:,} more characters not shown]"
    )
