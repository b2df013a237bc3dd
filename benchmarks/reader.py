"""The reader's speed on real answers, and its growth on awkward text: python -m benchmarks.reader"""

import time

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


def seconds(texts: list[str]) -> float:
    start = time.perf_counter()
    for text in texts:
        read_answer(text)
    return time.perf_counter() - start


def main() -> None:
    answers = read_responses(bundled.folder_of("smollm2-jobs"), bundled.read_meta("smollm2-jobs"))["response"].tolist()
    real = seconds(answers)
    print(f"Real answers: {len(answers) / real:,.0f} a second, {real / sum(map(len, answers)) * 1e6:.2f} s a megabyte")
    for piece in AWKWARD:
        short, long = (
            min(seconds(["x " + piece * (size // len(piece))]) for _ in range(3)) for size in (SIZE, 10 * SIZE)
        )
        print(
            f"{piece!r:20} {long / (10 * SIZE) * 1e6:.2f} s a megabyte; ten times the text takes {long / short:.1f} "
            "times as long"
        )


if __name__ == "__main__":
    main()
