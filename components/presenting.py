"""The Present page's two halves: arranging the pins, and stepping through them."""

import hashlib
import time
from functools import partial
from html import escape

import streamlit as st

from evenhand.analysis.registry import Result
from evenhand.api.pins import LARGEST_FILE, LONGEST_CAPTION, MOST_PINS, Pin, as_json, packed, parse_pins, unpacked
from evenhand.charts.base import ChartSpec
from evenhand.components import links, text
from evenhand.components.pinboard import pins
from evenhand.components.workspace.actions import attempt
from evenhand.data.errors import UserError

_LONGEST_LINK = 8000
_LAST_SLIDE = "_last_slide"
# The shape of the room for a chart. A slide scales the drawing to fill it, so a narrow one gets large type.
_ASPECT, _AXES, _NARROWEST, _WIDEST = 2.5, 110, 850, 1400


def keep_pins_in_link() -> None:
    """So that a reload or a bookmark of this page keeps them."""
    for linked in links.values("pinned-charts"):
        with attempt():
            pins()[:] = unpacked(linked)
    if pins() and len(text_form := packed(pins())) <= _LONGEST_LINK:
        st.query_params["pinned-charts"] = text_form
    else:
        st.query_params.pop("pinned-charts", None)


def current_slide() -> int | None:
    number = st.query_params.get("slide-number", "")
    return min(max(int(number), 1), len(pins())) if number.isdecimal() and len(number) < 5 and pins() else None


def show_slide(number: int | None) -> None:
    if number is None:
        st.query_params.pop("slide-number", None)
    else:
        st.query_params["slide-number"] = str(number)


def pin_list() -> None:
    for place, pin in enumerate(pins()):
        key = f"_pinned-{hashlib.sha256(pin.identity.encode()).hexdigest()[:8]}"
        with st.container(border=True, gap="xsmall"):
            try:
                result, _ = pin.drawn()
                text.headline(f"{place + 1}. {result.headline}", f"{result.view.title}. {result.source}")
            except UserError as problem:
                text.notice(f"{place + 1}. This chart cannot be shown. {problem}", warning=True)
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text_input(
                    "Caption",
                    pin.caption,
                    LONGEST_CAPTION,
                    f"{key}-{hash(pin.caption)}",
                    placeholder="Your caption, if you want one",
                    label_visibility="collapsed",
                    on_change=_caption,
                    args=(place, f"{key}-{hash(pin.caption)}"),
                )
                st.button("Earlier", key=f"{key}-up", disabled=not place, on_click=_swap, args=(place - 1,))
                st.button("Later", key=f"{key}-down", disabled=place == len(pins()) - 1, on_click=_swap, args=(place,))
                st.button("Show", key=f"{key}-show", on_click=show_slide, args=(place + 1,))
                st.button("Remove", key=f"{key}-remove", on_click=pins().remove, args=(pin,))


def _saved(pinned: list[Pin]) -> str:
    """The click that saves also sends a caption that was still being typed, which needs a moment to arrive."""
    time.sleep(0.5)
    return as_json(pinned)


def resume_button() -> None:
    if 1 < (number := st.session_state.get(_LAST_SLIDE, 0)) <= len(pins()):
        st.button(f"Resume at slide {number}", type="primary", on_click=show_slide, args=(number,))


def save_and_load() -> None:
    st.download_button(
        "Save the pins",
        partial(_saved, pins()),
        "evenhand-pins.json",
        "application/json",
        disabled=not pins(),
        on_click="ignore",
    )
    with st.popover("Load pins"):
        loads = st.session_state.get("_pin_loads", 0)
        upload = st.file_uploader(
            "A saved list. It is added to yours.",
            "json",
            key=f"_pin_file-{loads}",
            max_upload_size=LARGEST_FILE // 10**6,
        )
        if upload:
            with attempt():
                merged = {pin.identity: pin for pin in [*pins(), *parse_pins(upload.getvalue(), upload.name)]}
                if len(merged) > MOST_PINS:
                    raise UserError(f"A list holds at most {MOST_PINS} pins. Remove some first.")
                pins()[:] = merged.values()
                st.session_state["_pin_loads"] = loads + 1
                st.rerun()


def slide(number: int) -> None:
    pin, st.session_state[_LAST_SLIDE] = pins()[number - 1], number
    text.hide_sidebar()
    with st.container(horizontal=True, vertical_alignment="center", key="slide-controls"):
        st.button("Back", shortcut="Left", disabled=number == 1, on_click=_step, args=(-1,))
        st.button("Next", shortcut="Right", disabled=number == len(pins()), on_click=_step, args=(1,))
        text.small(f"{number} of {len(pins())}")
        if st.button("Open its live page", type="tertiary"):
            links.follow(pin.page, pin.parameters)
        st.button("Stop presenting", shortcut="Esc", type="tertiary", on_click=show_slide, args=(None,))
    with attempt():
        _chart(pin, *pin.drawn())


def _chart(pin: Pin, result: Result, spec: ChartSpec) -> None:
    width = min(_WIDEST, max(_NARROWEST, round((spec["height"] + _AXES) * _ASPECT)))
    caption = f'<p class="eh-caption">{escape(pin.caption)}</p>' * bool(pin.caption)
    st.html(f'<h1 class="eh-slide">{escape(result.headline)}</h1>{caption}')
    text.notice(result.warning, warning=True)
    with st.container(key="slide-chart"):
        st.vega_lite_chart(
            spec=spec | {"width": width}, width="content", alt=f"{result.view.title}. {result.headline}."
        )
    notes = [f"{result.view.title}.", result.detail, *result.caveats, *result.request.dataset.meta.notes[:1]]
    text.small(" ".join([*notes, result.source]))


def _step(by: int) -> None:
    show_slide((current_slide() or 1) + by)


def _caption(place: int, key: str) -> None:
    pins()[place] = pins()[place].model_copy(update={"caption": st.session_state[key].strip()})


def _swap(place: int) -> None:
    pins()[place : place + 2] = pins()[place : place + 2][::-1]
