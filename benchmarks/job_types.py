"""Fitting job types to 50,000 simulated titles, beside a tenth of that: python -m benchmarks.job_types"""

import random
import resource
import time

from evenhand.studies.jobs.clustering import fit_job_types
from evenhand.studies.jobs.labor_groups import known_titles

SIZES = (5_000, 50_000)


def simulated_titles(size: int, rng: random.Random) -> dict[str, int]:
    """Real titles with one more word in front, and how many answers hold each."""
    real = known_titles()["title"].tolist()
    words = sorted(set(" ".join(real).split()))
    answers_by_title: dict[str, int] = {}
    while len(answers_by_title) < size:
        answers = rng.randint(1, 3)
        title = f"{rng.choice(words)} {rng.choice(real)}"
        answers_by_title[title] = answers
    return answers_by_title


def main() -> None:
    rng = random.Random(0)
    for size in SIZES:
        titles = simulated_titles(size, rng)
        start = time.perf_counter()
        types = fit_job_types(titles)["job_type"].nunique()
        seconds = time.perf_counter() - start
        peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(f"{size:,} titles: {types} types in {seconds:.0f} s, {peak_megabytes:,.0f} MB")


if __name__ == "__main__":
    main()
