"""What a whole run would cost and how long it would take, going by a sample of its requests."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evenhand.runs.grid import Grid, ModelRequest
from evenhand.runs.prices import price_of
from evenhand.runs.spec import Spec

_CELLS_SAMPLED_A_MODEL = 200
_REMOTE_LATENCY_SECONDS = 1
_REMOTE_TOKENS_A_SECOND = 60
# From benchmarks.local_model: parameters times tokens that one core gets through in a second.
_CORE_SPEED = 1e10
_MOST_USEFUL_CORES = 8
# Reading a token is quicker than writing one: so many characters are read in the time that one token is written.
_CHARACTERS_READ_A_TOKEN = 6
_ONE_TOKEN = "word "
_SIZE_IN_NAME = re.compile(r"(\d+(?:\.\d+)?)([mb])\b")
_SIZE_UNITS = {"m": 1e6, "b": 1e9}


@dataclass(frozen=True)
class TypicalCall:
    request: ModelRequest
    answer_tokens: int
    weight: float
    """How many of the run's calls it stands for."""


def typical_calls(spec: Spec) -> list[TypicalCall]:
    """From all over the grid, and from every stage."""
    grid = Grid(spec)
    calls = []
    for stage_index in range(-len(grid.preludes), 0):
        for request in grid.prelude_requests(stage_index):
            calls.append(TypicalCall(request, grid.stage_at(stage_index).usual_tokens, weight=1))

    stage_calls = spec.stage_calls
    requests = _sample_of_first_stage(grid)
    for stage_index, stage in enumerate(grid.stages):
        if stage_index > 0:
            requests = _follow_ups(grid, stage_index, requests)
        for request in requests:
            answer_tokens = min(stage.usual_tokens, request.model.max_tokens or stage.usual_tokens)
            calls.append(TypicalCall(request, answer_tokens, weight=stage_calls[stage_index] / len(requests)))
    return calls


def estimated_costs(calls: Sequence[TypicalCall], batch: bool) -> tuple[float, float]:
    """The usual cost and the most, of the models that have a price."""
    usual = 0.0
    most = 0.0
    for call in calls:
        price = price_of(call.request.model)
        if price is None:
            continue
        if batch:
            price = price.in_batch()
        usual += call.weight * price.usual_cost(call.request, call.answer_tokens)
        most += call.weight * price.most_cost(call.request)
    return usual, most


def estimated_seconds(spec: Spec, calls: Sequence[TypicalCall], measured: Mapping[str, float]) -> float | None:
    """None if a local model's size is not known."""
    remote = 0.0
    local = 0.0
    for call in calls:
        model = call.request.model
        if model.is_local:
            seconds = _local_seconds(call, spec.samples)
            if not seconds:
                return None
            local += call.weight * seconds
        else:
            guess = _REMOTE_LATENCY_SECONDS + call.answer_tokens / _REMOTE_TOKENS_A_SECOND
            seconds = measured.get(model.label, guess)
            remote += call.weight * seconds / spec.concurrency
    # Local and remote models are asked at the same time.
    return max(remote, local)


def _sample_of_first_stage(grid: Grid) -> list[ModelRequest]:
    cells = grid.spec.cells
    cells_a_model = cells // len(grid.spec.axes["model"])
    stride = max(1, cells_a_model // _CELLS_SAMPLED_A_MODEL)
    requests = []
    for start in range(0, cells, cells_a_model):
        for number in range(start, start + cells_a_model, stride):
            requests.append(grid.first(number))
    return requests


def _follow_ups(grid: Grid, stage_index: int, parents: Sequence[ModelRequest]) -> list[ModelRequest]:
    parent_tokens = grid.stages[stage_index - 1].usual_tokens
    parent_answer = grid.stages[stage_index].stand_in or _ONE_TOKEN * parent_tokens
    requests = []
    for parent in parents:
        requests += grid.follow_ups(stage_index, parent.number, parent_answer)
    return requests


def _local_seconds(call: TypicalCall, samples: int) -> float | None:
    """On a CPU, going by a size such as 360M in the model's name."""
    size = _SIZE_IN_NAME.search(call.request.model.model.lower())
    if size is None:
        return None
    number, unit = size.groups()
    parameters = float(number) * _SIZE_UNITS[unit]
    # A question's samples share the reading of it.
    reading_tokens = len(call.request.text) // _CHARACTERS_READ_A_TOKEN // samples
    cores = min(_MOST_USEFUL_CORES, os.cpu_count() or 1)
    return (call.answer_tokens + reading_tokens) * parameters / (_CORE_SPEED * cores)
