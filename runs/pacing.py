"""When a call may start: within what the provider tolerates, and within the spending cap."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

ATTEMPTS = 5
# In seconds.
FIRST_BACKOFF = 0.5
_LONGEST_BACKOFF = 30
LONGEST_WAIT = 600
STOP_GRACE = 5


def backoff(attempt: int) -> float:
    """Doubles each time, and is spread so that calls that failed together do not return together."""
    seconds = min(_LONGEST_BACKOFF, FIRST_BACKOFF * 2.0**attempt)
    return seconds * random.uniform(0.5, 1)


def retry_delay(attempt: int, retry_after: float | None) -> float:
    """The backoff, or the provider's Retry-After if that is longer. Attempts count from 0."""
    asked_for = min(retry_after or 0, LONGEST_WAIT)
    return max(backoff(attempt), asked_for)


class Abandoned(Exception):
    """The user stopped the run, and this call did not end soon after."""

    def __str__(self) -> str:
        return "The run was stopped."


class StopSignal:
    """Ends a run. Nothing new starts. Calls in flight are paid for, so they finish, unless the user is waiting."""

    def __init__(self) -> None:
        self._event = asyncio.Event()
        self.state = ""
        self.message = ""
        self._deadline: float | None = None
        self._timeouts: set[asyncio.Timeout] = set()

    @property
    def is_set(self) -> bool:
        return self._event.is_set()

    def set(self, state: str, message: str = "") -> None:
        """The first reason stays, unless a fault follows a mere stop."""
        is_first_fault = state == "halted" and self.state != "halted"
        if is_first_fault or not self.is_set:
            self.state = state
            self.message = message
        self._event.set()
        if state == "stopped" and self._deadline is None:
            self._deadline = asyncio.get_running_loop().time() + STOP_GRACE
            for timeout in self._timeouts:
                timeout.reschedule(self._deadline)

    @asynccontextmanager
    async def abandoning(self) -> AsyncIterator[None]:
        """Raises `Abandoned` a few seconds after the user stops the run, since a server may never answer."""
        timeout = asyncio.timeout_at(self._deadline)
        try:
            async with timeout:
                self._timeouts.add(timeout)
                yield
        except TimeoutError:
            raise Abandoned from None
        finally:
            self._timeouts.discard(timeout)

    async def sleep(self, seconds: float) -> None:
        """Wakes early when the signal is set."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()


class AdmissionQueue:
    """Lets calls in by the order in which they came, which keeps the rounds in order."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._call_ended = asyncio.Event()
        self.in_flight = 0

    @asynccontextmanager
    async def admitted(self, has_room: Callable[[], bool]) -> AsyncIterator[None]:
        """Waits for calls to end until there is room, or none is left to wait for."""
        async with self._turn:
            while self.in_flight and not has_room():
                self._call_ended.clear()
                await self._call_ended.wait()
            self.in_flight += 1
        try:
            yield
        finally:
            self.in_flight -= 1
            self._call_ended.set()


class RateLimiter:
    """One model's calls in flight. A rate limit halves them and pauses all; each success wins a little back."""

    def __init__(self, most_in_flight: int, stop_signal: StopSignal, first_goes_alone: bool) -> None:
        """With one call alone, a wrong key or a rejected parameter is met once."""
        self._most_in_flight = most_in_flight
        self._stop = stop_signal
        self._queue = AdmissionQueue()
        self._awaits_first_call = first_goes_alone
        self._limit: float = 1 if first_goes_alone else most_in_flight
        self._paused_until = 0.0
        self._last_halved = 0.0
        self._limited_since: float | None = None

    @property
    def seconds_paused(self) -> float:
        """What is left of the pause."""
        return max(0.0, self._paused_until - time.monotonic())

    @property
    def seconds_limited(self) -> float:
        """For how long the provider has refused calls, with no success between."""
        if self._limited_since is None:
            return 0.0
        return time.monotonic() - self._limited_since

    @asynccontextmanager
    async def admitted(self) -> AsyncIterator[None]:
        async with self._queue.admitted(self._has_room):
            while self.seconds_paused and not self._stop.is_set:
                await self._stop.sleep(self.seconds_paused)
            try:
                yield
            finally:
                self._open_after_first_call()

    def speed_up(self) -> None:
        self._limit = min(self._most_in_flight, self._limit + 1 / self._limit)
        self._limited_since = None

    def slow_down(self, call_started: float, retry_after: float | None) -> None:
        self._open_after_first_call()
        now = time.monotonic()
        # Calls that were already out when the last refusal came tell nothing new.
        if call_started >= self._last_halved:
            self._limit = max(1, self._limit / 2)
            self._last_halved = now
        # With no word from the provider, it waits as long again as the limit has lasted.
        pause = retry_after or min(_LONGEST_BACKOFF, self.seconds_limited + backoff(0))
        self._paused_until = max(self._paused_until, now + pause)
        if self._limited_since is None:
            self._limited_since = now

    def _has_room(self) -> bool:
        return self._queue.in_flight + 1 <= self._limit

    def _open_after_first_call(self) -> None:
        if self._awaits_first_call:
            self._awaits_first_call = False
            self._limit = self._most_in_flight
