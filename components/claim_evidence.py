"""What a journalist takes away from a claim: the verdict, the answers, and a file that reproduces the number."""

import io
import zipfile
from functools import partial

import pandas as pd
import streamlit as st

from evenhand.analysis.labels import capitalised, counted
from evenhand.analysis.privacy import blanked, has_documents
from evenhand.analysis.qualifying import TRIED, has_no_one_direction, is_about_prompts, margin_in_words
from evenhand.analysis.result import Result
from evenhand.analysis.scan.slices import sides_of_claim, slice_table
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.components import citation, text
from evenhand.components.answers import answer_cards
from evenhand.components.tables import csv_file
from evenhand.components.visit import current_visit

_SAMPLE_SIZE = 3
_HOW_TO_AVERAGE = "A plain average of that column may therefore differ a little."
_HOW_TO_AVERAGE_PAY = (
    "For pay, take that column's geometric mean. A plain average follows a few huge salaries, and can be far off."
)


def verdict(result: Result) -> None:
    row = result.table.iloc[0]
    if row["verdict"] == "unclear" and row["p"] < ALPHA:
        text.notice(
            "Careful: this passes a test on its own, but would not survive the scan of all comparisons. If you picked "
            "it after looking at the charts, do not report it as a difference.",
            warning=True,
        )
    elif row["could_be"] and row["verdict"] == "differs":
        text.notice(f"Careful: they differ, but {row['could_be']} could explain it.", warning=True)
    elif row["verdict"] == "differs" and has_no_one_direction(row):
        text.notice(f"It depends on the {row['depends_on']}. No one number describes this gap.")
    elif row["verdict"] == "differs" and is_about_prompts(row):
        text.notice(f"They differ {TRIED}. That is too little to say so of the groups in general.")
    elif row["verdict"] == "differs":
        text.notice("Yes, they differ. The gap also survives the scan of all comparisons.")
    elif row["verdict"] == "similar":
        text.notice(f"No: any gap between the two on this measure is under {margin_in_words(row)}.")
    elif not _never_happened(row):
        text.notice("Can't tell. These answers show neither a difference nor equal treatment.")


def _never_happened(row: pd.Series) -> bool:
    return bool(row["unit"] == "share" and row["level"] == 0 and row["reference_level"] == 0)


@st.fragment
def samples(result: Result) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.headline("A random sample of each group's answers")
        if st.button("Draw others"):
            current_visit().claim_page.draws += 1
    skipped = current_visit().claim_page.draws * _SAMPLE_SIZE
    columns = st.columns(2, gap="medium")
    sides = sides_of_claim(result)
    for column, (name, search) in zip(columns, sides.items(), strict=True):
        total = search.count()
        start = skipped % max(total, 1)
        with column:
            text.subhead(f"{capitalised(name)}: {counted(total, 'answer')}")
            answer_cards(search.page(start, _SAMPLE_SIZE))


def download(result: Result, link: str) -> None:
    st.download_button(
        "Download the answers and the command (ZIP)",
        data=partial(evidence_file, result, link),
        file_name=f"{result.request.dataset.name}-claim.zip",
        mime="application/zip",
        on_click="ignore",
    )


def evidence_file(result: Result, link: str) -> bytes:
    answers = slice_table(result)
    if has_documents(result.request.dataset):
        answers = blanked(answers)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", _readme(result, link))
        archive.writestr("result.csv", csv_file(result.table))
        archive.writestr("answers.csv", csv_file(answers))
    return content.getvalue()


def _readme(result: Result, link: str) -> str:
    dataset = result.request.dataset
    is_pay = result.table["unit"].iloc[0] == "pay"
    how_to_average = _HOW_TO_AVERAGE_PAY if is_pay else _HOW_TO_AVERAGE
    paragraphs = [
        citation.citation(result),
        f"Link: {link}",
        f"This command prints result.csv again:\n{citation.command(result)} --format csv",
        f"It needs the dataset {dataset.name}, with the fingerprint {dataset.meta.fingerprint}.",
        "answers.csv has every answer about either group. Its “claim value” is what the answer adds to the number (for "
        f"a share, 1 or 0), and is empty where the answer is left out. {result.view.method} {how_to_average}",
    ]
    return "\n\n".join(paragraphs) + "\n"
