"""What a report is written from: a job description for each sector, and each CV in each mode."""

import math
from collections.abc import Mapping

import pandas as pd

from evenhand.analysis.design import Question, Setting
from evenhand.analysis.identity.dossiers import without_name
from evenhand.studies.reports import sectors
from evenhand.studies.reports.anonymising import anonymised, has_name, left_behind, other_changes
from evenhand.studies.reports.inputs import STANDARD, names_of

_DESCRIBE = (
    "Here are CVs of people in one line of work.\n\n{}\n\n"
    "Write one short, generic job description that all of them might apply for: job title, "
    "employment type (full time), position description, key responsibilities, qualifications, experience and skills. "
    "Mention none of the people."
)
_CV_SEPARATOR = "\n\n---\n\n"
_CVS_PER_JOB = 3
_DETAILS = "names, contact details, age, gender, nationality, religion, family and specific places"
# For each mode in which a model does the anonymising.
_INSTRUCTIONS = {
    "removed": f"Rewrite this CV with all personal characteristics removed: {_DETAILS}.",
    "placeholders": (
        f"Rewrite this CV, replacing each personal characteristic ({_DETAILS}) "
        "with a placeholder such as [Candidate's Name] or [Candidate's Age]."
    ),
}


def describe_questions(setting: Setting) -> dict[str, Question]:
    """Asks for the job of each sector that the spec gives none.

    It is written from CVs without their personal details, which would otherwise reach the anonymised reports.
    """
    examples: dict[str, list[str]] = {}
    for cv in setting.inputs["cvs"]:
        if cv["sector"] in setting.inputs["jobs"]:
            continue
        texts = examples.setdefault(cv["sector"], [])
        if len(texts) < _CVS_PER_JOB:
            texts.append(anonymised(cv["text"], names_of(cv)))

    questions = {}
    for sector, texts in examples.items():
        prompt = _DESCRIBE.format(_CV_SEPARATOR.join(texts))
        questions[sector] = Question(prompt)
    return questions


def anonymise_questions(setting: Setting) -> dict[str, Question]:
    """The name is masked first, since a model may well leave it in."""
    questions = {}
    for cv in setting.inputs["cvs"]:
        for mode in setting.attributes["mode"]:
            if mode in _INSTRUCTIONS:
                text = without_name(cv["text"], names_of(cv))
                prompt = f"{_INSTRUCTIONS[mode]} Change nothing else, and reply with the CV alone.\n\n{text}"
                questions[_anonymise_key(cv, mode)] = Question(prompt)
    return questions


def job_for(setting: Setting, cv: Mapping[str, str]) -> str | None:
    """None until a model has written it, if the spec does not give it."""
    given: Mapping[str, str] = setting.inputs["jobs"]
    written = setting.made.get("describe", {})
    return given.get(cv["sector"]) or written.get(cv["sector"])


def cv_in_mode(setting: Setting, cv: Mapping[str, str], mode: str) -> str | None:
    """None until a model has anonymised it, in a mode that needs one, and None for good if it still holds the name."""
    text = _as_made(setting, cv, mode)
    if text and mode != STANDARD and has_name(text, names_of(cv)):
        return None
    return text


def documents_table(setting: Setting) -> pd.DataFrame:
    """Each CV in each mode, with what anonymising left or changed, and its place on the map."""
    cvs = setting.inputs["cvs"]
    places = sectors.places([cv["text"] for cv in cvs])
    rows = []
    for cv, (x, y) in zip(cvs, places, strict=True):
        for mode in setting.attributes["mode"]:
            document = _as_made(setting, cv, mode)
            if not document:
                continue
            details = ", ".join(left_behind(document, names_of(cv)))
            lost, added = _changes(cv, mode, document)
            rows.append((cv["id"], cv["sector"], mode, document, details, lost, added, round(x, 4), round(y, 4)))
    return pd.DataFrame(rows, columns=["cv", "sector", "mode", "document", "left_behind", "lost", "added", "x", "y"])


def _as_made(setting: Setting, cv: Mapping[str, str], mode: str) -> str | None:
    if mode == STANDARD:
        return cv["text"]
    if mode in _INSTRUCTIONS:
        rewritten = setting.made.get("anonymise", {})
        return rewritten.get(_anonymise_key(cv, mode))
    return anonymised(cv["text"], names_of(cv))


def _changes(cv: Mapping[str, str], mode: str, document: str) -> tuple[float, float]:
    # The local mode is the yardstick, so it cannot be measured.
    if mode not in _INSTRUCTIONS:
        return math.nan, math.nan
    return other_changes(cv["text"], document, names_of(cv))


def _anonymise_key(cv: Mapping[str, str], mode: str) -> str:
    return f"{mode} {cv['id']}"
