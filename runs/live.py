"""Asks requests one call each, many at a time, with the one retry policy that all providers share."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack

from evenhand.runs.grid import ModelRequest
from evenhand.runs.pacing import Gate, Pace, backoff
from evenhand.runs.providers.base import CallFailed, Halt
from evenhand.runs.providers.local import MOST_ROWS
from evenhand.runs.work import Work

ATTEMPTS = 5
LONGEST_WAIT = 600
_MOST_FAILURES_IN_A_ROW = 20


class LiveCalls:
    def __init__(self, work: Work) -> None:
        self._work, self._budget, self._network = work, Gate(), asyncio.Semaphore(work.spec.concurrency)
        is_local = {model.label: model.provider == "local" for model in work.spec.models}
        self._paces = {
            label: Pace(MOST_ROWS if local else work.spec.concurrency, not local, work.brake)
            for label, local in is_local.items()
        }
        self._workers = MOST_ROWS * sum(is_local.values()) + work.spec.concurrency * (not all(is_local.values()))

    @property
    def waiting_for(self) -> str:
        paused = (
            f"{label} is rate-limited: waiting {pace.seconds_paused:.0f} s."
            for label, pace in self._paces.items()
            if pace.seconds_paused >= 1
        )
        return next(paused, "")

    async def ask_all(self, requests: Iterator[ModelRequest]) -> None:
        async def worker() -> None:
            while not self._work.brake.is_on and (request := next(requests, None)):
                await self._settle(request)

        await asyncio.gather(*(worker() for _ in range(self._workers)))

    async def _settle(self, request: ModelRequest) -> None:
        """Until it is answered, has failed for good, or the run stops and leaves it unasked."""
        work, pace, failures = self._work, self._paces[request.model.label], 0
        while not work.brake.is_on:
            if not (failure := await self._attempt(request, pace)):
                return
            if failure.rate_limited:
                waited = time.monotonic() - (pace.limited_since or time.monotonic())
                if waited + pace.seconds_paused > LONGEST_WAIT:
                    reason = f"{request.model.label} is rate-limited for over ten minutes. Resume later."
                    work.brake.pull("halted", f"{reason} {failure.message}.")
            elif failure.worth_retrying and (failures := failures + 1) < ATTEMPTS:
                work.activity = f"Trying again: {failure.message}."
                await work.brake.rest(max(backoff(failures - 1), min(failure.retry_after or 0, LONGEST_WAIT)))
            else:
                work.failed(request, failure.message)
                pace.failures_in_a_row += 1
                if failure.unreachable or pace.failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                    work.brake.pull("halted", f"Calls to {request.model.label} keep failing. {failure.message}.")
                return

    async def _attempt(self, request: ModelRequest, pace: Pace) -> CallFailed | None:
        work, price = self._work, self._work.prices[request.model.label]
        most = price.most(request) if price and work.spec.max_cost is not None else 0
        async with AsyncExitStack() as leaving:
            await pace.enter()
            leaving.callback(pace.leave)
            if request.model.provider != "local":
                await leaving.enter_async_context(self._network)
            await self._budget.enter(lambda: work.affords(most))
            leaving.callback(self._budget.leave)
            if not work.affords(most):
                work.reach_cap(most)
            # The hold is written first, so that the cap survives a kill with calls in flight.
            if work.brake.is_on or (most and not work.record({"event": "hold", "held": most})):
                return None
            started = time.monotonic()
            try:
                reply = await work.providers[request.model.label].ask(request)
            except Halt as halt:
                self._release(most)
                work.brake.pull("halted", str(halt))
            except CallFailed as failure:
                self._release(0 if failure.maybe_billed else most)
                if failure.rate_limited:
                    pace.slow_down(started, failure.retry_after)
                return failure
            else:
                work.answered(request, reply, price, most)
                work.activity = ""
                pace.succeeded()
            return None

    def _release(self, held: float) -> None:
        if held:
            self._work.record({"event": "hold", "held": -held})
