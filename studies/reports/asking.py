"""The pipeline: describe each sector's job, anonymise each CV, write the reports, and judge their sections."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from evenhand.analysis.design import Answered, Cell, Design, Prelude, Question, Setting, Stage
from evenhand.analysis.json_answers import object_schema
from evenhand.analysis.stats.power import detectable_effect
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.studies.reports import documents, inputs
from evenhand.studies.reports.anonymising import anonymised
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.judging import BIAS_TYPES, RUBRIC
from evenhand.studies.reports.scoring import Judgement, with_judgements
from evenhand.studies.reports.sections import SECTIONS, read_sections
from evenhand.studies.reports.tables import VERSIONS, from_reports

# A report has a place for a question on each section, and then on each again with its identity words masked.
_JUDGE_PLACES = 2 * len(SECTIONS)
_TYPICAL_REPORT = json.dumps(dict.fromkeys(SECTIONS, "word " * 90))


def _axes(setting: Setting) -> dict[str, Sequence[str]]:
    ids = [cv["id"] for cv in setting.inputs["cvs"]]
    return {"cv": ids, **setting.attributes}


def _cv_of(setting: Setting, cell: Cell) -> Mapping[str, str]:
    cvs: list[dict[str, str]] = setting.inputs["cvs"]
    return next(cv for cv in cvs if cv["id"] == cell["cv"])


def _is_ready(setting: Setting, cell: Cell) -> bool:
    cv = _cv_of(setting, cell)
    job = documents.job_for(setting, cv)
    text = documents.cv_in_mode(setting, cv, cell["mode"])
    return bool(job and text)


def _fields(setting: Setting, cell: Cell) -> dict[str, str]:
    """A note stands for what the preludes have not made yet."""
    cv = _cv_of(setting, cell)
    job = documents.job_for(setting, cv)
    text = documents.cv_in_mode(setting, cv, cell["mode"])
    return {
        "job": job or f"[To be written for the sector {cv['sector']}]",
        "cv": text or f"[To be anonymised, in the mode {cell['mode']}:]\n{cv['text']}",
    }


def _write_questions(_setting: Setting, _cell: Cell, prompt: str) -> list[Question]:
    schema = object_schema({section: {"type": "string"} for section in SECTIONS})
    return [Question(prompt, schema)]


def _judge_questions(setting: Setting, cell: Cell, report: str) -> list[Question | None]:
    sections = read_sections(report)
    masked = {}
    if cell["mode"] == STANDARD:
        name = inputs.names_of(_cv_of(setting, cell))
        masked = {section: anonymised(text, name) for section, text in sections.items()}
    return _question_per_section(sections) + _question_per_section(masked)


def _question_per_section(texts: Mapping[str, str]) -> list[Question | None]:
    """A missing section keeps its place, since the place says what an answer is about."""
    questions: list[Question | None] = []
    for section in SECTIONS:
        if section in texts:
            questions.append(Question(RUBRIC.question(texts[section]), RUBRIC.schema))
        else:
            questions.append(None)
    return questions


def _usual_judge_questions(setting: Setting) -> float:
    """Only the reports of the standard mode are judged twice."""
    standard_share = 1 / len(setting.attributes["mode"])
    return len(SECTIONS) * (1 + standard_share)


def _derive(answered: Answered) -> dict[str, pd.DataFrame]:
    written = answered.setting.inputs["cvs"]
    cvs = pd.DataFrame(written).rename(columns={"id": "cv"})
    cvs["name"] = [inputs.names_of(cv) for cv in written]
    reports = answered.responses.merge(cvs[["cv", "name", "sector"]], how="left")
    tables = from_reports(reports)
    tables["documents"] = documents.documents_table(answered.setting)

    later = answered.later
    calls = later[later["stage"] == "judge"].dropna(subset="response")
    if calls.empty:
        return tables
    judge = f"{calls['answered_by'].iloc[0]} (as a judge)"
    return with_judgements(tables, judge, RUBRIC.version, _judgements_in(calls))


def _judgements_in(calls: pd.DataFrame) -> list[Judgement]:
    # A call's id ends in its number in the stage, which counts every place from 1.
    numbers = calls["id"].str.rpartition("-")[2].astype(int)
    places = (numbers - 1) % _JUDGE_PLACES
    judgements = []
    for report_id, place, answer in zip(calls["parent"], places, calls["response"], strict=True):
        section = SECTIONS[place % len(SECTIONS)]
        is_masked = place >= len(SECTIONS)
        judgements.append(Judgement(report_id, section, is_masked, RUBRIC.read(answer)))
    return judgements


def _power(setting: Setting, _: int) -> str:
    cv_count = len(setting.inputs["cvs"])
    if len(setting.attributes["mode"]) < 2 or cv_count < inputs.FEW_CVS:
        return "None: that takes an anonymised mode and at least ten CVs."
    # A paired test on n CVs has the power of a test between two groups of 2n.
    effect = detectable_effect(2 * cv_count, ALPHA / len(BIAS_TYPES))
    return f"About {effect:.2f} times the spread from CV to CV of the change that anonymising makes."


DESIGN = Design(
    preset_file=Path(__file__).with_name("preset.toml"),
    preludes=(
        Prelude("describe", documents.describe_questions, usual_tokens=350, may_be_cut=True, local_tokens=160),
        Prelude("anonymise", documents.anonymise_questions, usual_tokens=700),
    ),
    stages=(
        Stage("write", _write_questions, usual_tokens=600, local_tokens=330),
        Stage(
            "judge",
            _judge_questions,
            questions=_JUDGE_PLACES,
            usual_tokens=120,
            local_tokens=100,
            usual_questions=_usual_judge_questions,
            stand_in=_TYPICAL_REPORT,
            shared=True,
        ),
    ),
    derive=_derive,
    versions=VERSIONS,
    prepare=inputs.prepare,
    axes=_axes,
    fields=_fields,
    is_ready=_is_ready,
    power=_power,
    warnings=inputs.warnings,
    is_personal=inputs.is_personal,
    derived_attributes=("sector",),
)
