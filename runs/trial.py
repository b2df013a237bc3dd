"""One call, or a provider's list of models, to find a wrong key or name before a run starts. Nothing is saved."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable
from evenhand.runs.grid import Grid, ModelRequest
from evenhand.runs.keys import Keys
from evenhand.runs.providers import open_provider
from evenhand.runs.providers.base import CallFailed, Provider, Reply
from evenhand.runs.spec import Model, Spec

_LISTING_TIMEOUT_SECONDS = 10
T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    request: ModelRequest
    reply: Reply
    seconds: float


def try_one_call(spec: Spec, label: str, keys: Keys) -> Trial:
    """With the last question that the model would get, which is the one with any condition in it."""
    grid = Grid(spec)
    labels = spec.axes["model"]
    # A model that takes over a later stage has no questions in the grid, so it gets one of the first model's.
    model_index = labels.index(label) if label in labels else 0
    cells_a_model = spec.cells // len(labels)
    last_number = (model_index + 1) * cells_a_model - 1
    request = replace(grid.first(last_number), model=grid.models[label])

    async def ask(provider: Provider) -> Trial:
        started = time.perf_counter()
        try:
            reply = await provider.ask(request)
        except CallFailed as failure:
            # As in a run, a model that turns out to think is asked again with room for it.
            if not (failure.billed and provider.seen_thinking):
                raise
            started = time.perf_counter()
            reply = await provider.ask(request)
        return Trial(request, reply, time.perf_counter() - started)

    return _with_provider(request.model, keys, spec.timeout, ask)


def offered_models(model: Model, keys: Keys) -> list[str]:
    """What the provider of `model` offers today."""
    try:
        return _with_provider(model, keys, _LISTING_TIMEOUT_SECONDS, lambda provider: provider.model_names())
    except (AttributeError, TypeError) as error:
        raise UserError("This server gives no list of models. Type the model's name.") from error


def _with_provider(model: Model, keys: Keys, timeout: float, use: Callable[[Provider], Awaitable[T]]) -> T:
    require_writable()

    async def open_and_use() -> T:
        provider = open_provider(model, keys, timeout)
        try:
            return await use(provider)
        finally:
            await provider.close()

    try:
        return asyncio.run(open_and_use())
    except CallFailed as failure:
        raise UserError(f"{failure.message}.") from None
