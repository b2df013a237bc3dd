"""Has the allocators give freed memory back, which lowers a large job's peak. This imports nothing heavy."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

# The numbers of mallopt's settings, from glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8
# In bytes. A larger block is kept out of the heap, where it would leave a hole, but takes longer to get.
_LARGEST_IN_HEAP = 4_000_000
_LARGEST_TEXTS_IN_HEAP = 130_000
_SPARE_BYTES = 30_000_000
_MOST_HEAPS = 2

_is_limited = False


def limit_heaps() -> None:
    """For a process that is Evenhand's own, before it imports Arrow, whose own pool hoards memory."""
    global _is_limited
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    library, _ = platform.libc_ver()
    _is_limited = library == "glibc"
    # It would keep a heap for each thread, up to eight a core.
    _set(_M_ARENA_MAX, _MOST_HEAPS)
    _set(_M_MMAP_THRESHOLD, _LARGEST_IN_HEAP)
    # With the last one fixed, it would shrink a heap after nearly every array.
    _set(_M_TRIM_THRESHOLD, _SPARE_BYTES)


@contextmanager
def outside_heap() -> Iterator[None]:
    """For a file's texts. They would leave a hole of the file's size, which every later array would help to fill."""
    _set(_M_MMAP_THRESHOLD, _LARGEST_TEXTS_IN_HEAP)
    try:
        yield
    finally:
        _set(_M_MMAP_THRESHOLD, _LARGEST_IN_HEAP)


def release_unused() -> None:
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def _set(setting: int, value: int) -> None:
    if _is_limited:
        ctypes.CDLL(None).mallopt(setting, value)
