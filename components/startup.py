"""Starts the server quickly and keeps it small. This imports nothing heavy."""

import ctypes
import gc
import os
import platform
import sys
import threading
from importlib import import_module

# The libraries read these as they load. Spare threads only spin on small tables, and Arrow's own pool hoards memory.
_SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
# The number of mallopt's setting, from glibc's malloc.h.
_M_ARENA_MAX = -8
_MOST_HEAPS = 2
_loading = threading.Lock()


def limit_heaps() -> None:
    """Each click runs on a new thread, and glibc would keep a heap for each, up to eight a core."""
    library, _ = platform.libc_ver()
    if library == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, _MOST_HEAPS)


def load(module: str) -> None:
    """Imports a module that takes a second, which the browser can spend loading its own scripts."""
    with _loading:
        if module in sys.modules:
            return
        added = {name: value for name, value in _SETTINGS.items() if name not in os.environ}
        os.environ.update(added)
        # The collector would walk the libraries many times now, and later in the middle of a page.
        gc.disable()
        try:
            import_module(module)
        finally:
            gc.freeze()
            gc.enable()
            # A run that the server starts should have all the cores.
            for name in added:
                del os.environ[name]
