import streamlit as st

from evenhand.components.frame import chart_frame
from evenhand.components.page import choice, start_page

_MOST_MODELS = 4


def words() -> None:
    chosen, controls = start_page("Words")
    with controls:
        unit = choice("Count", "unit", {"Single words": "word", "Whole titles": "title"})

    cloud, skew = st.columns(2)
    with cloud:
        chart_frame(chosen.view("words", unit))
    with skew:
        chart_frame(chosen.view("skewed-words", unit))

    # The sidebar's model comes first.
    selected = chosen.selection.get("model")
    models = sorted(chosen.dataset.values["model"], key=lambda model: model not in selected)
    if len(models) > 1:
        st.header("The models side by side", anchor=False)
        columns = st.columns(2)
        for place, model in enumerate(models[:_MOST_MODELS]):
            with columns[place % 2]:
                chart_frame(chosen.view("words", unit, model=[model]), place=f"-{place}")
