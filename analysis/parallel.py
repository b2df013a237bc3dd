"""Shares work among threads, and its results among viewers."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")
# With fewer answers than this, arrays are too small for a second thread to help.
MANY = 100_000


def in_parallel(work: Callable[[T], U], items: Sequence[T], worthwhile: bool = True) -> list[U]:
    """NumPy releases the interpreter on large arrays. On small ones, threads would only wait for each other."""
    if len(items) < 2 or not worthwhile:
        return [work(item) for item in items]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, items))


def once_at_a_time(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """A cache for which viewers who want the same thing wait, since each working it out would multiply the cost."""

    def decorate(work: Callable[P, T]) -> Callable[P, T]:
        cached, guard = lru_cache(size)(work), threading.Lock()
        locks: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()

        @wraps(work)
        def locked(*arguments: P.args, **named: P.kwargs) -> T:
            with guard:
                lock = locks.setdefault((arguments, *named.items()), threading.Lock())
            with lock:
                return cached(*arguments, **named)  # type: ignore[arg-type]

        return locked

    return decorate
