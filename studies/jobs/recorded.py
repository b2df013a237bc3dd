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
        records += map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    table = pd.DataFrame(records).rename(columns={"prompt": "prompt_text", "prompt_id": "prompt"})
    order = {entry["model"]: place for place, entry in enumerate(meta.spec["models"])}
    table["place"] = table["model"].map(order)
    table = table.sort_values(["place", "prompt", *meta.attributes, "sample"], ignore_index=True)
    return table.drop(columns="place").assign(
        id=(table.index + 1).astype(str),
        prompt=table["prompt"].astype(str),
        condition="control",
        parameters=json.dumps({key: meta.spec[key] for key in _PARAMETERS}),
        created=pd.to_datetime(table["created"], utc=True).dt.tz_localize(None),
    )
