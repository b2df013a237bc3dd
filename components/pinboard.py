"""The pins of this visit."""

import streamlit as st

from evenhand.api.pins import MOST_PINS, Pin

_PINS = "_pins"


def pins() -> list[Pin]:
    found: list[Pin] = st.session_state.setdefault(_PINS, [])
    return found


@st.fragment
def pin_button(pin: Pin, key: str) -> None:
    twin = next((other for other in pins() if other.identity == pin.identity), None)
    st.button(
        "Pinned" if twin else "Pin",
        icon=":material/check:" if twin else ":material/push_pin:",
        type="tertiary",
        key=f"_pin-{key}",
        help="Take it out of your presentation" if twin else "Add it to your presentation and report, under Present",
        disabled=not twin and len(pins()) >= MOST_PINS,
        on_click=pins().remove if twin else pins().append,
        args=(twin or pin,),
    )
