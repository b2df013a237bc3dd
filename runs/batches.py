"""Asks requests through a provider's batch API: half the price, and answered within a day."""

import secrets
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pkgutil import resolve_name
from typing import TypeVar

from evenhand.analysis.design import Progress
from evenhand.runs.context import RunContext
from evenhand.runs.grid import ModelRequest
from evenhand.runs.journal import Record, read_records
from evenhand.runs.ledger import IN_BATCH
from evenhand.runs.live import LiveCalls
from evenhand.runs.pacing import ATTEMPTS, backoff
from evenhand.runs.prices import Price
from evenhand.runs.providers.base import CallFailed, Halt
from evenhand.runs.providers.batch_api import BatchAPI

# Both providers take more; a smaller batch comes back sooner and stays under their limits on bytes and queued tokens.
_MOST_REQUESTS = 5000
_MOST_CHARACTERS = 20_000_000
_FIRST_POLL_SECONDS = 0.75
_POLL_GROWTH = 1.5
_LONGEST_POLL_SECONDS = 60
T = TypeVar("T")


@dataclass
class _UnsentBatch:
    requests: list[ModelRequest] = field(default_factory=list)
    characters: int = 0
    most_cost: float = 0

    def add(self, request: ModelRequest, most_cost: float) -> None:
        self.requests.append(request)
        self.characters += len(request.text) + len(request.system)
        self.most_cost += most_cost

    @property
    def is_full(self) -> bool:
        return len(self.requests) >= _MOST_REQUESTS or self.characters > _MOST_CHARACTERS


