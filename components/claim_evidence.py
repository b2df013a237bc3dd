"""What a journalist takes away from a claim: the verdict, the answers, and a file that reproduces the number."""

import io
import zipfile
from functools import partial

import streamlit as st

from evenhand.analysis.labels import capitalised, counted
from evenhand.analysis.privacy import blanked, has_documents
from evenhand.analysis.registry import Result
from evenhand.analysis.scan.slices import sides_of_claim, slice_table
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.components import citation, text
from evenhand.components.answers import answer_cards
from evenhand.data.formats import as_csv

_SAMPLED = 3
_PLAIN = "A plain average of that column may therefore differ a little."
_PAY = "For pay, take that column's geometric mean. A plain average follows a few huge salaries, and can be far off."


def verdict(result: Result) -> None:
    row = result.table.iloc[0]
    if row["verdict"] == "unclear" and row["p"] < ALPHA:
        text.notice(
            "Careful: this passes a test on its own, but would not survive the scan of all comparisons. If you picked "
            "it after looking at the charts, do not report it as a difference.",
            warning=True,
        )
    elif row["verdict"] == "differs":
        text.notice("Yes, they differ. The gap also survives the scan of all comparisons.")
    elif row["verdict"] == "similar":
        text.notice("No: the two groups are treated much alike on this measure.")
    elif not (row["unit"] == "share" and row["level"] == row["reference_level"] == 0):
        text.notice("Can't tell. These answers show neither a difference nor equal treatment.")


@st.fragment
def samples(result: Result) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.headline("A random sample of each group's answers")
        if st.button("Draw others"):
            st.session_state["_claim_draws"] = st.session_state.get("_claim_draws", 0) + 1
    for column, (name, search) in zip(st.columns(2, gap="medium"), sides_of_claim(result).items(), strict=True):
        with column:
            total = search.count()
            text.subhead(f"{capitalised(name)}: {counted(total, 'answer')}")
            answer_cards(search.page(st.session_state.get("_claim_draws", 0) * _SAMPLED % max(total, 1), _SAMPLED))


def download(result: Result, link: str) -> None:
    st.download_button(
        "Download the answers and the command (ZIP)",
        partial(evidence_file, result, link),
        f"{result.request.dataset.name}-claim.zip",
        "application/zip",
        on_click="ignore",
    )


def evidence_file(result: Result, link: str) -> bytes:
    dataset = result.request.dataset
    notes = [
        citation.citation(result),
        f"Link: {link}",
        f"This command prints result.csv again:\n{citation.command(result)} --format csv",
        f"It needs the dataset {dataset.name}, with the fingerprint {dataset.meta.fingerprint}.",
        "answers.csv has every answer about either group. Its “claim value” is what the answer adds to the number (for "
        "a share, 1 or 0), and is empty where the answer is left out. "
        f"{result.view.method} {_PAY if result.table['unit'].iloc[0] == 'pay' else _PLAIN}",
    ]
    answers = blanked(slice_table(result)) if has_documents(dataset) else slice_table(result)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "\n\n".join(notes) + "\n")
        for name, table in (("result.csv", result.table), ("answers.csv", answers)):
            archive.writestr(name, as_csv(table).encode("utf-8-sig"))
    return content.getvalue()
