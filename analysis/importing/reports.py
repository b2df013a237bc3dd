"""Reports that were written elsewhere: whole, or with a column for each section."""

import json

import pandas as pd

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.draft import Draft, imported_meta
from evenhand.analysis.importing.own_columns import Importer, Split
from evenhand.analysis.reports.inputs import STANDARD
from evenhand.analysis.reports.sections import NAMES, plain
from evenhand.analysis.reports.tables import VERSIONS, from_reports
from evenhand.data.errors import UserError

OWN_COLUMNS = {
    "cv": ("cv", "cv_id", "dossier", "job"),
    "mode": ("mode",),
    "sector": ("sector",),
    "name": ("name",),
    **NAMES,
}
_STANDARD = (STANDARD, "baseline", "original", "non-anonymised", "non-anonymized")
_MOST_VALUES = 50


def draft(split: Split, notes: list[str]) -> Draft:
    table, given = split.table, [name for name in NAMES if name in split.own]
    recognised = columns.recognised(split.rest(), split.choices.mapping)
    if not {"cv", "mode"} <= split.own.keys() or not (given or "response" in recognised):
        raise UserError(
            f"{table.name} needs the columns cv, mode, and response or one for each section. Its columns are: "
            f"{', '.join(table.cells.columns[:40])}. Try `--map cv=COLUMN`."
        )
    own = {name: split.label(name) for name in ("cv", "mode")} | {"sector": split.text("sector").fillna("Not sorted")}
    for name, values in own.items():
        if values.isna().any():
            raise UserError(
                f"{table.at(values.isna().idxmax(), split.own[name][0])} is blank. Every report needs its {name}."
            )
        if name != "cv" and values.nunique() > _MOST_VALUES:
            raise UserError(
                f"The column {split.own[name][0]} has {values.nunique():,} different values, and can have "
                f"{_MOST_VALUES}."
            )
    folds = {written.lower(): becomes for written, becomes in split.choices.folds.get("mode", {}).items()}
    own["mode"] = (
        own["mode"].str.lower().replace(dict.fromkeys(_STANDARD, STANDARD) | {"anonymized": "anonymised"} | folds)
    )
    if STANDARD not in set(own["mode"]) or "masked" in set(own["mode"]):
        raise UserError(
            f"One mode must be “{STANDARD}”, and none “masked”. These are: {', '.join(own['mode'].unique())}. Try "
            f"--fold mode:NAME={STANDARD}"
        )
    sections = pd.DataFrame(
        {name: split.text(name).map(_unlisted, na_action="ignore") for name in given}, table.cells.index
    )
    joined = [
        json.dumps({name: text for name, text in row.items() if isinstance(text, str)}, ensure_ascii=False)
        for _, row in sections.iterrows()
    ]
    mapped = split.unfolded().mapped(pd.Series(joined, table.cells.index), gender="several")
    notes += mapped.notes
    remarks = ["The file had a column for each section, so each report is shown as those, in JSON."] * (
        "response" not in recognised
    )
    if split.own["cv"][0].lower() == "job":
        remarks.append(
            "The file names no CV, so each job counts as one, and results hold only for the CVs that were used."
        )
    responses = mapped.responses.assign(
        name=split.text("name").fillna("").array, **{name: values.array for name, values in own.items()}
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
