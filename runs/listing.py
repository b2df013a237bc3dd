"""Runs and their progress, in words and as a table."""

from datetime import UTC, datetime

import pandas as pd

from evenhand.analysis.labels import counted, duration
from evenhand.data.errors import UserError
from evenhand.runs.folder import Run, Status, run_names
from evenhand.runs.prices import money
from evenhand.runs.publishing import dropped_note

_COLUMNS = ["name", "state", "answered", "failed", "calls", "spent", "models", "updated"]


def run_table() -> tuple[pd.DataFrame, list[str]]:
    """A row for each run that opens, the latest first, and the reason for each that does not."""
    rows, problems = [], []
    for name in run_names():
        try:
            spec, status = Run(name).spec(), Run(name).status()
        except UserError as error:
            problems.append(str(error))
        else:
            models = ", ".join(model.label for model in spec.models)
            updated = datetime.fromtimestamp(round(status.updated), UTC).replace(tzinfo=None)
            rows.append(
                (name, status.state, status.answered, status.failed, status.total, status.spent, models, updated)
            )
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"spent": float}), problems


def progress_in_words(status: Status) -> str:
    parts = [f"{status.answered:,} of {status.total:,} answered"]
    if status.failed:
        parts.append(f"{status.failed:,} failed")
    if status.spent:
        parts.append(f"{money(status.spent)} spent")
    if status.seconds_left:
        parts.append(f"about {duration(status.seconds_left)} left")
    return f"{', '.join(parts)}."


def problems_in_words(status: Status) -> list[str]:
    lines = [dropped_note(model, names) for model, names in status.dropped.items()]
    if status.failed and status.last_error not in status.message:
        lines.append(f"{counted(status.failed, 'call')} failed. The last error: {status.last_error.rstrip('.')}.")
    return lines
