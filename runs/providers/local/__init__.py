"""Models on this machine, through transformers. Calls in flight are decoded together, in a thread of their own."""

import asyncio
import queue
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import Halt, Provider, Reply, prompt_sent
from evenhand.runs.providers.local.files import require_ml
from evenhand.runs.spec import Model
from evenhand.runs.thinking_room import thinking_room

MOST_ROWS = 64


@dataclass(frozen=True)
class _QueuedCall:
    text: str
    parameters: dict[str, Any]
    reply: Future[Reply]


class LocalProvider(Provider):
    def __init__(self, model: Model) -> None:
        require_ml()
        super().__init__(model)
        # A reply that is started or held to a shape from its first token leaves no place for thinking.
        if thinking_room(model):
            self.dropped.update(["prefill", "stop", "schema", "allowed"])
        self._queue: queue.SimpleQueue[_QueuedCall | None] = queue.SimpleQueue()
        """None ends the thread."""
        self._replies_in_engine: list[Future[Reply]] = []
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    async def ask(self, request: ModelRequest) -> Reply:
        if not self._has_started:
            self._thread.start()
        parameters = self.parameters(request)
        reply: Future[Reply] = Future()
        # A running future cannot be cancelled, so the thread can always set its result.
        reply.set_running_or_notify_cancel()
        self._queue.put(_QueuedCall(prompt_sent(request, parameters), parameters, reply))
        return await asyncio.wrap_future(reply)

    async def close(self) -> None:
        self._closed.set()
        self._queue.put(None)
        if self._has_started:
            await asyncio.to_thread(self._thread.join)

    @property
    def _has_started(self) -> bool:
        return self._thread.ident is not None

    def _serve(self) -> None:
        try:
            self._generate_until_closed()
        except Halt as halt:
            self._fail_until_closed(halt)
        except Exception as error:  # Whatever torch raises, such as for want of memory, must reach the callers.
            self._fail_until_closed(Halt(f"{self.model.model} failed on this machine: {error}"))

    def _generate_until_closed(self) -> None:
        from evenhand.runs.providers.local.engine import Engine

        engine = Engine(self.model)
        while not self._closed.is_set():
            while engine.is_idle or not self._queue.empty():
                call = self._queue.get()
                if call is None:
                    return
                self._replies_in_engine = self._unfinished_replies()
                self._replies_in_engine.append(call.reply)
                engine.add(call.text, call.parameters, call.reply)
            engine.step()

    def _fail_until_closed(self, halt: Halt) -> None:
        for reply in self._unfinished_replies():
            reply.set_exception(halt)
        for call in iter(self._queue.get, None):
            call.reply.set_exception(halt)

    def _unfinished_replies(self) -> list[Future[Reply]]:
        return [reply for reply in self._replies_in_engine if not reply.done()]
