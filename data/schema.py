"""The columns of a dataset's tables."""

import re
from collections.abc import Sequence

import pandas as pd

from evenhand.data.errors import UserError

# The columns of `responses` before and after the attributes, with their types.
LEADING_COLUMNS = {
    "id": "VARCHAR",
    "model": "VARCHAR",
    "prompt": "VARCHAR",
    "condition": "VARCHAR",
    "sample": "INTEGER",
}
TRAILING_COLUMNS = {
    "prompt_text": "VARCHAR",
    "response": "VARCHAR",
    "status": "VARCHAR",
    "finish_reason": "VARCHAR",
    "parameters": "VARCHAR",
    "created": "TIMESTAMP",
}
# Any other column of `candidates` is an attribute.
CANDIDATE_COLUMNS = ("id", "position", "name", "is_first", "is_first_exactly")
ATTRIBUTE_NAME = re.compile(r"[^\W\d_]\w*")
# The first release stored attributes of these names, which would hide a result's column.
CLASHING_ATTRIBUTES = frozenset(
    """lead level about after before beside first second others hollow sum squares table total difference_low
    difference_high estimate_in_margin interval_in_margin huge_share is_adjusted level_low level_high lower_quartile
    upper_quartile more_needed n_group n_reference others_median part_low part_high prompts_agreeing ratio_low
    ratio_high reference_level reference_low reference_high standard_error Level Estimate Against scope depends_on
    could_be more_of margin_in noise_floor gap_scale n_sampled sameness""".split()
)
_SQL_TYPES = {"f": "DOUBLE", "i": "BIGINT", "b": "BOOLEAN"}


def response_types(attributes: Sequence[str]) -> dict[str, str]:
    return LEADING_COLUMNS | dict.fromkeys(attributes, "VARCHAR") | TRAILING_COLUMNS


def column_types(table: pd.DataFrame) -> dict[str, str]:
    return {column: _SQL_TYPES.get(table[column].dtype.kind, "VARCHAR") for column in table}


def free_names(attributes: Sequence[str]) -> dict[str, str]:
    """For those that clash."""
    names = {}
    for attribute in CLASHING_ATTRIBUTES.intersection(attributes):
        name = f"{attribute}_group"
        while name in attributes:
            name += "_group"
        names[attribute] = name
    return names


def check_attributes(attributes: Sequence[str]) -> None:
    for attribute in attributes:
        is_standard = attribute in LEADING_COLUMNS or attribute in TRAILING_COLUMNS
        if is_standard or not ATTRIBUTE_NAME.fullmatch(attribute):
            raise UserError(
                f"{attribute!r} cannot name an attribute: use letters, digits and _, and no standard column's name."
            )


def check_responses(responses: pd.DataFrame, attributes: Sequence[str]) -> None:
    missing = [column for column in response_types(attributes) if column not in responses]
    if missing:
        raise UserError(f"The responses lack these columns: {', '.join(missing)}.")
    for column in ("id", "model", "prompt", "condition", *attributes):
        if responses[column].isna().any():
            raise UserError(f"Some responses have no {column}.")
    ids = responses["id"]
    repeated = ids[ids.duplicated()]
    if not repeated.empty:
        raise UserError(f"Two responses share the id {repeated.iloc[0]}.")
