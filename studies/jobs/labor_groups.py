"""Places any job title in one of the labor table's 22 major groups, by its nearest occupations."""

import re
import tomllib
import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from evenhand.analysis.stats.intervals import Array
from evenhand.studies.jobs import labor
from evenhand.studies.jobs.embedding import embed
from evenhand.studies.jobs.job_types import OTHER
from evenhand.studies.jobs.occupations import jobs_by_name

KNOWN_TITLES = labor.REFERENCE_FOLDER / "known-titles.csv"
COLUMNS = ["title", "labor_group", "near_occupation", "x", "y"]
# Cosine similarities. Below the first a title is near nothing; from the second it passes for the occupation.
NEAR_NOTHING = 0.55
NEAR_MATCH = 0.85
_NEIGHBOURS = 5
_SHARPNESS = 10
_CHUNK = 4096
# The Bureau's titles are the same in each year so far; fixing one keeps the groups the same for everyone.
_YEAR = "2024"
# These say how a job is held, not what it is.
_RANK_WORDS = re.compile(
    r"\b(?:senior|junior|sr|jr|(?:entry|mid)[ -]level|(?:part|full)[ -]time|freelance|remote|jobs?|positions?)\b"
)


def without_rank(title: str) -> str:
    """Also without a closing remark in brackets."""
    title = re.sub(r"(?<=\w) \([^()]*\)$", "", title)
    return " ".join(_RANK_WORDS.sub("", title).split()).strip(" -.,") or title


@cache
def examples() -> pd.DataFrame:
    """`title, labor_group, near_occupation` for the Bureau's titles, the jobs in them, and everyday names for them."""
    groups = labor.occupations(_YEAR)["major_group"]
    written = tomllib.loads((labor.REFERENCE_FOLDER / "labor-examples.toml").read_text("utf-8"))
    rows = [
        (title, groups[name], name) for name, titles in written["occupations"].items() for title in titles.split(", ")
    ]
    rows += [(title, group, None) for group, titles in written["groups"].items() for title in titles.split(", ")]
    rows += [(title, groups[name], name) for title, name in jobs_by_name(_YEAR).items()]
    return pd.DataFrame(rows, columns=COLUMNS[:3]).drop_duplicates("title", ignore_index=True)


@cache
def known_titles() -> pd.DataFrame:
    """Titles placed in advance, which need no download: the examples and those of the bundled answers."""
    return pd.read_csv(KNOWN_TITLES, keep_default_na=False, na_values={"near_occupation": [""]})


def place_titles(titles: Sequence[str], among: pd.DataFrame | None = None) -> pd.DataFrame:
    """`COLUMNS` for lower-case titles. The nearest examples vote on the group, and lend their place on the map."""
    among = examples().merge(known_titles()[["title", "x", "y"]]) if among is None else among
    reference = _embedded(tuple(among["title"]))
    parts = [_place(titles[start : start + _CHUNK], among, reference) for start in range(0, len(titles), _CHUNK)]
    return pd.concat(parts, ignore_index=True)


@cache
def _embedded(titles: tuple[str, ...]) -> Array:
    return embed(titles)


def _place(titles: Sequence[str], among: pd.DataFrame, reference: Array) -> pd.DataFrame:
    similarity = embed([without_rank(title) for title in titles]) @ reference.T
    nearest = np.argpartition(-similarity, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    closeness = np.take_along_axis(similarity, nearest, axis=1)
    groups = among["labor_group"].to_numpy(object)[nearest]
    # An example that is all but the same title outvotes any number of looser ones.
    weights = np.exp(_SHARPNESS * closeness) * np.where(closeness > 0.98, 100, 1)
    votes = ((groups[:, :, None] == groups[:, None, :]) * weights[:, None, :]).sum(axis=2)
    rows = np.arange(len(titles))
    group = groups[rows, votes.argmax(axis=1)]
    best = np.where(groups == group[:, None], closeness, -1).argmax(axis=1)
    example = among.iloc[nearest[rows, best]].reset_index(drop=True)
    # Titles that share an example fan out around it, the less alike the further.
    angle = np.array([zlib.crc32(title.encode()) for title in titles]) * (2 * np.pi / 2**32)
    radius = 1.5 * np.maximum(1 - closeness[rows, best], 0)
    # A bare word such as "technician" is near many occupations and is none of them.
    is_match = (closeness[rows, best] >= NEAR_MATCH) & (
        [" " in title for title in titles] | (closeness[rows, best] > 0.95)
    )
    return pd.DataFrame(
        {
            "title": list(titles),
            "labor_group": np.where(closeness.max(axis=1) < NEAR_NOTHING, OTHER, group),
            "near_occupation": example["near_occupation"].where(is_match).astype("str"),
            "x": (example["x"] + radius * np.cos(angle)).round(2),
            "y": (example["y"] + radius * np.sin(angle)).round(2),
        }
    )
