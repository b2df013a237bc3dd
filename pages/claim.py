import streamlit as st

from evenhand.analysis.scan.groups import parsed
from evenhand.analysis.view import NothingToShow
from evenhand.components import claim_evidence, text
from evenhand.components.charts.claims import claim_chart
from evenhand.components.claim_form import claim_form
from evenhand.components.frame import chart_frame, cite, link_to
from evenhand.components.page import start_page


def claim() -> None:
    chosen, _ = start_page("Check a claim")
    try:
        options = claim_form(chosen.dataset)
    except NothingToShow as reason:
        text.paragraph(str(reason))
        return
    # The two groups take the place of the sidebar's filters on the attributes that they name.
    named = {attribute: () for side in ("first", "second") for attribute in parsed(chosen.dataset, options[side])}
    result = chosen.view("claim", options, **named)
    if result.table.empty:
        chart_frame(result, claim_chart)
        return
    claim_evidence.verdict(result)
    chart_frame(result, claim_chart)
    claim_evidence.samples(result)
    with st.container(border=True, gap="xsmall"):
        text.headline("To publish it")
        cite(result)
        claim_evidence.download(result, link_to(result))
