"""Results that belong to one revision. It never changes, so they hold for as long as the method does."""

import hashlib
import io
import json
import shutil
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

import cachetools
import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import scipy
from pyarrow import feather

from evenhand.data.atomic import replacing
from evenhand.data.dataset import Dataset

P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[Dataset, P], T]
# With so many, even simple work takes long enough to be worth keeping.
MANY_ANSWERS = 50_000
# A claim can be about any word, so the files need a limit.
_MOST_FILES = 1000


def cached(size: int) -> Callable[[Work[P, T]], Work[P, T]]:
    """Keeps a function's latest results on the open revision. Callers must not change them.

    Viewers who want the same result wait for one computation.
    """

    def decorate(work: Work[P, T]) -> Work[P, T]:
        @wraps(work)
        def look_up(dataset: Dataset, /, *arguments: P.args, **named: P.kwargs) -> T:
            remembering = dataset.caches.get(work)
            if remembering is None:
                remember = cachetools.cached(cachetools.LRUCache(size), condition=threading.Condition())
                remembering = dataset.caches.setdefault(work, remember(partial(work, dataset)))
            result: T = remembering(*arguments, **named)
            return result

        return look_up

    return decorate


def stored(work: Work[P, pd.DataFrame]) -> Work[P, pd.DataFrame]:
    """Keeps a table on disk beside the revision, so that no later process works it out again.

    Its arguments must have a `repr` that says all about them, and few possible values.
    """

    @wraps(work)
    def look_up(dataset: Dataset, /, *arguments: P.args, **named: P.kwargs) -> pd.DataFrame:
        path = path_for(dataset, work.__module__, work.__name__, arguments, named)
        if path is None:
            return work(dataset, *arguments, **named)
        table = read(path)
        if table is None:
            table = pa.Table.from_pandas(work(dataset, *arguments, **named), preserve_index=False)
            save(table, path)
        return table.to_pandas()

    return look_up


def stored_fact(work: Work[P, T]) -> Work[P, T]:
    """As `stored`, for what JSON gives back unchanged. A small dataset's is quicker to work out than to keep."""

    @stored
    @wraps(work)
    def as_table(dataset: Dataset, /, *arguments: P.args, **named: P.kwargs) -> pd.DataFrame:
        return pd.DataFrame({"fact": [json.dumps(work(dataset, *arguments, **named))]})

    @wraps(work)
    def look_up(dataset: Dataset, /, *arguments: P.args, **named: P.kwargs) -> T:
        if dataset.response_count < MANY_ANSWERS:
            return work(dataset, *arguments, **named)
        fact: T = json.loads(as_table(dataset, *arguments, **named)["fact"][0])
        return fact

    return look_up


def path_for(dataset: Dataset, *key: object) -> Path | None:
    """Where a table is kept, if the dataset keeps any. The key's `repr` must say all that it depends on."""
    if dataset.results_folder is None:
        return None
    return dataset.results_folder / method_version() / f"{_digest(key, dataset.file_stamp)}.arrow"


def read(path: Path) -> pa.Table | None:
    with suppress(OSError, pa.ArrowException):
        content = path.read_bytes()
        # Arrow has no checksum, and a changed byte could be a changed finding.
        if content[:4] == _checksum(content[4:]):
            return feather.read_table(pa.BufferReader(content[4:]))
    return None


def save(table: pa.Table, path: Path) -> None:
    # In a workspace that is full or read-only, the next process works it out again.
    with suppress(OSError):
        _save(table, path)


@cache
def method_version() -> str:
    """Changes with any source or library that a result could depend on, so a stored result is never stale."""
    package = Path(__file__).parents[1]
    paths: list[Path] = []
    for folder in ("analysis", "data", "studies"):
        paths += [path for path in (package / folder).rglob("*.*") if _may_change_results(path)]
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(path.read_bytes())
    return _digest(digest.hexdigest(), duckdb.__version__, np.__version__, pd.__version__, scipy.__version__)


def _may_change_results(path: Path) -> bool:
    """A bundled dataset's files give a new revision instead."""
    return path.suffix in (".py", ".toml", ".csv") and "bundled" not in path.parts[-3:]


def _save(table: pa.Table, path: Path) -> None:
    method_folder = path.parent
    results_folder = method_folder.parent
    # Without `parents`, so that a dataset which was deleted meanwhile leaves nothing behind.
    results_folder.mkdir(exist_ok=True)
    for other in results_folder.iterdir():
        if other != method_folder:
            shutil.rmtree(other, ignore_errors=True)
    method_folder.mkdir(exist_ok=True)
    if len(list(method_folder.iterdir())) >= _MOST_FILES:
        return
    buffer = io.BytesIO()
    feather.write_feather(table, buffer)
    with replacing(path) as draft:
        draft.write_bytes(_checksum(buffer.getvalue()) + buffer.getvalue())


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
