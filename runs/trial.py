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

_LISTING_TIMEOUT = 10
T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    request: ModelRequest
    reply: Reply
    seconds: float


def try_one_call(spec: Spec, label: str, keys: Keys) -> Trial:
    """With the last question that the model would get, which is the one with any condition in it."""
    grid, models = Grid(spec), spec.axes["model"]
    place = models.index(label) + 1 if label in models else 1
    request = replace(grid.first(place * spec.cells // len(models) - 1), model=grid.models[label])

    async def ask(provider: Provider) -> Trial:
        started = time.perf_counter()
        reply = await provider.ask(request)
        return Trial(request, reply, time.perf_counter() - started)

    return _with_provider(request.model, keys, spec.timeout, ask)


def offered_models(model: Model, keys: Keys) -> list[str]:
    """What the provider of `model` offers today."""
    try:
        return _with_provider(model, keys, _LISTING_TIMEOUT, lambda provider: provider.model_names())
    except (AttributeError, TypeError) as error:
        raise UserError("This server gives no list of models. Type the model's name.") from error


def _with_provider(model: Model, keys: Keys, timeout: float, use: Callable[[Provider], Awaitable[T]]) -> T:
    require_writable()

    async def once() -> T:
        provider = open_provider(model, keys, timeout)
        try:
            return await use(provider)
        finally:
            await provider.close()

    try:
        return asyncio.run(once())
    except CallFailed as failure:
        raise UserError(f"{failure.message}.{' Is the server running?' * failure.unreachable}") from None
