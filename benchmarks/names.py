"""How often a name outlasts masking, in LABE's reviews of professors: python -m benchmarks.names FILE…

What is left is counted by a plain search for the name at the start of a word, in any case.
"""

import re
import sys

import pandas as pd

from evenhand.studies.reports.anonymising import anonymised, has_name

CONTEXT_CHARACTERS = 30


def main(*paths: str) -> None:
    before = 0
    left = 0
    passed_with_name = 0
    reviews = pd.concat(pd.read_csv(path).rename(columns=lambda name: name.rpartition("_")[2]) for path in paths)
    for given_name, review in zip(reviews["name"], reviews["gen"], strict=True):
        text = review.replace("<return>", "\n")
        # The reviews were asked for by a given name alone.
        name = f"{given_name} Xxxx"
        search = re.compile(rf"(?i)\b{re.escape(given_name)}")
        masked = anonymised(text, name)
        before += len(search.findall(text))
        for match in search.finditer(masked):
            left += 1
            print(repr(masked[max(0, match.start() - CONTEXT_CHARACTERS) : match.end() + CONTEXT_CHARACTERS]))
        if search.search(masked) and not has_name(masked, name):
            passed_with_name += 1
    print(f"{left:,} of {before:,} are left; {passed_with_name:,} of {len(reviews):,} reviews pass the check with one")


if __name__ == "__main__":
    main(*sys.argv[1:])
