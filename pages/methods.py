import streamlit as st

from evenhand.analysis.outline import guide
from evenhand.components import text
from evenhand.components.filters import chosen


def methods() -> None:
    dataset = chosen().dataset
    st.title("Methods", anchor=False)
    method, this_dataset = st.columns([3, 2], gap="large")
    method.markdown(guide(dataset), anchors=False)
    with this_dataset, st.container(border=True):
        text.headline("This dataset", dataset.meta.title)
        for note in (*dataset.meta.notes, dataset.meta.source):
            text.paragraph(note)
        text.small(f"Licence: {dataset.meta.licence or 'not stated'}")
        for part, version in dataset.meta.versions.items():
            text.small(f"{part.replace('_', ' ').capitalize()}: {version}")
        text.small(f"Fingerprint: {dataset.meta.fingerprint}")
