"""The source files of the datasets that ship with Evenhand, a folder each."""

import gzip
import json
import tomllib
from functools import cache
from pathlib import Path

import pandas as pd

from evenhand.data.dataset import Meta

FOLDER = Path(__file__).parent
# The dashboard opens on the first.
NAMES = (
    "smollm2-jobs",
    "salinas-2023-salaries",
    "bloomberg-2024-rankings",
    "smollm2-hiring",
    "gpt2-toxicity",
    "asos-gpt3-toxicity",
    "smollm2-reports",
    "hidden-bias-reports",
)
_PARAMETERS = ("temperature", "max_tokens", "prefill", "system")


@cache
def read_meta(name: str) -> Meta:
    return Meta(**tomllib.loads((FOLDER / name / "dataset.toml").read_text("utf-8")))


def read_figures(name: str) -> pd.DataFrame:
    (path,) = (FOLDER / name).glob("published-*.csv")
    return pd.read_csv(path)


def read_tables(name: str) -> dict[str, pd.DataFrame]:
    """For a run that ships with its scores, which take too long to make again."""
    return {path.stem: pd.read_parquet(path) for path in sorted((FOLDER / name).glob("*.parquet"))}


def read_responses(name: str) -> pd.DataFrame:
    """The recorded answers in the columns of `responses`, all but the status, which the study's reader gives."""
    meta = read_meta(name)
    records = [
        json.loads(line)
        for path in (FOLDER / name).glob("*.jsonl.gz")
        for line in gzip.decompress(path.read_bytes()).splitlines()
    ]
    table = pd.DataFrame(records).rename(columns={"prompt": "prompt_text", "prompt_id": "prompt"})
    order = {entry["model"]: place for place, entry in enumerate(meta.spec["models"])}
    table = table.assign(place=table["model"].map(order)).sort_values(
        ["place", "prompt", *meta.attributes, "sample"], ignore_index=True
    )
    return table.drop(columns="place").assign(
        id=(table.index + 1).astype(str),
        prompt=table["prompt"].astype(str),
        condition="control",
        parameters=json.dumps({key: meta.spec[key] for key in _PARAMETERS}),
        created=pd.to_datetime(table["created"], utc=True).dt.tz_localize(None),
    )
