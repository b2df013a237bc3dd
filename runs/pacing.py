"""When a call may start: within what the provider tolerates, and within the spending cap."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import suppress

FIRST_BACKOFF = 0.5
_LONGEST_BACKOFF = 30


def backoff(attempt: int) -> float:
    """Doubles each time, and is spread so that calls that failed together do not return together."""
    return min(_LONGEST_BACKOFF, FIRST_BACKOFF * 2.0 ** min(attempt, 10)) * random.uniform(0.5, 1)


class Brake:
    """Ends a run. Calls in flight are paid for, so they finish; nothing new starts."""

    def __init__(self) -> None:
        self._pulled = asyncio.Event()
        self.state = self.message = ""

    @property
    def is_on(self) -> bool:
        return self._pulled.is_set()

    def pull(self, state: str, message: str = "") -> None:
        if not self.is_on or (state == "halted" and self.state != "halted"):
            self.state, self.message = state, message
        self._pulled.set()

    async def rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._pulled.wait()


class Gate:
    """Lets calls through in the order in which they came, which keeps the rounds in order."""

    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self._left = asyncio.Event()
        self.inside = 0

    async def enter(self, is_open: Callable[[], bool]) -> None:
        """Waits for calls to leave until it is open, or empty."""
        async with self._queue:
            while self.inside and not is_open():
                self._left.clear()
                await self._left.wait()
            self.inside += 1

    def leave(self) -> None:
        self.inside -= 1
        self._left.set()


class Pace:
    """One model's calls in flight. A rate limit halves them and pauses all; each success wins a little back."""

    def __init__(self, most: int, cautious: bool, brake: Brake) -> None:
        self._most, self._brake, self._gate = most, brake, Gate()
        # One call goes alone, so that a wrong key or a rejected parameter is met once.
        self._limit, self._is_first = (1.0 if cautious else float(most)), cautious
        self._paused_until = self._last_slowed = 0.0
        self.limited_since: float | None = None
        self.failures_in_a_row = 0

    @property
    def seconds_paused(self) -> float:
        return max(0.0, self._paused_until - time.monotonic())

    async def enter(self) -> None:
        await self._gate.enter(lambda: self._gate.inside + 1 <= self._limit)
        while self.seconds_paused and not self._brake.is_on:
            await self._brake.rest(self.seconds_paused)

    def leave(self) -> None:
        self._end_caution()
        self._gate.leave()

    def succeeded(self) -> None:
        self._limit = min(self._most, self._limit + 1 / self._limit)
        self.limited_since, self.failures_in_a_row = None, 0

    def slow_down(self, started: float, retry_after: float | None) -> None:
        self._end_caution()
        now = time.monotonic()
        # With no word from the provider, it waits as long again as the limit has lasted.
        seconds = retry_after or min(_LONGEST_BACKOFF, now - (self.limited_since or now) + backoff(0))
        # Calls that were already out when the last refusal came tell nothing new.
        if started >= self._last_slowed:
            self._limit, self._last_slowed = max(1, self._limit / 2), now
        self._paused_until = max(self._paused_until, now + seconds)
        self.limited_since = self.limited_since or now

    def _end_caution(self) -> None:
        if self._is_first:
            self._limit, self._is_first = self._most, False
