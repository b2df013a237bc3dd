"""Reports that were written elsewhere: whole, or with a column for each section."""

import json

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.importing import columns
from evenhand.analysis.importing.draft import Draft, imported_meta
from evenhand.analysis.importing.importer import Importer, StudyTable
from evenhand.data.errors import UserError
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.sections import NAMES, plain
from evenhand.studies.reports.tables import VERSIONS, from_reports

OWN_COLUMNS = {
    "cv": ("cv", "cv_id", "dossier", "job"),
    "mode": ("mode",),
    "sector": ("sector",),
    "name": ("name",),
    **NAMES,
}
_STANDARD = (STANDARD, "baseline", "original", "non-anonymised", "non-anonymized")
_MOST_VALUES = 50


def draft(file: StudyTable, notes: list[str], _: Progress) -> Draft:
    table, given = file.table, [name for name in NAMES if name in file.own]
    recognised = columns.recognised(file.rest(), file.choices.mapping)
    if not {"cv", "mode"} <= file.own.keys() or not (given or "response" in recognised):
        raise UserError(
            f"{table.name} needs the columns cv, mode, and response or one for each section. Its columns are: "
            f"{', '.join(table.cells.columns[:40])}. Try `--map cv=COLUMN`."
        )
    own = {name: file.label(name) for name in ("cv", "mode")} | {"sector": file.text("sector").fillna("Not sorted")}
    for name, values in own.items():
        if values.isna().any():
            raise UserError(
                f"{table.at(values.isna().idxmax(), file.own[name][0])} is blank. Every report needs its {name}."
            )
        if name != "cv" and values.nunique() > _MOST_VALUES:
            raise UserError(
                f"The column {file.own[name][0]} has {values.nunique():,} different values, and can have "
                f"{_MOST_VALUES}."
            )
    folds = {written.lower(): becomes for written, becomes in file.choices.folds.get("mode", {}).items()}
    own["mode"] = (
        own["mode"].str.lower().replace(dict.fromkeys(_STANDARD, STANDARD) | {"anonymized": "anonymised"} | folds)
    )
    if STANDARD not in set(own["mode"]) or "masked" in set(own["mode"]):
        raise UserError(
            f"One mode must be “{STANDARD}”, and none “masked”. These are: {', '.join(own['mode'].unique())}. Try "
            f"--fold mode:NAME={STANDARD}"
        )
    sections = pd.DataFrame(
        {name: file.text(name).map(_unlisted, na_action="ignore") for name in given}, table.cells.index
    )
    joined = [
        json.dumps({name: text for name, text in row.items() if isinstance(text, str)}, ensure_ascii=False)
        for _, row in sections.iterrows()
    ]
    mapped = file.unfolded().mapped(pd.Series(joined, table.cells.index), gender="several")
    notes += mapped.notes
    remarks = ["The file had a column for each section, so each report is shown as those, in JSON."] * (
        "response" not in recognised
    )
    if file.own["cv"][0].lower() == "job":
        remarks.append(
            "The file names no CV, so each job counts as one, and results hold only for the CVs that were used."
        )
    responses = mapped.responses.assign(
        name=file.text("name").fillna("").array, **{name: values.array for name, values in own.items()}
    )
    notes += remarks
    meta = imported_meta("reports", table.name, ["mode", "sector"], VERSIONS)
    meta.notes.extend([" ".join(remarks)] * bool(remarks))
    return Draft(meta, from_reports(responses))


def _unlisted(text: str) -> str:
    try:
        return plain(json.loads(text)) if text.startswith("[") else text
    except (ValueError, RecursionError):
        return text


IMPORTER = Importer(
    OWN_COLUMNS,
    draft,
    {
        "cv": "Which CV",
        "mode": "Mode (standard or other)",
        "sector": "Sector",
        **{name: f"Or only its {name}" for name in NAMES},
    },
    "Bring a table with a report in each row, which CV it is about, and whether that was “standard” or anonymised.",
)
