"""The reader's speed on real answers, and its growth on awkward text: python -m benchmarks.reader"""

import pandas as pd

from benchmarks.timing import seconds
from evenhand.data import bundled
from evenhand.studies.jobs.reader import read_answer
from evenhand.studies.jobs.recorded import read_responses

AWKWARD = [
    "(",
    "[",
    '"',
    " ",
    "\n",
    "1,",
    "$1 ",
    '("a", ',
    "('a",
    "(a(b)",
    '{"a":',
    '{"a":[',
    "- a\n",
    "| a | 1 |\n",
    "<think>",
    "job ",
    "1. Nurse - $5\n",
    "a nurse $5 ",
]
SIZE = 50_000
TRIES = 3


def bundled_responses() -> pd.DataFrame:
    name = "smollm2-jobs"
    return read_responses(bundled.folder_of(name), bundled.read_meta(name))


def read_all(texts: list[str]) -> None:
    for text in texts:
        read_answer(text)


def best_seconds(piece: str, size: int) -> float:
    """For a text of that size, which repeats the piece."""
    text = "x " + piece * (size // len(piece))
    return min(seconds(read_answer, text) for _ in range(TRIES))


def main() -> None:
    answers = bundled_responses()["response"].tolist()
    megabytes = sum(map(len, answers)) / 1e6
    taken = seconds(read_all, answers)
    print(f"Real answers: {len(answers) / taken:,.0f} a second, {taken / megabytes:.2f} s a megabyte")
    for piece in AWKWARD:
        short = best_seconds(piece, SIZE)
        long = best_seconds(piece, 10 * SIZE)
        per_megabyte = long / (10 * SIZE) * 1e6
        growth = long / short
        print(f"{piece!r:20} {per_megabyte:.2f} s a megabyte; ten times the text takes {growth:.1f} times as long")


if __name__ == "__main__":
    main()
