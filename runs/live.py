"""Asks requests one call each, many at a time, with the one retry policy that all providers share."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext

from evenhand.runs.context import RunContext
from evenhand.runs.first_answers import FirstAnswerCheck
from evenhand.runs.grid import ModelRequest
from evenhand.runs.pacing import ATTEMPTS, LONGEST_WAIT, Abandoned, AdmissionQueue, RateLimiter, retry_delay
from evenhand.runs.providers.base import CallFailed, Halt
from evenhand.runs.providers.local import MOST_ROWS

_MOST_FAILURES_IN_A_ROW = 20


class LiveCalls:
    def __init__(self, context: RunContext) -> None:
        spec = context.spec
        self._context = context
        self._stop = context.stop_signal
        self.first_answers = FirstAnswerCheck(context)
        self._budget = AdmissionQueue()
        self._connections = asyncio.Semaphore(spec.concurrency)
        self._failures_in_a_row: Counter[str] = Counter()

        self._limiters: dict[str, RateLimiter] = {}
        self._workers = 0
        for model in spec.models:
            if model.is_local:
                self._limiters[model.label] = RateLimiter(MOST_ROWS, self._stop, first_goes_alone=False)
                self._workers += MOST_ROWS
            else:
                self._limiters[model.label] = RateLimiter(spec.concurrency, self._stop, first_goes_alone=True)
        # The remote models share the spec's concurrency.
        if not all(model.is_local for model in spec.models):
            self._workers += spec.concurrency

    @property
    def waiting_for(self) -> str:
        for label, limiter in self._limiters.items():
            if limiter.seconds_paused >= 1:
                return f"{label} is rate-limited: waiting {limiter.seconds_paused:.0f} s."
        return ""

    async def ask_all(self, requests: Iterator[ModelRequest]) -> None:
        workers = [self._worker(requests) for _ in range(self._workers)]
        await asyncio.gather(*workers)

    async def _worker(self, requests: Iterator[ModelRequest]) -> None:
        while not self._stop.is_set:
            request = next(requests, None)
            if request is None:
                return
            await self._ask(request)

    async def _ask(self, request: ModelRequest) -> None:
        """Until it is answered, has failed for good, or the run stops and leaves it unasked."""
        failures = 0
        while not self._stop.is_set:
            failure = await self._attempt(request)
            if failure is None:
                return
            if failure.rate_limited:
                self._halt_if_limited_too_long(request.model.label, failure)
                continue
            failures += 1
            if failures >= ATTEMPTS or not failure.worth_retrying:
                self._give_up(request, failure)
                return
            self._context.activity = f"Trying again: {failure.message}."
            await self._stop.sleep(retry_delay(failures - 1, failure.retry_after))

    def _halt_if_limited_too_long(self, label: str, failure: CallFailed) -> None:
        limiter = self._limiters[label]
        if limiter.seconds_limited + limiter.seconds_paused > LONGEST_WAIT:
            self._stop.set("halted", f"{label} is rate-limited for over ten minutes. Resume later. {failure.message}.")

    def _give_up(self, request: ModelRequest, failure: CallFailed) -> None:
        label = request.model.label
        self._context.record_failure(request, failure.message)
        self._failures_in_a_row[label] += 1
        if failure.unreachable or self._failures_in_a_row[label] >= _MOST_FAILURES_IN_A_ROW:
            self._stop.set("halted", f"Calls to {label} keep failing. {failure.message}.")

    async def _attempt(self, request: ModelRequest) -> CallFailed | None:
        """Waits for the rate limiter, a connection and room under the cap, and then makes one call."""
        context = self._context
        limiter = self._limiters[request.model.label]
        connection = nullcontext() if request.model.is_local else self._connections
        budget = self._budget.admitted(lambda: context.affords(self._dollars_to_hold(request)))
        async with self.first_answers.admitted(request), limiter.admitted(), connection, budget:
            held = self._dollars_to_hold(request)
            context.stop_unless_affordable(held)
            if self._stop.is_set:
                return None
            # The hold is written first, so that the cap survives a kill with calls in flight.
            if held and not context.record({"event": "hold", "held": held}):
                return None
            return await self._call(request, held)

    async def _call(self, request: ModelRequest, held: float) -> CallFailed | None:
        context = self._context
        label = request.model.label
        started = time.monotonic()
        # A local model cannot hang, and without its long answers the rest would lean to short ones.
        abandoning = nullcontext() if request.model.is_local else self._stop.abandoning()
        try:
            async with abandoning:
                reply = await context.providers[label].ask(request)
        except Abandoned:
            self._keep_hold(request, held)
            return None
        except Halt as halt:
            self._release(held)
            self._stop.set("halted", str(halt))
            return None
        except CallFailed as failure:
            self._settle(request, failure, held)
            if failure.rate_limited:
                self._limiters[label].slow_down(started, failure.retry_after)
            return failure

        context.record_answer(request, reply, context.prices[label], held)
        self.first_answers.note(request)
        context.activity = ""
        self._limiters[label].speed_up()
        self._failures_in_a_row[label] = 0
        return None

    def _dollars_to_hold(self, request: ModelRequest) -> float:
        if self._context.spec.max_cost is None:
            return 0
        return self._most_cost(request)

    def _most_cost(self, request: ModelRequest) -> float:
        return self._context.most_cost(request, self._context.prices[request.model.label])

    def _settle(self, request: ModelRequest, failure: CallFailed, held: float) -> None:
        if failure.billed:
            self._context.record_billed(request, failure.billed, self._context.prices[request.model.label], held)
        elif failure.maybe_billed:
            self._keep_hold(request, held)
        else:
            self._release(held)

    def _keep_hold(self, request: ModelRequest, held: float) -> None:
        """For a call that may be billed. A run with no cap held nothing for it, but may be given a cap later."""
        most_cost = self._most_cost(request)
        if most_cost and not held:
            self._context.record({"event": "hold", "held": most_cost})

    def _release(self, held: float) -> None:
        if held:
            self._context.record({"event": "hold", "held": -held})
