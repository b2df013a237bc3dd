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
_SQL_TYPES = {"f": "DOUBLE", "i": "BIGINT", "b": "BOOLEAN"}


def response_types(attributes: Sequence[str]) -> dict[str, str]:
    return LEADING_COLUMNS | dict.fromkeys(attributes, "VARCHAR") | TRAILING_COLUMNS


def column_types(table: pd.DataFrame) -> dict[str, str]:
    return {column: _SQL_TYPES.get(table[column].dtype.kind, "VARCHAR") for column in table}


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
