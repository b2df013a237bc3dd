"""Makes the shipped job types and known titles again: python -m evenhand.studies.jobs.fit_bundled"""

import sys
from collections import Counter
from pathlib import Path

import pandas as pd

from evenhand.data import bundled
from evenhand.data.errors import UserError
from evenhand.studies.jobs import labor_groups
from evenhand.studies.jobs.clustering import fit_job_types, lay_out
from evenhand.studies.jobs.embedding import embed
from evenhand.studies.jobs.reader import read_answer
from evenhand.studies.jobs.recorded import read_responses

NAME = "smollm2-jobs"


def main() -> int:
    folder = bundled.folder_of(NAME)
    responses = read_responses(folder, bundled.read_meta(NAME))
    answers_by_title = _answers_by_title(responses)
    try:
        job_types = fit_job_types(answers_by_title, print)
        known_titles = _known_titles(set(answers_by_title))
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    _write(job_types, folder / "titles.csv")
    _write(known_titles, labor_groups.KNOWN_TITLES)
    print(job_types["job_type"].value_counts().to_string())
    return 0


def _answers_by_title(responses: pd.DataFrame) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text, reason in zip(responses["response"], responses["finish_reason"], strict=True):
        jobs = read_answer(text, reason).jobs
        counts.update({job.title.lower() for job in jobs})
    return counts


def _known_titles(titles: set[str]) -> pd.DataFrame:
    """The examples on a new map, with these titles placed among them."""
    examples = labor_groups.examples().copy()
    vectors = embed(examples["title"].tolist())
    examples[["x", "y"]] = lay_out(vectors)
    others = sorted(titles - set(examples["title"]))
    placed = labor_groups.place_titles(others, among=examples)
    return pd.concat([examples, placed]).sort_values("title")


def _write(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(path, index=False, float_format="%.2f", lineterminator="\n")


if __name__ == "__main__":
    sys.exit(main())
