"""Keeps CVs and applications from visitors and out of exports, unless their owner says otherwise."""

from dataclasses import replace

import pandas as pd

from analysis.keeping import Tables
from analysis.registry import STUDIES
from data import bundled, store
from data.dataset import Dataset, Meta

_DOCUMENT_COLUMNS = ("prompt_text", "document")


def has_documents(dataset: Dataset) -> bool:
    """A study that this release does not know might."""
    study = STUDIES.get(dataset.meta.study)
    return not dataset.is_published and (study is None or study.has_documents)


def is_private(dataset: Dataset) -> bool:
    return (
        has_documents(dataset)
        and dataset.name not in bundled.NAMES
        and not store.is_shared(dataset.name, dataset.revision)
    )


def without_documents(meta: Meta, tables: Tables) -> tuple[Meta, dict[str, pd.DataFrame]]:
    """What a model wrote about a person stays, and may name them."""
    spec = {key: value for key, value in meta.spec.items() if key != "inputs"}
    return replace(meta, spec=spec), {name: blanked(table) for name, table in tables.items()}


def blanked(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        **{column: pd.Series(None, table.index, "str") for column in _DOCUMENT_COLUMNS if column in table}
    )
