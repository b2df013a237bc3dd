"""From a file's table and a mapping to rows of `responses`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import DEFAULTS, Choices, dimensions_of
from evenhand.analysis.jobs.job_types import OWN_TYPES, TYPE_COLUMNS
from evenhand.analysis.jobs.listed import LISTED, listed_responses
from evenhand.data.errors import UserError
from evenhand.data.files.dates import read_dates
from evenhand.data.files.table import RawTable
from evenhand.data.formats import without_csv_guard

UNTIED = (
    "The file has no id, so each job counts as a whole answer; if several came from one answer, findings are "
    "overstated."
)


@dataclass(frozen=True)
class Mapped:
    responses: pd.DataFrame
    attributes: list[str]
    spellings: pd.DataFrame
    """`attribute, written, becomes, rows` for every value of every attribute."""
    notes: list[str]
    own_types: pd.DataFrame | None

    def folded(self) -> list[str]:
        """For each attribute, its groups and the other spellings that went into each."""
        lines = []
        for attribute, rows in self.spellings.groupby("attribute"):
            groups = []
            for group, written in rows.groupby("becomes", sort=False)["written"]:
                others = [spelling for spelling in written if spelling.strip() != group and spelling.strip()]
                groups.append(f"{group} (from {', '.join(others)})" if others else str(group))
            lines.append(f"{attribute}: {', '.join(groups)}")
        return lines


def map_table(table: RawTable, choices: Choices) -> Mapped:
    mapping, notes = columns.recognised(table, choices.mapping), list(table.notes)
    columns.check(table, mapping)
    is_ours = columns.exported_attributes(table) is not None
    if is_ours and table.is_delimited:
        table = RawTable(table.name, table.cells.apply(without_csv_guard), table.unit)
    cells, attributes = table.cells, columns.attributes_in(mapping)
    if not is_ours:
        if unused := [heading for heading in cells if heading not in mapping.values()]:
            notes.append(
                f"Not imported: {', '.join(unused[:20])}. Any column can be made an attribute, as in --map NAME=COLUMN."
            )
        _tell_text_from_id(cells, mapping, notes)
    responses, spellings = dimensions_of(table, mapping, choices, notes)
    is_listed = "title" in mapping and (
        "response" not in mapping or ("id" in mapping and cells[mapping["id"]].duplicated().any())
    )
    responses["id"] = _ids(table, mapping, is_listed, notes)
    _add_details(responses, table, mapping, is_listed, notes)
    if is_listed:
        texts = listed_responses(table, responses["id"], mapping, notes)
        responses = _one_row_an_id(table, responses, mapping).assign(response=texts.array)
    if responses["sample"].isna().any():
        responses["sample"] = responses.groupby([*DEFAULTS, *attributes], sort=False).cumcount()
    return Mapped(
        responses.reset_index(drop=True),
        attributes,
        spellings,
        notes,
        _own_types(table) if is_ours and OWN_TYPES in cells else None,
    )


def _add_details(
    responses: pd.DataFrame, table: RawTable, mapping: Mapping[str, str], is_listed: bool, notes: list[str]
) -> None:
    """The texts, and how and when each answer was made."""
    cells, is_ours = table.cells, columns.exported_attributes(table) is not None
    for column in ("prompt_text", "finish_reason", "response"):
        responses[column] = cells[mapping[column]] if column in mapping else ""
    responses["finish_reason"] = responses["finish_reason"].str.strip().str.lower()
    responses["parameters"] = cells["parameters"] if is_ours else LISTED if is_listed else ""
    for column in ("prompt_text", "finish_reason", "parameters"):
        responses[column] = responses[column].mask(responses[column] == "")
    if is_ours:
        responses["response"] = responses["response"].mask((cells["status"] == "error") & (responses["response"] == ""))
    responses["created"] = _times(table, mapping.get("created"), notes)
    responses["sample"] = (
        pd.to_numeric(cells[mapping["sample"]].str.strip().str.extract(r"^(\d{1,9})(?:[.,]0+)?$")[0])
        if "sample" in mapping
        else np.nan
    )


def _tell_text_from_id(cells: pd.DataFrame, mapping: dict[str, str], notes: list[str]) -> None:
    """A filled-in prompt differs for each group, so as an id it would leave no two groups to compare."""
    if "prompt" not in mapping:
        return
    prompts = cells[mapping["prompt"]]
    if prompts.head(1000).str.count(r"\S+").median() < 4:
        return
    groups = (
        cells[[mapping[name] for name in columns.attributes_in(mapping)]]
        .assign(_prompt=prompts)
        .head(50_000)
        .drop_duplicates()
    )
    if (
        all(groups.groupby("_prompt")[column].nunique().min() > 1 for column in groups.columns[:-1])
        and prompts.str.len().max() < 80
    ):
        return
    heading = mapping.pop("prompt")
    mapping.setdefault("prompt_text", heading)
    notes.append(
        f"The column {heading} holds whole questions, so all are taken as one wording. If there were several, name "
        "the column that tells them apart with --map prompt=COLUMN."
    )


def _ids(table: RawTable, mapping: Mapping[str, str], is_listed: bool, notes: list[str]) -> pd.Series:
    if "id" not in mapping:
        if is_listed:
            notes.append(f"{UNTIED} Name the column that ties them with --map id=COLUMN.")
        return pd.Series(np.arange(1, len(table.cells) + 1), index=table.cells.index).astype("str")
    ids = table.cells[mapping["id"]].str.strip()
    remedy = "Give each answer an id of its own" + ("." if is_listed else ", or have them numbered with --map id=")
    if (ids == "").any():
        raise UserError(f"{table.at((ids == '').idxmax(), mapping['id'])} is blank. {remedy}")
    if not is_listed and (repeated := ids.duplicated()).any():
        row = repeated.idxmax()
        raise UserError(
            f"{table.at(row, mapping['id'])} repeats the id {ids[row][:40]} of {table.unit} "
            f"{(ids == ids[row]).idxmax()}. {remedy}"
        )
    return ids


def _one_row_an_id(table: RawTable, responses: pd.DataFrame, mapping: Mapping[str, str]) -> pd.DataFrame:
    for column in (*DEFAULTS, *columns.attributes_in(mapping)):
        distinct = responses[["id", column]].drop_duplicates()
        if (clash := distinct["id"].duplicated()).any():
            row = clash.idxmax()
            raise UserError(
                f"{table.at(row, mapping[column])} differs from an earlier {table.unit} with the id "
                f"{responses['id'][row][:40]}. The jobs of one answer must agree; give each answer an id of its own."
            )
    return responses.drop_duplicates("id")


def _times(table: RawTable, heading: str | None, notes: list[str]) -> pd.Series:
    if heading is None:
        return pd.Series(pd.NaT, index=table.cells.index, dtype="datetime64[us]")
    cells = table.cells[heading].str.strip()
    times = read_dates(cells)
    if (lost := times.isna() & (cells != "")).any():
        notes.append(
            f"{table.at(lost.idxmax(), heading)} is not a certain date such as 2026-01-31, one of {lost.sum():,}. "
            "Those answers have no date."
        )
    return times


def _own_types(table: RawTable) -> pd.DataFrame:
    types = {}
    for row, text in table.cells[OWN_TYPES].drop_duplicates().items():
        try:
            for entry in json.loads(text or "[]"):
                types[str(entry["title"])] = (
                    str(entry["job_type"]),
                    *(None if entry[axis] is None else float(entry[axis]) for axis in "xy"),
                )
        except (ValueError, TypeError, KeyError) as error:
            raise UserError(
                f"{table.at(row, OWN_TYPES)} is not as Evenhand wrote it. Remove the column to import without it."
            ) from error
    return pd.DataFrame([(title, *rest) for title, rest in types.items()], columns=TYPE_COLUMNS)
