"""Asks requests through a provider's batch API: half the price, and answered within a day."""

import secrets
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TypeVar

from evenhand.runs.grid import ModelRequest
from evenhand.runs.journal import Record, read_records
from evenhand.runs.ledger import IN_BATCH
from evenhand.runs.live import ATTEMPTS, LiveCalls
from evenhand.runs.pacing import backoff
from evenhand.runs.prices import Price
from evenhand.runs.providers.base import CallFailed, Halt
from evenhand.runs.providers.batch_apis import BATCH_APIS, AnthropicBatches, OpenAIBatches
from evenhand.runs.providers.remote import RemoteProvider
from evenhand.runs.work import Work

# Both providers take more; a smaller batch comes back sooner and stays under their limits on bytes and queued tokens.
MOST_REQUESTS = 5000
_MOST_CHARACTERS = 20_000_000
_LONGEST_POLL = 60
T = TypeVar("T")


class Batches:
    def __init__(self, work: Work, live: LiveCalls, say: Callable[[str], None]) -> None:
        self._work, self._live, self._say = work, live, say
        self._tried: set[str] = set()

    async def ask_all(self, stage: int) -> None:
        """In waves, each as large as the cap allows at the worst price."""
        work, requests = self._work, self._work.pending(stage)
        request = next(requests, None)
        while request and not work.brake.is_on:
            unaffordable = await self._send_wave(request, requests)
            if unaffordable and not work.ledger.batches and not work.affords(self._most(unaffordable)):
                work.reach_cap(self._most(unaffordable))
            await self.collect()
            request = unaffordable

    async def collect(self) -> None:
        """Waits for every batch that is out, from this process or an earlier one."""
        work, pause = self._work, 0.5
        while work.ledger.batches and not work.brake.is_on:
            for batch in list(work.ledger.batches.values()):
                await self._look_at(batch)
            if work.ledger.batches:
                await work.brake.rest(pause := min(_LONGEST_POLL, pause * 1.5))
        work.activity = ""

    async def _send_wave(self, request: ModelRequest | None, rest: Iterator[ModelRequest]) -> ModelRequest | None:
        """Returns the first request that the cap left no room for."""
        work = self._work
        gathered: dict[str, list[ModelRequest]] = {label: [] for label in work.providers}
        characters, owed = dict.fromkeys(gathered, 0), dict.fromkeys(gathered, 0.0)
        while request and not work.brake.is_on and work.affords(sum(owed.values()) + self._most(request)):
            if (label := request.model.label) not in self._tried:
                # One ordinary call finds a wrong name or a rejected parameter now, not a day later in every call.
                self._tried.add(label)
                await self._live.ask_all(iter([request]))
            else:
                gathered[label].append(request)
                characters[label] += len(request.text) + len(request.system)
                owed[label] += self._most(request)
                if len(gathered[label]) >= MOST_REQUESTS or characters[label] > _MOST_CHARACTERS:
                    await self._submit(gathered[label])
                    gathered[label], characters[label], owed[label] = [], 0, 0
            request = next(rest, None)
        for requests in filter(None, gathered.values()):
            await self._submit(requests)
        return request

    async def _submit(self, requests: list[ModelRequest]) -> None:
        work, label, token = self._work, requests[0].model.label, secrets.token_hex(8)
        provider, api = self._api(label)
        held = sum(map(self._most, requests))
        batch = {
            "event": "batch",
            "token": token,
            "model": label,
            "stage": requests[0].stage,
            "numbers": [request.number for request in requests],
            "sample": max(request.sample for request in requests),
            "dropped": sorted(provider.dropped),
            "sent": time.time(),
            "held": held,
        }
        # Written first, so that a batch whose id never arrives is looked for and not paid twice.
        if work.brake.is_on or not work.record(batch):
            return
        bodies = {f"{token}-{one.number}": provider.body(one, provider.parameters(one)) for one in requests}
        try:
            async with provider.calling():
                batch_id = await api.submit(bodies, token)
        except (Halt, CallFailed) as error:
            if isinstance(error, Halt) or not error.worth_retrying:
                self._close(batch)
            work.brake.pull("halted", f"A batch could not be sent. {str(error).removesuffix('.')}.")
        else:
            work.record({"event": "batch accepted", "token": token, "batch_id": batch_id})
            self._say(f"Sent batch {batch_id}: {len(requests):,} calls to {label}.")

    async def _look_at(self, batch: Record) -> None:
        provider, api = self._api(batch["model"])
        try:
            ids = [batch["batch_id"]] if "batch_id" in batch else None
            search = partial(api.candidates, batch["token"], batch["sent"], len(batch["numbers"]))
            for batch_id in ids or await self._patiently(provider, search):
                state = await self._patiently(provider, partial(api.state, batch_id))
                if not state.ended:
                    self._work.activity = f"Batch {batch_id} is {state.words}."
                    return
                await self._patiently(provider, partial(self._save_results, batch, batch_id))
                if state.error:
                    self._work.brake.pull("halted", f"Batch {batch_id} failed: {state.error}")
        except (Halt, CallFailed) as error:
            name = batch.get("batch_id", "")
            self._work.brake.pull("halted", f"Batch {name} could not be collected. {str(error).removesuffix('.')}.")
        else:
            if not self._work.journal.trouble:
                self._close(batch)

    async def _save_results(self, batch: Record, batch_id: str) -> None:
        work, (provider, api) = self._work, self._api(batch["model"])
        stage, numbers = (
            next(stage for stage in work.grid.order if work.grid.step(stage).name == batch["stage"]),
            set(batch["numbers"]),
        )
        work.grid.learn(read_records(work.run.journal))
        requests = work.follow_ups(stage) if stage else map(work.grid.first, numbers)
        by_id = {f"{batch['token']}-{one.number}": one for one in requests if one.number in numbers}
        provider.dropped |= set(batch["dropped"])
        async for custom_id, status, body in api.results(batch_id):
            request = by_id.get(custom_id)
            if request and work.ledger.state(request.stage, request.number) == IN_BATCH and not work.journal.trouble:
                try:
                    reply = provider.reply_to(status, body, provider.parameters(request) | {"batch": batch_id})
                except (Halt, CallFailed) as error:
                    work.failed(request, str(error))
                else:
                    work.answered(request, reply, self._price(request))

    async def _patiently(self, provider: RemoteProvider, call: Callable[[], Awaitable[T]]) -> T:
        for attempt in range(ATTEMPTS - 1):
            try:
                async with provider.calling():
                    return await call()
            except CallFailed as failure:
                await self._work.brake.rest(failure.retry_after or backoff(attempt))
        async with provider.calling():
            return await call()

    def _close(self, batch: Record) -> None:
        self._work.record({"event": "batch closed", "token": batch["token"], "held": -batch["held"]})

    def _api(self, label: str) -> tuple[RemoteProvider, OpenAIBatches | AnthropicBatches]:
        provider = self._work.providers[label]
        assert isinstance(provider, RemoteProvider)
        return provider, BATCH_APIS[provider.model.provider](provider)

    def _price(self, request: ModelRequest) -> Price | None:
        price = self._work.prices[request.model.label]
        return price and price.in_batch()

    def _most(self, request: ModelRequest) -> float:
        price = self._price(request)
        return price.most(request) if price else 0
