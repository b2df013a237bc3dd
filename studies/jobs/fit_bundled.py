"""Makes the shipped job types and known titles again: python -m evenhand.studies.jobs.fit_bundled"""

import sys
from collections import Counter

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
    responses = read_responses(bundled.folder_of(NAME), bundled.read_meta(NAME))
    answers_by_title: Counter[str] = Counter()
    for text, reason in zip(responses["response"], responses["finish_reason"], strict=True):
        answers_by_title.update({job.title.lower() for job in read_answer(text, reason).jobs})
    try:
        job_types = fit_job_types(answers_by_title, print)
        examples = labor_groups.examples().copy()
        examples[["x", "y"]] = lay_out(embed(examples["title"].tolist()))
        placed = labor_groups.place_titles(sorted(answers_by_title.keys() - set(examples["title"])), examples)
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    known = pd.concat([examples, placed]).sort_values("title")
    for table, path in ((job_types, bundled.folder_of(NAME) / "titles.csv"), (known, labor_groups.KNOWN_TITLES)):
        table.to_csv(path, index=False, float_format="%.2f", lineterminator="\n")
    print(job_types["job_type"].value_counts().to_string())
    return 0


if __name__ == "__main__":
    sys.exit(main())
