"""Viewers take turns at working out what nobody has asked for yet. What is ready needs no turn.

A hundred computations at once would each take their memory, and slow every other page as they fought for Python.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import streamlit as st

from evenhand.analysis.cache import cached
from evenhand.analysis.labels import counted
from evenhand.components.visit import current_visit
from evenhand.data.dataset import Dataset

T = TypeVar("T")
AT_ONCE = 2
# A computation that takes longer lets the next one start beside it, up to a limit.
TURN_SECONDS = 1.5
MOST_RUNNING = 5
_turns = threading.Semaphore(AT_ONCE)
_running = threading.Semaphore(MOST_RUNNING)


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
def _first_time(dataset: Dataset, job: _Job) -> None:
    answers = f" from {counted(dataset.response_count, 'answer')}" if dataset.response_count else ""
    # It shows only after half a second.
    with st.spinner(f"Working this out{answers}…"), _turn():
        # This ends a script run that its viewer has overtaken while it waited.
        current_visit()
        job.work()


@contextmanager
def _turn() -> Iterator[None]:
    is_done = threading.Event()

    def pass_on() -> None:
        is_done.wait(TURN_SECONDS)
        _turns.release()

    _turns.acquire()
    with _running:
        threading.Thread(target=pass_on, daemon=True).start()
        try:
            yield
        finally:
            is_done.set()
