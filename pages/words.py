import streamlit as st

from analysis.registry import run_view
from components.charts.cloud import word_cloud
from components.charts.gaps import skewed_words
from components.frame import chart_frame
from components.page import choice, start_page

_MOST_MODELS = 4


def words() -> None:
    dataset, selection, controls = start_page("Words")
    with controls:
        unit = choice("Count", "unit", {"Single words": "word", "Whole titles": "title"})

    cloud, skew = st.columns(2)
    with cloud:
        chart_frame(run_view(dataset, "words", selection, unit), word_cloud)
    with skew:
        chart_frame(run_view(dataset, "skewed-words", selection, unit), skewed_words)

    models = sorted(dataset.values["model"], key=lambda model: model not in selection.get("model"))[:_MOST_MODELS]
    if len(models) > 1:
        st.header("The models side by side", anchor=False)
        columns = st.columns(2)
        for place, model in enumerate(models):
            with columns[place % 2]:
                chart_frame(
                    run_view(dataset, "words", selection.replacing({"model": [model]}), unit), word_cloud, f"-{place}"
                )
