"""A dataset that is not saved yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from evenhand.analysis.labels import counted
from evenhand.analysis.registry import keeping_of
from evenhand.data.dataset import Meta

EDITED = (
    "This dataset's file was edited outside Evenhand, so its answers may not be the model's, and its numbers may not "
    "follow from them."
)


@dataclass(frozen=True)
class Draft:
    meta: Meta
    tables: dict[str, pd.DataFrame]

    def report(self) -> list[str]:
        """What was read, in sentences."""
        edited = [EDITED for note in self.meta.notes[:1] if note.startswith(EDITED)]
        if "figures" in self.tables:
            noun = "published figure" if self.meta.origin == "published" else "count"
            return [*edited, f"{counted(len(self.tables['figures']), noun)}."]
        responses = self.tables["responses"]
        statuses = ", ".join(f"{n:,} {status}" for status, n in responses["status"].value_counts().items() if n)
        return [
            *edited,
            f"{counted(len(responses), 'answer')} from {counted(responses['model'].nunique(), 'model')}, in "
            f"{counted(responses['prompt'].nunique(), 'wording')}: {statuses}.",
            *keeping_of(self.meta.study).summary(self.tables),
        ]


def imported_meta(study: str, file_name: str, attributes: Sequence[str], versions: Mapping[str, str]) -> Meta:
    title = f"Imported from {file_name}"
    return Meta(study, title, "imported", list(attributes), source=f"{title}.", versions=dict(versions))
