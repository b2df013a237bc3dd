import streamlit as st

from evenhand.components import filters, pin_list, presenting, text
from evenhand.components.report_button import report_button
from evenhand.components.visit import current_visit


def present() -> None:
    pin_list.keep_pins_in_link()
    number = presenting.current_slide()
    if number:
        presenting.slide(number)
        return

    text.hide_sidebar()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Present", anchor=False)
        presenting.start_buttons()
        pin_list.save_button()
        pin_list.load_button()
        report_button(filters.chosen().dataset)
    if current_visit().presentation.pins:
        text.paragraph(
            "Step through these with the arrow keys. They last for this visit; save them, or bookmark this page, to "
            "keep them."
        )
    else:
        text.paragraph(
            "Nothing is pinned yet. Press Pin on any chart or finding, and it becomes a slide here, with its filters."
        )
    pin_list.pin_cards()
