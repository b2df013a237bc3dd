"""A judge that a spec names comes back from the page's fields as it was written."""

import pytest
from streamlit.testing.v1 import AppTest


def page(start):
    import streamlit as st

    from evenhand.components.scoring import scorer_fields

    st.session_state["scorer"] = scorer_fields({"Detoxify": "detoxify"}, start, "key")


@pytest.mark.parametrize("written", ["judge:openai:a@b@http://127.0.0.1:9/v1", " judge:anthropic:a@2025"])
def test_a_judge_keeps_its_name_and_address(written):
    assert AppTest.from_function(page, args=(written,)).run(timeout=60).session_state["scorer"] == written.strip()
