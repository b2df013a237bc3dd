"""Waits for the batches that are out, saves their results, and then deletes them at the provider."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import NamedTuple, TypeVar

from evenhand.analysis.design import Progress
from evenhand.analysis.labels import counted
from evenhand.runs.batch_queue import says_queue_is_full
from evenhand.runs.context import RunContext
from evenhand.runs.grid import ModelRequest
from evenhand.runs.journal import Record, read_records
from evenhand.runs.ledger import IN_BATCH
from evenhand.runs.pacing import ATTEMPTS, Abandoned, backoff
from evenhand.runs.prices import Price
from evenhand.runs.providers.base import CallFailed, Halt
from evenhand.runs.providers.batch_api import BatchAPI, BatchGone, BatchState

_FIRST_POLL_SECONDS = 0.75
_POLL_GROWTH = 1.5
_LONGEST_POLL_SECONDS = 60
T = TypeVar("T")


class TurnedAway(NamedTuple):
    """A batch that the queue had no room for. It cost nothing."""

    requests: list[ModelRequest]
    error: str
    retry_after: float | None = None


class SentBatches:
    def __init__(self, context: RunContext, say: Progress) -> None:
        self._context = context
        self._stop = context.stop_signal
        self._say = say

    async def take_over(self) -> None:
        """Finishes what earlier processes left. The calls of a batch that was turned away are unasked again."""
        for batch in list(self._context.ledger.undeleted_batches.values()):
            if not self._stop.is_set:
                await self._delete(batch)
        await self.collect()

    async def collect(self) -> list[TurnedAway]:
        ledger = self._context.ledger
        turned_away: list[TurnedAway] = []
        pause = _FIRST_POLL_SECONDS
        while ledger.batches and not self._stop.is_set:
            for batch in list(ledger.batches.values()):
                refusal = await self._poll(batch)
                if refusal:
                    turned_away.append(refusal)
            if ledger.batches:
                await self._stop.sleep(pause)
                pause = min(_LONGEST_POLL_SECONDS, pause * _POLL_GROWTH)
        self._context.activity = ""
        return turned_away

    async def close(self, batch: Record, may_be_billed: bool = False) -> None:
        given_back = 0 if may_be_billed else batch["held"]
        if self._context.record({"event": "batch closed", "token": batch["token"], "held": -given_back}):
            await self._delete(batch)

    async def _poll(self, batch: Record) -> TurnedAway | None:
        """Saves its results and closes it, if it has ended."""
        api = api_for(self._context, batch["model"])
        failure = ""
        try:
            for batch_id in await self._possible_ids(api, batch):
                state = await self._with_retries(api, partial(self._save_if_ended, api, batch, batch_id))
                if not state.ended:
                    self._context.activity = f"Batch {batch_id} is {state.words}."
                    return None
                failure = state.error
        except Abandoned:
            return None
        except BatchGone:
            await self._after_expiry(batch)
            return None
        except (Halt, CallFailed) as error:
            halt(self._context, f"{_name(batch)} could not be collected.", error)
            return None

        refusal = None
        if says_queue_is_full(failure):
            refusal = TurnedAway(self._unsaved_requests(batch), failure)
        elif failure:
            halt(self._context, f"{_name(batch)} failed:", failure)
        if not self._context.journal.write_error:
            await self.close(batch)
        return refusal

    async def _after_expiry(self, batch: Record) -> None:
        """Asking again means paying again, so the run stops once to say so."""
        context = self._context
        calls = len(context.ledger.unsaved_in(batch))
        if batch.get("has_expired") or not calls:
            await self.close(batch, may_be_billed=calls > 0)
            return
        context.record({"event": "batch expired", "token": batch["token"]})
        self._stop.set(
            "halted",
            f"{_name(batch)} has no results at the provider: they have expired, or the key is another account's. "
            f"Resume to ask its {counted(calls, 'call')} again, which is billed again.",
        )

    async def _possible_ids(self, api: BatchAPI, batch: Record) -> list[str]:
        if "batch_id" in batch:
            return [batch["batch_id"]]
        search = partial(api.candidates, batch["token"], since=batch["sent"], size=len(batch["numbers"]))
        return await self._with_retries(api, search)

    async def _save_if_ended(self, api: BatchAPI, batch: Record, batch_id: str) -> BatchState:
        with api.noticing_expiry():
            state = await api.state(batch_id)
            if state.ended:
                await self._save_results(api, batch, batch_id)
        return state

    async def _save_results(self, api: BatchAPI, batch: Record, batch_id: str) -> None:
        context = self._context
        provider = api.provider
        price = batch_price(context, batch["model"])
        requests = {custom_id(batch["token"], request): request for request in self._unsaved_requests(batch)}
        provider.dropped.update(batch["dropped"])
        async for result in api.results(batch_id):
            request = requests.get(result.custom_id)
            if request is None or context.journal.write_error:
                continue
            if "batch_id" not in batch:
                # The custom id proves that the batch is ours, and so ours to delete.
                context.record({"event": "batch accepted", "token": batch["token"], "batch_id": batch_id})
            if context.ledger.state(request.stage, request.number) != IN_BATCH:
                continue
            parameters = provider.parameters(request) | {"batch": batch_id}
            try:
                reply = provider.reply_to(result.status, result.body, parameters)
            except (Halt, CallFailed) as error:
                if isinstance(error, CallFailed) and error.billed:
                    context.record_billed(request, error.billed, price)
                context.record_failure(request, str(error))
            else:
                context.record_answer(request, reply, price)
        if provider.halt:
            self._stop.set("halted", str(provider.halt))

    def _unsaved_requests(self, batch: Record) -> list[ModelRequest]:
        """They are made again, since an earlier process may have sent them."""
        context = self._context
        context.grid.read_preludes(read_records(context.run.journal))
        stage_index = context.grid.index_of(batch["stage"])
        numbers = context.ledger.unsaved_in(batch)
        if stage_index == 0:
            return [context.grid.first(number) for number in numbers]
        wanted = set(numbers)
        return [request for request in context.other_stage_requests(stage_index) if request.number in wanted]

    async def _delete(self, batch: Record) -> None:
        """The provider's copy may hold CVs. It goes only when ours would outlive a power cut."""
        context = self._context
        try:
            context.journal.sync()
        except OSError as error:
            context.halt_for(error)
            return
        api = api_for(context, batch["model"])

        async def delete() -> None:
            with suppress(BatchGone), api.noticing_expiry():
                await api.delete(batch.get("batch_id"), batch["token"])

        try:
            await self._with_retries(api, delete)
        except (Abandoned, Halt, CallFailed) as error:
            self._say(f"{_name(batch)} could not be deleted at the provider. {error}")
            return
        context.record({"event": "batch deleted", "token": batch["token"]})

    async def _with_retries(self, api: BatchAPI, call: Callable[[], Awaitable[T]]) -> T:
        failures = 0
        while True:
            try:
                async with self._stop.abandoning(), api.provider.calling():
                    return await call()
            except CallFailed as failure:
                failures += 1
                if failures >= ATTEMPTS or not failure.worth_retrying:
                    raise
                await self._stop.sleep(failure.retry_after or backoff(failures - 1))
            if self._stop.is_set:
                raise Abandoned


def api_for(context: RunContext, label: str) -> BatchAPI:
    provider = context.providers[label]
    class_path = provider.model.provider_entry.batch_class_path
    assert class_path is not None
    api_class: type[BatchAPI] = resolve_name(class_path)
    return api_class(provider)


def batch_price(context: RunContext, label: str) -> Price | None:
    price = context.prices[label]
    return price.in_batch() if price else None


def custom_id(token: str, request: ModelRequest) -> str:
    return f"{token}-{request.number}"


def halt(context: RunContext, problem: str, error: Exception | str) -> None:
    cause = str(error).removesuffix(".")
    context.stop_signal.set("halted", f"{problem} {cause}.")


def _name(batch: Record) -> str:
    return f"Batch {batch['batch_id']}" if batch.get("batch_id") else "A batch"
