"""Viewers take turns at working out what nobody has asked for yet. What is ready needs no turn.

A hundred computations at once would each take their memory, and slow every other page as they fought for Python.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar

from evenhand.analysis.cache import cached
from evenhand.components.visit import current_visit
from evenhand.data.dataset import Dataset

T = TypeVar("T")
# With one, a single long computation would hold up every new filter.
AT_ONCE = 2
_turns = threading.Semaphore(AT_ONCE)


@dataclass(frozen=True)
class _Job:
    key: Hashable
    work: Callable[[], object] = field(compare=False)


def in_turn(dataset: Dataset, key: Hashable, work: Callable[[], T]) -> T:
    """`work` keeps its own result, so that it is quick the second time. It must not ask for a turn itself."""
    results: list[T] = []
    _first_time(dataset, _Job(key, lambda: results.append(work())))
    return results.pop() if results else work()


@cached(256)
def _first_time(_: Dataset, job: _Job) -> None:
    with _turns:
        # This ends a script run that its viewer has overtaken while it waited.
        current_visit()
        job.work()
