import streamlit as st

from evenhand.analysis.scan.arms import arms, rivals_of
from evenhand.components import text
from evenhand.components.frame import chart_frame
from evenhand.components.page import dropdown, start_page


def compare() -> None:
    chosen, _ = start_page("Compare models and mitigations")
    chart_frame(chosen.view("scorecard", model=(), condition=()))

    known = arms(chosen.dataset)
    if len(known) == 1:
        text.notice(
            "This dataset has one model under one condition. To learn whether another model or a mitigation does "
            "better, add it to a run on the Run page, or merge two datasets on the Data page."
        )
        return
    st.header("Did the gap change?", anchor=False)
    with st.container(horizontal=True):
        before = dropdown("From", "before-arm", known)
        after = dropdown("To", "after-arm", rivals_of(chosen.dataset, before))
    model_before = known[before][0]
    model_after = known[after][0]
    options = {"before": before, "after": after}
    chart_frame(chosen.view("gap-change", options, model=[model_before, model_after], condition=()))
