import streamlit as st

from evenhand.components import filters, presenting, text
from evenhand.components.pinboard import pins
from evenhand.components.report_button import report_button


def present() -> None:
    presenting.keep_pins_in_link()
    if number := presenting.current_slide():
        presenting.slide(number)
        return
    text.hide_sidebar()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Present", anchor=False)
        presenting.resume_button()
        st.button("Start presenting", type="primary", disabled=not pins(), on_click=presenting.show_slide, args=(1,))
        presenting.save_and_load()
        report_button(filters.chosen().dataset)
    text.paragraph(
        "Step through these with the arrow keys. They last for this visit; save them, or bookmark this page, to keep "
        "them."
        if pins()
        else "Nothing is pinned yet. Press Pin on any chart or finding, and it becomes a slide here, with its filters."
    )
    presenting.pin_list()
