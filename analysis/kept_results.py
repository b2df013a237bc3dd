"""A view's finished result, kept on disk so that a later process computes nothing for it."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

import pyarrow as pa

from evenhand.analysis import cache
from evenhand.analysis.result import Result
from evenhand.analysis.selection import ARM
from evenhand.analysis.study import study_of
from evenhand.analysis.view import Request, Story, View

# A quicker result is not worth a file.
SLOW_SECONDS = 0.1
_WORDS = b"evenhand"


def kept(view: View, request: Request, work: Callable[[View, Request], Result]) -> Result:
    """Only a result that no filter but the model narrows is kept."""
    if request.selection.without(ARM).filters:
        return work(view, request)

    dataset = request.dataset
    outside = study_of(dataset).outside()
    # A page names the only condition, and a command does not.
    chosen = request.selection.without(column for column in ARM if len(dataset.values.get(column, ())) == 1)
    path = cache.path_for(dataset, dataset.name, view.name, chosen, request.options, outside)
    if path is None:
        return work(view, request)
    table = cache.read(path)
    if table is not None:
        return _from_arrow(table, view, request)

    start = time.perf_counter()
    result = work(view, request)
    # In a large dataset, a result that was quick here rests on work that a later process would have to do again.
    if time.perf_counter() - start >= SLOW_SECONDS or dataset.response_count >= cache.MANY_ANSWERS:
        # Arrow refuses a column that mixes texts and numbers.
        with suppress(pa.ArrowException):
            cache.save(_as_arrow(result), path)
    return result


def _as_arrow(result: Result) -> pa.Table:
    table = pa.Table.from_pandas(result.table)
    words = {
        "stories": [asdict(story) for story in result.stories],
        "caveats": result.caveats,
        "warning": result.warning,
        "objects": [column for column, dtype in result.table.dtypes.items() if dtype == "object"],
    }
    return table.replace_schema_metadata({**table.schema.metadata, _WORDS: json.dumps(words)})


def _from_arrow(table: pa.Table, view: View, request: Request) -> Result:
    words = json.loads(table.schema.metadata[_WORDS])
    rows = table.to_pandas()
    for column in words["objects"]:
        rows[column] = rows[column].astype(object)
    stories = tuple(Story(**story) for story in words["stories"])
    return Result(view, request, rows, stories, tuple(words["caveats"]), words["warning"])
