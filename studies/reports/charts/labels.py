"""How the study's charts write modes, models and scores."""

import pandas as pd

from evenhand.analysis.labels import people
from evenhand.analysis.sentences import model_of
from evenhand.analysis.view import Request


def two_places(value: float) -> str:
    return f"{value:.2f}"


def mode_labels(table: pd.DataFrame) -> pd.Series:
    return table["mode"].map(_mode_label)


def _mode_label(mode: str) -> str:
    return people({"mode": mode}).removeprefix("people with mode ")


def with_modes(labels: pd.Series, table: pd.DataFrame) -> pd.Series:
    """Adds each row's mode to its label, if the table has more than one."""
    if table["mode"].nunique() > 1:
        return labels + ", " + mode_labels(table)
    return labels


def model_labels(table: pd.DataFrame, request: Request) -> pd.Series:
    labels = [model_of(row, request) for row in table.to_dict("records")]
    return pd.Series(labels, index=table.index)
