"""Asks requests through a provider's batch API: half the price, and answered within a day."""

import secrets
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from evenhand.analysis.design import Progress
from evenhand.analysis.labels import counted
from evenhand.runs.batch_queue import QueueLimit, queued_tokens, says_queue_is_full
from evenhand.runs.context import RunContext
from evenhand.runs.grid import ModelRequest
from evenhand.runs.journal import Record
from evenhand.runs.live import LiveCalls
from evenhand.runs.pacing import Abandoned, retry_delay
from evenhand.runs.providers.base import CallFailed, Halt
from evenhand.runs.sent_batches import SentBatches, TurnedAway, api_for, batch_price, custom_id, halt

# Both providers take more; a smaller batch comes back sooner and stays under their limits on bytes.
_MOST_REQUESTS = 5000
_MOST_TOKENS = 6_000_000


@dataclass
class _UnsentBatch:
    requests: list[ModelRequest] = field(default_factory=list)
    tokens: int = 0
    most_cost: float = 0

    def add(self, request: ModelRequest, most_cost: float) -> None:
        self.requests.append(request)
        self.tokens += queued_tokens(request)
        self.most_cost += most_cost

    @property
    def is_full(self) -> bool:
        return len(self.requests) >= _MOST_REQUESTS or self.tokens > _MOST_TOKENS


@dataclass
class _Wave:
    """The batches that are out at once."""

    unsent: dict[str, _UnsentBatch] = field(default_factory=lambda: defaultdict(_UnsentBatch))
    tokens: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    """By model, sent or not."""
    turned_away: list[TurnedAway] = field(default_factory=list)


class BatchCalls:
    def __init__(self, context: RunContext, live: LiveCalls, sent: SentBatches, say: Progress) -> None:
        self._context = context
        self._stop = context.stop_signal
        self._live = live
        self._sent = sent
        self._say = say
        self._tried_models: set[str] = set()
        self._limits: dict[str, QueueLimit] = defaultdict(QueueLimit)
        self._waiting: deque[ModelRequest] = deque()
        """Those that the cap or the queue had no room for."""

    async def ask_all(self, requests: Iterator[ModelRequest]) -> None:
        """In waves, each as large as the queue allows, and the cap at the worst price."""
        while not self._stop.is_set and self._first_in_line(requests):
            wave = _Wave()
            await self._send(wave, requests)
            wave.turned_away += await self._sent.collect()
            await self._fit_to_queue(wave)

    def _first_in_line(self, requests: Iterator[ModelRequest]) -> ModelRequest | None:
        if not self._waiting:
            request = next(requests, None)
            if request is None:
                return None
            self._waiting.append(request)
        return self._waiting[0]

    async def _send(self, wave: _Wave, requests: Iterator[ModelRequest]) -> None:
        while not self._stop.is_set and not wave.turned_away:
            request = self._first_in_line(requests)
            if request is None:
                break
            label = request.model.label
            if label not in self._tried_models or not self._live.first_answers.has_passed(request):
                # An ordinary call finds a wrong name, a rejected parameter or empty answers now, not a day later.
                self._tried_models.add(label)
                await self._live.ask_all(iter([self._waiting.popleft()]))
                continue
            if not self._has_room(wave, request):
                break
            wave.unsent[label].add(self._waiting.popleft(), self._most_cost(request))
            wave.tokens[label] += queued_tokens(request)
            if wave.unsent[label].is_full:
                await self._submit(wave, label)

        for label in list(wave.unsent):
            await self._submit(wave, label)

    def _has_room(self, wave: _Wave, request: ModelRequest) -> bool:
        context = self._context
        label = request.model.label
        queued = wave.tokens[label]
        if queued and queued + queued_tokens(request) > self._limits[label].tokens:
            return False
        unsent_cost = sum(batch.most_cost for batch in wave.unsent.values())
        most_cost = self._most_cost(request)
        # A batch may cost less than is held for it, and so make room.
        if not unsent_cost and not context.ledger.batches:
            context.stop_unless_affordable(most_cost)
        return context.affords(unsent_cost + most_cost)

    async def _submit(self, wave: _Wave, label: str) -> None:
        context = self._context
        unsent = wave.unsent.pop(label)
        requests = unsent.requests
        held = unsent.most_cost
        # Ordinary calls to other models may have spent money since these were gathered.
        while requests and not context.affords(held):
            held -= self._most_cost(requests[-1])
            self._waiting.appendleft(requests.pop())
        if not requests:
            return

        api = api_for(context, label)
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
            "held": held,
        }
        # Written first, so that a batch whose id never arrives is looked for and not paid twice.
        if self._stop.is_set or not context.record(batch):
            return

        bodies = {}
        for request in requests:
            bodies[custom_id(token, request)] = provider.body(request, provider.parameters(request))
        try:
            async with self._stop.abandoning(), provider.calling():
                batch_id = await api.submit(bodies, token)
        except Abandoned:
            return
        except (Halt, CallFailed) as error:
            await self._after_failed_submit(wave, batch, requests, error)
            return
        context.record({"event": "batch accepted", "token": token, "batch_id": batch_id})
        self._say(f"Sent batch {batch_id}: {counted(len(requests), 'call')} to {label}.")

    async def _after_failed_submit(
        self, wave: _Wave, batch: Record, requests: list[ModelRequest], error: Halt | CallFailed
    ) -> None:
        if isinstance(error, CallFailed) and (error.rate_limited or says_queue_is_full(error.message)):
            wave.turned_away.append(TurnedAway(requests, error.message, error.retry_after))
            await self._sent.close(batch)
            return
        may_have_arrived = isinstance(error, CallFailed) and error.worth_retrying
        if not may_have_arrived:
            await self._sent.close(batch)
        halt(self._context, "A batch could not be sent.", error)

    async def _fit_to_queue(self, wave: _Wave) -> None:
        """What was turned away goes first in the next wave, which is smaller."""
        refusals = {}
        for refusal in reversed(wave.turned_away):
            self._waiting.extendleft(reversed(refusal.requests))
            refusals[refusal.requests[0].model.label] = refusal
        for label, tokens in wave.tokens.items():
            limit = self._limits[label]
            if label not in refusals:
                limit.refusals_in_a_row = 0
                continue
            refusal = refusals[label]
            limit.shrink(refusal.error, tokens)
            if limit.stays_full:
                problem = f"The batch queue for {label} stays full. Resume when your other batches have ended."
                halt(self._context, problem, refusal.error)
                return
            self._say(f"The batch queue for {label} has no room for so much. Sending smaller batches, one at a time.")
            await self._stop.sleep(retry_delay(limit.refusals_in_a_row, refusal.retry_after))

    def _most_cost(self, request: ModelRequest) -> float:
        return self._context.most_cost(request, batch_price(self._context, request.model.label))
