"""Has the allocators give freed memory back, which halves a large job's peak. This imports nothing heavy."""

import ctypes
import os
import platform

# By their numbers in glibc's malloc.h.
_MALLOC_SETTINGS = {
    # M_ARENA_MAX. It would keep a heap for each thread, up to eight a core.
    -8: 2,
    # M_MMAP_THRESHOLD. It would put arrays of up to 32 MB in a heap, where they leave holes.
    -3: 4_000_000,
    # M_TRIM_THRESHOLD. With the one above fixed, it would shrink a heap after nearly every array.
    -1: 30_000_000,
}
_IS_GLIBC = platform.libc_ver()[0] == "glibc"


def limit_heaps() -> None:
    """For a process that is Evenhand's own, before it imports Arrow, whose own pool hoards memory."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if _IS_GLIBC:
        for setting, value in _MALLOC_SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)


def release_unused() -> None:
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
