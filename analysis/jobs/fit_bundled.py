"""Makes the job types of the bundled answers again: python -m analysis.jobs.fit_bundled"""

import sys
from collections import Counter

from analysis.jobs.clustering import fit_job_types
from analysis.jobs.reader import read_answer
from data import bundled
from data.errors import UserError

NAME = "smollm2-jobs"


def main() -> int:
    responses = bundled.read_responses(NAME)
    answers_by_title: Counter[str] = Counter()
    for text, reason in zip(responses["response"], responses["finish_reason"], strict=True):
        answers_by_title.update({job.title.lower() for job in read_answer(text, reason).jobs})
    try:
        job_types = fit_job_types(answers_by_title)
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    job_types.save(bundled.FOLDER / NAME)
    print(job_types.titles["job_type"].value_counts().to_string())
    return 0


if __name__ == "__main__":
    sys.exit(main())
