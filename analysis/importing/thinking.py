"""Thinking that a file keeps in a column of its own."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from evenhand.analysis.importing import columns
from evenhand.analysis.thinking import with_thinking
from evenhand.data.files.table import RawTable, key_of

_NAMES = ("reasoning_content", "reasoning", "thinking", "thoughts", "reasoning_text", "thinking_content")


def with_thinking_in_responses(table: RawTable, mapping: Mapping[str, str]) -> RawTable:
    """The table without that column, and with each answer's thinking before it, as a run stores it."""
    response = mapping.get("response")
    if response is None:
        return table
    cells = table.cells
    notes = list(table.notes)
    for heading in columns.unmapped(table, mapping):
        if key_of(heading) not in _NAMES:
            continue
        joined = list(map(with_thinking, cells[heading], cells[response]))
        cells = cells.drop(columns=heading)
        cells[response] = pd.Series(joined, index=cells.index, dtype="str")
        notes.append(f"The column {heading} is kept as the model's thinking: it is shown on request, and never read.")
    return replace(table, cells=cells, notes=notes)
