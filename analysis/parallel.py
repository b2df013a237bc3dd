"""Shares work on a large dataset between two threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
# NumPy releases the interpreter on large arrays. With fewer answers, threads would only wait for each other.
_MANY_ANSWERS = 100_000


def in_parallel(work: Callable[[T], U], items: Sequence[T], answers: int) -> list[U]:
    if len(items) < 2 or answers <= _MANY_ANSWERS:
        return [work(item) for item in items]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, items))
