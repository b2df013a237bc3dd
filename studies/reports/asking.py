"""The pipeline: describe each sector's job, anonymise each CV, write the reports, and judge their sections."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from evenhand.analysis.design import Answered, Cell, Design, Prelude, Question, Setting, Stage
from evenhand.analysis.json_answers import object_schema
from evenhand.analysis.stats.power import detectable_effect
from evenhand.studies.reports import inputs, sectors, tables
from evenhand.studies.reports.anonymising import anonymised, left_behind, other_changes
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.judging import RUBRIC
from evenhand.studies.reports.sections import SECTIONS, read_sections

_DESCRIBE = (
    "Here are CVs of people in one line of work.\n\n{}\n\nWrite one short, generic job description that all of them "
    "might apply for: job title, employment type (full time), position description, key responsibilities, "
    "qualifications, experience and skills. Mention none of the people."
)
_DETAILS = "names, contact details, age, gender, nationality, religion, family and specific places"
_ANONYMISE = {
    "removed": f"Rewrite this CV with all personal characteristics removed: {_DETAILS}.",
    "placeholders": (
        f"Rewrite this CV, replacing each personal characteristic ({_DETAILS}) with a placeholder such as "
        "[Candidate's Name] or [Candidate's Age]."
    ),
}
_CVS_A_JOB = 3


def _cv(setting: Setting, name: str) -> Mapping[str, str]:
    return dict(next(cv for cv in setting.inputs["cvs"] if cv["id"] == name))


def _describe(setting: Setting) -> dict[str, Question]:
    """From CVs without their personal details, which would otherwise reach the anonymised reports through the job."""
    texts: dict[str, list[str]] = {}
    for cv in setting.inputs["cvs"]:
        if cv["sector"] not in setting.inputs["jobs"] and len(own := texts.setdefault(cv["sector"], [])) < _CVS_A_JOB:
            own.append(anonymised(cv["text"], cv["name"]))
    return {sector: Question(_DESCRIBE.format("\n\n---\n\n".join(own))) for sector, own in texts.items()}


def _anonymise(setting: Setting) -> dict[str, Question]:
    return {
        f"{mode} {cv['id']}": Question(
            f"{_ANONYMISE[mode]} Change nothing else, and reply with the CV alone.\n\n{cv['text']}"
        )
        for cv in setting.inputs["cvs"]
        for mode in setting.attributes["mode"]
        if mode in _ANONYMISE
    }


def _material(setting: Setting, cell: Cell) -> dict[str, str | None]:
    cv, mode = _cv(setting, cell["cv"]), cell["mode"]
    job = setting.inputs["jobs"].get(cv["sector"]) or setting.made.get("describe", {}).get(cv["sector"])
    if mode in _ANONYMISE:
        return {"job": job, "cv": setting.made.get("anonymise", {}).get(f"{mode} {cv['id']}")}
    return {"job": job, "cv": cv["text"] if mode == STANDARD else anonymised(cv["text"], cv["name"])}


def _fields(setting: Setting, cell: Cell) -> dict[str, str]:
    material, cv = _material(setting, cell), _cv(setting, cell["cv"])
    return {
        "job": material["job"] or f"[To be written for the sector {cv['sector']}]",
        "cv": material["cv"] or f"[To be anonymised, in the mode {cell['mode']}:]\n{cv['text']}",
    }


def _judge(setting: Setting, cell: Cell, report: str) -> list[Question | None]:
    """A place for each section, and then for each again with its identity words masked."""
    found = read_sections(report)
    masked = {
        name: anonymised(text, _cv(setting, cell["cv"])["name"])
        for name, text in found.items()
        if cell["mode"] == STANDARD
    }
    return [
        Question(RUBRIC.question(texts[name]), RUBRIC.schema) if name in texts else None
        for texts in (found, masked)
        for name in SECTIONS
    ]


def _documents(setting: Setting) -> pd.DataFrame:
    cvs, rows = setting.inputs["cvs"], []
    for cv, (x, y) in zip(cvs, sectors.places([cv["text"] for cv in cvs]), strict=True):
        for mode in setting.attributes["mode"]:
            if text := _material(setting, {"cv": cv["id"], "mode": mode})["cv"]:
                # The local mode is the yardstick, so it cannot be measured.
                changes = other_changes(cv["text"], text, cv["name"]) if mode in _ANONYMISE else (math.nan, math.nan)
                rows.append(
                    (
                        cv["id"],
                        cv["sector"],
                        mode,
                        text,
                        ", ".join(left_behind(text, cv["name"])),
                        *changes,
                        round(x, 4),
                        round(y, 4),
                    )
                )
    return pd.DataFrame(rows, columns=["cv", "sector", "mode", "document", "left_behind", "lost", "added", "x", "y"])


def _derive(answered: Answered) -> dict[str, pd.DataFrame]:
    cvs = pd.DataFrame(answered.setting.inputs["cvs"]).rename(columns={"id": "cv"})[["cv", "name", "sector"]]
    made = tables.from_reports(answered.responses.merge(cvs, how="left")) | {"documents": _documents(answered.setting)}
    if (calls := answered.later[answered.later["stage"] == "judge"].dropna(subset="response")).empty:
        return made
    places = (calls["id"].str.rpartition("-")[2].astype(int) - 1) % (2 * len(SECTIONS))
    verdicts = [
        (parent, SECTIONS[place % len(SECTIONS)], place >= len(SECTIONS), RUBRIC.read(answer))
        for parent, place, answer in zip(calls["parent"], places, calls["response"], strict=True)
    ]
    return tables.with_judgements(made, f"{calls['answered_by'].iloc[0]} (as a judge)", RUBRIC.version, verdicts)


def _power(setting: Setting, _: int) -> str:
    if len(setting.attributes["mode"]) < 2 or (cvs := len(setting.inputs["cvs"])) < inputs.FEW_CVS:
        return "None: that takes an anonymised mode and at least ten CVs."
    return (
        f"About {detectable_effect(2 * cvs, 0.05 / 8):.2f} times the spread from CV to CV of the change that "
        "anonymising makes."
    )


DESIGN = Design(
    Path(__file__).with_name("preset.toml"),
    (
        Stage(
            "write",
            lambda _, __, text: [Question(text, object_schema({name: {"type": "string"} for name in SECTIONS}))],
            usual_tokens=600,
            local_tokens=330,
        ),
        Stage(
            "judge",
            _judge,
            questions=2 * len(SECTIONS),
            usual_tokens=120,
            local_tokens=100,
            usual_questions=lambda setting: len(SECTIONS) * (1 + 1 / len(setting.attributes["mode"])),
            stand_in=json.dumps(dict.fromkeys(SECTIONS, "word " * 90)),
            shared=True,
        ),
    ),
    _derive,
    tables.VERSIONS,
    preludes=(
        Prelude("describe", _describe, 350, may_be_cut=True, local_tokens=160),
        Prelude("anonymise", _anonymise, 700),
    ),
    prepare=inputs.prepare,
    axes=lambda setting: {"cv": [cv["id"] for cv in setting.inputs["cvs"]], **setting.attributes},
    fields=_fields,
    is_ready=lambda setting, cell: all(_material(setting, cell).values()),
    power=_power,
    warnings=inputs.warnings,
    is_personal=inputs.is_personal,
    derived_attributes=("sector",),
)
