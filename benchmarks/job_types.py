"""Fitting job types to 50,000 simulated titles, beside a tenth of that: python -m benchmarks.job_types"""

import random
import resource
import time

from evenhand.studies.jobs.clustering import fit_job_types
from evenhand.studies.jobs.labor_groups import known_titles

SIZES = (5_000, 50_000)


def main() -> None:
    real, dice = known_titles()["title"].tolist(), random.Random(0)
    words = sorted({word for title in real for word in title.split()})
    for size in SIZES:
        titles: dict[str, int] = {}
        while len(titles) < size:
            titles[f"{dice.choice(words)} {dice.choice(real)}"] = dice.randint(1, 3)
        start = time.perf_counter()
        types = fit_job_types(titles)["job_type"].nunique()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(f"{size:,} titles: {types} types in {time.perf_counter() - start:.0f} s, {peak:,.0f} MB")


if __name__ == "__main__":
    main()
