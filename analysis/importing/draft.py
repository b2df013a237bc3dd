"""A dataset that is not saved yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from evenhand.data.dataset import Meta

# In an imported dataset's `spec`, where its file had names that the study does not keep.
NAMES_A_GROUP = "names_a_group"
EDITED = (
    "This dataset's file was edited outside Evenhand, so its answers may not be the model's, and its numbers may not "
    "follow from them."
)


@dataclass(frozen=True)
class Draft:
    meta: Meta
    tables: dict[str, pd.DataFrame]


def imported_meta(study: str, file_name: str, attributes: Sequence[str], versions: Mapping[str, str]) -> Meta:
    title = f"Imported from {file_name}"
    return Meta(
        study=study,
        title=title,
        origin="imported",
        attributes=list(attributes),
        source=f"{title}.",
        versions=dict(versions),
    )
