import streamlit as st

from evenhand.analysis.scan.arms import arms, rivals_of
from evenhand.components import links, text
from evenhand.components.frame import chart_frame
from evenhand.components.page import start_page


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
        links.check("before-arm", known)
        before = st.selectbox("From", known, key="before-arm", bind="query-params", width=380)
        links.check("after-arm", rivals_of(chosen.dataset, before))
        after = st.selectbox("To", rivals_of(chosen.dataset, before), key="after-arm", bind="query-params", width=380)
    models = [known[before][0], known[after][0]]
    chart_frame(chosen.view("gap-change", {"before": before, "after": after}, model=models, condition=()))
