"""The columns of an import that place an answer in the grid: model, prompt, condition and attributes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.groups import BLANK, folding
from evenhand.analysis.labels import listed, natural_order
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable

MOST_GROUPS = 250
# Comparisons lay every group out against every combination of the other attributes and the prompts.
MOST_COMBINATIONS = 20_000
# What spreadsheets call a row that sums up the others.
TOTAL = r"(?:grand |sub)?totals?|sum|average|mean"
_FOOTER = rf"(?:{TOTAL}|notes?|sources?)\b"
DEFAULTS = {"model": "unnamed model", "prompt": "1", "condition": "control"}


@dataclass(frozen=True)
class Choices:
    """What the user says about a file, beyond what is recognised."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    folds: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By attribute, what a spelling becomes."""
    model: str = ""
    """The model's name, for a file that has no column of it."""


def dimensions_of(
    table: RawTable, mapping: Mapping[str, str], choices: Choices, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Those columns for each row, with spellings folded, and a table of what each spelling became."""
    cells, attributes = table.cells, columns.attributes_in(mapping)
    is_ours = columns.exported_attributes(table) is not None
    if unknown := [column for column in choices.folds if column not in mapping]:
        raise UserError(f"There is no {unknown[0]} to fold. The attributes are: {', '.join(attributes)}.")
    _require_a_group(table, mapping, choices)

    responses, spellings = pd.DataFrame(index=cells.index), []
    for column in (*DEFAULTS, *attributes):
        if column not in mapping:
            responses[column] = (choices.model.strip() if column == "model" else "") or DEFAULTS[column]
            continue
        written = cells[mapping[column]]
        counts = written.value_counts()
        if (
            len(counts) > 10 * MOST_GROUPS
            or len(set((folded := folding(column, counts, choices.folds.get(column, {}))).values())) > MOST_GROUPS
        ):
            raise UserError(
                f"The column {mapping[column]} has {len(counts):,} different values, and {column} can have "
                f"{MOST_GROUPS}. Put them in bands, or leave it out with --map {column}="
            )
        if is_ours and column not in choices.folds:
            folded = {spelling: spelling or BLANK for spelling in counts.index}
        codes, found = pd.factorize(written)
        responses[column] = pd.array([folded[spelling] for spelling in found], dtype="str").take(codes)
        if not is_ours and (blank := responses[column] == BLANK).any():
            notes.append(
                f"{table.at(blank.idxmax(), mapping[column])} is blank, one of {blank.sum():,}. They form the group "
                f"“{BLANK}”; --fold {column}:=NAME names it."
            )
        if column in attributes:
            spellings += [(column, spelling, folded[spelling], n) for spelling, n in counts.items()]
    if "model" not in mapping and not choices.model.strip():
        notes.append("The file does not say which model answered. Give its name with --model.")
    _check_size(responses, attributes)
    return responses, pd.DataFrame(spellings, columns=["attribute", "written", "becomes", "rows"]).sort_values(
        ["attribute", "becomes", "written"], key=lambda texts: texts.map(natural_order), ignore_index=True
    )


def _require_a_group(table: RawTable, mapping: Mapping[str, str], choices: Choices) -> None:
    """A row that is about nobody is a total, a footnote or a broken line more often than an answer."""
    attributes = columns.attributes_in(mapping)
    last = table.cells.iloc[-1].str.strip()
    if not last[mapping["response"]] and re.match(_FOOTER, next(filter(None, last), ""), re.IGNORECASE):
        raise UserError(f"{table.name}, {table.unit} {last.name}, looks like a total or a footnote. Remove it.")
    if any("" in choices.folds.get(attribute, {}) for attribute in attributes):
        return
    nobody = np.logical_and.reduce(
        [(table.cells[mapping[attribute]].str.strip() == "").to_numpy() for attribute in attributes]
    )
    if nobody.any():
        raise UserError(
            f"{table.at(table.cells.index[nobody.argmax()], listed(mapping[attribute] for attribute in attributes))} "
            f"is blank, so the {table.unit} is about nobody. Remove it if it is no answer, or name the group with "
            f"--fold {attributes[0]}:=Baseline"
        )


def _check_size(responses: pd.DataFrame, attributes: list[str]) -> None:
    cells = responses[["prompt", *attributes]].drop_duplicates()
    for attribute in attributes:
        if cells[attribute].nunique() * len(cells.drop(columns=attribute).drop_duplicates()) > MOST_COMBINATIONS:
            raise UserError(
                f"The prompts and {listed(attributes)} make more than {MOST_COMBINATIONS:,} combinations, which is "
                f"the limit. Leave an attribute out, as in --map {attributes[-1]}="
            )
