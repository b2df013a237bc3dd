"""A stopwatch."""

import time
from collections.abc import Callable


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """How long the call takes."""
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start
