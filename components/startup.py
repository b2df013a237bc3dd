"""Starts the server quickly. This imports nothing heavy."""

import gc
import os
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

# The libraries read these as they load. Spare threads only spin on small tables.
_SETTINGS = {"OPENBLAS_NUM_THREADS": "1"}
# It imports pandas, DuckDB, the engine and the charts.
_ENGINE = "evenhand.components.page"
# Two threads that import the same libraries can each be handed a module that the other has half made.
_loading = threading.Lock()
_engine_is_loaded = threading.Event()
# The server warms up only after this, so that the first screen has the processor to itself.
first_page_is_sent = threading.Event()


def load_engine() -> None:
    """Takes over a second, once. Call it before importing anything heavy."""
    if _engine_is_loaded.is_set():
        return
    with _loading:
        if not _engine_is_loaded.is_set():
            _import_engine()
            _engine_is_loaded.set()


@cache
def function_named(name: str) -> Callable[..., Any]:
    """Imports `module:name`."""
    with _loading:
        function: Callable[..., Any] = resolve_name(name)
    return function


def _import_engine() -> None:
    added = {name: value for name, value in _SETTINGS.items() if name not in os.environ}
    os.environ.update(added)
    # The collector would walk the libraries many times now, and later in the middle of a page.
    gc.disable()
    try:
        import_module(_ENGINE)
    finally:
        gc.freeze()
        gc.enable()
        # A run that the server starts should have all the cores.
        for name in added:
            del os.environ[name]