class BatchCalls:
    def __init__(self, context: RunContext, live: LiveCalls, say: Progress) -> None:
        self._context = context
        self._stop = context.stop_signal
        self._live = live
        self._say = say
        self._tried_models: set[str] = set()

    async def ask_all(self, requests: Iterator[ModelRequest]) -> None:
        """In waves, each as large as the cap allows at the worst price."""
        context = self._context
        request = next(requests, None)
        while request and not self._stop.is_set:
            request = await self._send_wave(request, requests)
            # A batch that is out may cost less than is held for it, and so make room.
            if request and not context.ledger.batches:
                context.stop_unless_affordable(self._most_cost(request))
            await self.collect()

    async def collect(self) -> None:
        """Waits for every batch that is out, from this process or an earlier one."""
        ledger = self._context.ledger
        pause = _FIRST_POLL_SECONDS
        while ledger.batches and not self._stop.is_set:
            for batch in list(ledger.batches.values()):
                await self._poll(batch)
            if ledger.batches:
                await self._stop.sleep(pause)
                pause = min(_LONGEST_POLL_SECONDS, pause * _POLL_GROWTH)
        self._context.activity = ""

    async def _send_wave(self, request: ModelRequest | None, rest: Iterator[ModelRequest]) -> ModelRequest | None:
        """Returns the first request that the cap left no room for."""
        unsent = {label: _UnsentBatch() for label in self._context.providers}
        while request and not self._stop.is_set:
            most_cost = self._most_cost(request)
            unsent_cost = sum(batch.most_cost for batch in unsent.values())
            if not self._context.affords(unsent_cost + most_cost):
                break
            label = request.model.label
            if label in self._tried_models:
                unsent[label].add(request, most_cost)
            else:
                # One ordinary call finds a wrong name or a rejected parameter now, not a day later in every call.
                self._tried_models.add(label)
                await self._live.ask_all(iter([request]))
            if unsent[label].is_full:
                await self._submit(label, unsent[label])
                unsent[label] = _UnsentBatch()
            request = next(rest, None)

        for label, batch in unsent.items():
            if batch.requests:
                await self._submit(label, batch)
        return request

    async def _submit(self, label: str, unsent: _UnsentBatch) -> None:
        requests = unsent.requests
        api = self._api(label)
        provider = api.provider
        token = secrets.token_hex(8)
        batch = {
            "event": "batch",
            "token": token,
            "model": label,
            "stage": requests[0].stage,
            "numbers": [request.number for request in requests],
            "sample": max(request.sample for request in requests),
            "dropped": sorted(provider.dropped),
            "sent": time.time(),
            "held": unsent.most_cost,
        }
        # Written first, so that a batch whose id never arrives is looked for and not paid twice.
        if self._stop.is_set or not self._context.record(batch):
            return

        bodies = {}
        for request in requests:
            bodies[_custom_id(token, request)] = provider.body(request, provider.parameters(request))
        try:
            async with provider.calling():
                batch_id = await api.submit(bodies, token)
        except (Halt, CallFailed) as error:
            may_have_arrived = isinstance(error, CallFailed) and error.worth_retrying
            if not may_have_arrived:
                self._close(batch)
            self._halt("A batch could not be sent.", error)
            return
        self._context.record({"event": "batch accepted", "token": token, "batch_id": batch_id})
        self._say(f"Sent batch {batch_id}: {len(requests):,} calls to {label}.")

    async def _poll(self, batch: Record) -> None:
        """Saves its results and closes it, if it has ended."""
        api = self._api(batch["model"])
        try:
            for batch_id in await self._possible_ids(api, batch):
                state = await self._with_retries(api, partial(api.state, batch_id))
                if not state.ended:
                    self._context.activity = f"Batch {batch_id} is {state.words}."
                    return
                await self._with_retries(api, partial(self._save_results, api, batch, batch_id))
                if state.error:
                    self._stop.set("halted", f"Batch {batch_id} failed: {state.error}")
        except (Halt, CallFailed) as error:
            known_id = batch.get("batch_id", "")
            self._halt(f"Batch {known_id} could not be collected.", error)
            return
        if not self._context.journal.write_error:
            self._close(batch)

    async def _possible_ids(self, api: BatchAPI, batch: Record) -> list[str]:
        if "batch_id" in batch:
            return [batch["batch_id"]]
        search = partial(api.candidates, batch["token"], since=batch["sent"], size=len(batch["numbers"]))
        return await self._with_retries(api, search)

    async def _save_results(self, api: BatchAPI, batch: Record, batch_id: str) -> None:
        context = self._context
        provider = api.provider
        requests = {_custom_id(batch["token"], request): request for request in self._requests_in(batch)}
        provider.dropped.update(batch["dropped"])
        async for result in api.results(batch_id):
            request = requests.get(result.custom_id)
            if request is None or context.journal.write_error:
                continue
            if context.ledger.state(request.stage, request.number) != IN_BATCH:
                continue
            parameters = provider.parameters(request) | {"batch": batch_id}
            try:
                reply = provider.reply_to(result.status, result.body, parameters)
            except (Halt, CallFailed) as error:
                context.record_failure(request, str(error))
            else:
                context.record_answer(request, reply, self._price(request))

    def _requests_in(self, batch: Record) -> list[ModelRequest]:
        """They are made again, since an earlier process may have sent them."""
        context = self._context
        context.grid.read_preludes(read_records(context.run.journal))
        stage_index = context.grid.index_of(batch["stage"])
        numbers = set(batch["numbers"])
        if stage_index == 0:
            return [context.grid.first(number) for number in numbers]
        return [request for request in context.other_stage_requests(stage_index) if request.number in numbers]

    async def _with_retries(self, api: BatchAPI, call: Callable[[], Awaitable[T]]) -> T:
        for attempt in range(ATTEMPTS - 1):
            try:
                async with api.provider.calling():
                    return await call()
            except CallFailed as failure:
                await self._stop.sleep(failure.retry_after or backoff(attempt))
        async with api.provider.calling():
            return await call()

    def _close(self, batch: Record) -> None:
        self._context.record({"event": "batch closed", "token": batch["token"], "held": -batch["held"]})

    def _halt(self, problem: str, error: Halt | CallFailed) -> None:
        cause = str(error).removesuffix(".")
        self._stop.set("halted", f"{problem} {cause}.")

    def _api(self, label: str) -> BatchAPI:
        provider = self._context.providers[label]
        class_path = provider.model.provider_entry.batch_class_path
        assert class_path is not None
        api_class: type[BatchAPI] = resolve_name(class_path)
        return api_class(provider)

    def _price(self, request: ModelRequest) -> Price | None:
        price = self._context.prices[request.model.label]
        return price.in_batch() if price else None

    def _most_cost(self, request: ModelRequest) -> float:
        price = self._price(request)
        return price.most_cost(request) if price else 0


def _custom_id(token: str, request: ModelRequest) -> str:
    return f"{token}-{request.number}"
