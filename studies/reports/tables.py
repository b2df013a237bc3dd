"""Derives the `sections` of each report from raw responses."""

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.frames import rows_in_turn
from evenhand.analysis.statuses import status_of
from evenhand.analysis.workers import statuses_and_rows
from evenhand.studies.reports.anonymising import anonymised
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.sections import read_sections

VERSIONS = {"reader": "reports, version 2"}


def from_reports(responses: pd.DataFrame, progress: Progress = lambda _: None) -> dict[str, pd.DataFrame]:
    """`responses` also has `cv`, and the candidate's `name` or an empty one."""
    reports = rows_in_turn(responses, ["id", "cv", "name", "mode", "response", "finish_reason"])
    statuses, rows = statuses_and_rows(_read_report, reports, len(responses), progress)
    sections = pd.DataFrame(rows, columns=["id", "cv", "section", "text", "masked_text"], dtype="str")
    return {"responses": responses.assign(status=statuses), "sections": sections}


def _read_report(
    report_id: str, cv: str, name: str, mode: str, response: object, finish_reason: object
) -> tuple[str, list[tuple[str | None, ...]]]:
    """Its status, and its rows of `sections`."""
    texts = read_sections(response) if isinstance(response, str) else {}
    status = status_of(response, finish_reason, is_read=bool(texts))
    rows: list[tuple[str | None, ...]] = []
    if status in ("ok", "cut"):
        for section, text in texts.items():
            masked_text = anonymised(text, name) if mode == STANDARD else None
            rows.append((report_id, cv, section, text, masked_text))
    return status, rows
