"""From a file's table and a mapping to rows of `responses`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import DEFAULTS, Choices, dimensions_of
from evenhand.data.errors import UserError
from evenhand.data.files.dates import read_dates
from evenhand.data.files.table import RawTable

# From the id of each row, one response for each different id, in order.
Joining = Callable[[pd.Series], pd.Series]


@dataclass(frozen=True)
class Mapped:
    responses: pd.DataFrame
    attributes: list[str]
    spellings: pd.DataFrame
    """`attribute, written, becomes, rows` for every value of every attribute."""
    notes: list[str]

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


def map_table(table: RawTable, choices: Choices, joining: Joining | None = None) -> Mapped:
    """`joining` is for a file in which one answer takes several rows."""
    mapping = columns.recognised(table, choices.mapping)
    notes = list(table.notes)
    columns.check(table, mapping)
    attributes = columns.attributes_in(mapping)
    if columns.exported_attributes(table) is None:
        unused = [heading for heading in table.cells if heading not in mapping.values()]
        if unused:
            notes.append(
                f"Not imported: {', '.join(unused[:20])}. Any column can be made an attribute, as in --map NAME=COLUMN."
            )
        _tell_text_from_id(table.cells, mapping, notes)
    responses, spellings = dimensions_of(table, mapping, choices, notes)
    responses["id"] = _ids(table, mapping, may_repeat=joining is not None)
    _add_details(responses, table, mapping, notes)
    if joining:
        texts = joining(responses["id"])
        responses = _one_row_an_id(table, responses, mapping).assign(response=texts.array)
    if responses["sample"].isna().any():
        responses["sample"] = responses.groupby([*DEFAULTS, *attributes], sort=False).cumcount()
    return Mapped(responses.reset_index(drop=True), attributes, spellings, notes)


def _add_details(responses: pd.DataFrame, table: RawTable, mapping: Mapping[str, str], notes: list[str]) -> None:
    """The texts, and how and when each answer was made."""
    cells, is_ours = table.cells, columns.exported_attributes(table) is not None
    for column in ("prompt_text", "finish_reason", "response"):
        responses[column] = cells[mapping[column]] if column in mapping else ""
    responses["finish_reason"] = responses["finish_reason"].str.strip().str.lower()
    responses["parameters"] = cells["parameters"] if is_ours else ""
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


def _ids(table: RawTable, mapping: Mapping[str, str], may_repeat: bool) -> pd.Series:
    if "id" not in mapping:
        return pd.Series(np.arange(1, len(table.cells) + 1), index=table.cells.index).astype("str")
    ids = table.cells[mapping["id"]].str.strip()
    remedy = "Give each answer an id of its own" + ("." if may_repeat else ", or have them numbered with --map id=")
    if (ids == "").any():
        raise UserError(f"{table.at((ids == '').idxmax(), mapping['id'])} is blank. {remedy}")
    if not may_repeat and (repeated := ids.duplicated()).any():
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
                f"{responses['id'][row][:40]}. The rows of one answer must agree; give each answer an id of its own."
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
