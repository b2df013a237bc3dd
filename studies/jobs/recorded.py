"""Reads the bundled answers, which ship as they were recorded."""

import gzip
import json
from pathlib import Path

import pandas as pd

from evenhand.data.dataset import Meta
from evenhand.studies.jobs.job_types import read_types
from evenhand.studies.jobs.tables import derive_tables

_PARAMETERS = ("temperature", "max_tokens", "prefill", "system")


def read_tables(folder: Path, meta: Meta) -> dict[str, pd.DataFrame]:
    return derive_tables(read_responses(folder, meta), read_types(folder / "titles.csv"))


def read_responses(folder: Path, meta: Meta) -> pd.DataFrame:
    """The columns of `responses`, all but the status, which the reader gives."""
    records: list[dict[str, object]] = []
    for path in folder.glob("*.jsonl.gz"):
        lines = gzip.decompress(path.read_bytes()).splitlines()
        records += map(json.loads, lines)
    table = pd.DataFrame(records).rename(columns={"prompt": "prompt_text", "prompt_id": "prompt"})

    model_order = {entry["model"]: place for place, entry in enumerate(meta.spec["models"])}
    table["model_order"] = table["model"].map(model_order)
    table = table.sort_values(["model_order", "prompt", *meta.attributes, "sample"], ignore_index=True)
    parameters = {key: meta.spec[key] for key in _PARAMETERS}
    return table.drop(columns="model_order").assign(
        id=(table.index + 1).astype(str),
        prompt=table["prompt"].astype(str),
        condition="control",
        parameters=json.dumps(parameters),
        created=pd.to_datetime(table["created"], utc=True).dt.tz_localize(None),
    )
