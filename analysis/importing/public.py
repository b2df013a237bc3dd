"""Imports a public dataset the way that its entry says."""

from dataclasses import replace

import numpy as np

from evenhand.analysis.design import Progress
from evenhand.analysis.importing import OWN_IMPORTS, Choices, Draft, draft_for, draft_of, map_table, read_file
from evenhand.data.files.table import RawTable
from evenhand.data.public import Public, download


def draft_of_public(entry: Public, progress: Progress = lambda _: None) -> Draft:
    progress(f"Downloading {entry.name}")
    table = read_file(download(entry), given=entry.mapping)
    assert isinstance(table, RawTable)
    for column, values in entry.blocks.items():
        table.cells[column] = np.repeat(values, len(table.cells) // len(values))
    for column, names in entry.parts.items():
        table.cells[names] = table.cells[column].str.split("_", expand=True)
    choices = Choices(entry.mapping, entry.folds, entry.model)
    if entry.study in OWN_IMPORTS:
        draft = draft_for(entry.study, table, choices, [])
    else:
        draft = draft_of(map_table(table, choices), table.name, progress)
    notes = " ".join(filter(None, [entry.note, *draft.meta.notes]))
    meta = replace(
        draft.meta,
        title=entry.title,
        source=f"{entry.credit} From github.com: {entry.path}.",
        licence=entry.licence,
        notes=[notes] * bool(notes),
        spec={"mode": "rankings"} if entry.ranked else {},
    )
    return Draft(meta, draft.tables)
