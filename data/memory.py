"""Has the allocators give freed memory back, which halves a large job's peak. This imports nothing heavy."""

import ctypes
import os
import platform

# The number of mallopt's setting, from glibc's malloc.h.
_M_ARENA_MAX = -8
_MOST_HEAPS = 2
_IS_GLIBC = platform.libc_ver()[0] == "glibc"


def limit_heaps() -> None:
    """For a process that is Evenhand's own, before it imports Arrow, whose own pool hoards memory."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # It would keep a heap for each thread, up to eight a core.
    if _IS_GLIBC:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, _MOST_HEAPS)


def release_unused() -> None:
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
