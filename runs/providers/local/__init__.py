"""Models on this machine, through transformers. Calls in flight are decoded together, in a thread of their own."""

import asyncio
import queue
import threading
from concurrent.futures import Future
from typing import Any

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import Halt, Provider, Reply, prompt_sent
from evenhand.runs.providers.local.files import require_ml
from evenhand.runs.spec import Model

MOST_ROWS = 64


class LocalProvider(Provider):
    def __init__(self, model: Model) -> None:
        require_ml()
        super().__init__(model)
        self._waiting: queue.SimpleQueue[tuple[str, dict[str, Any], Future[Reply]] | None] = queue.SimpleQueue()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    async def ask(self, request: ModelRequest) -> Reply:
        if self._thread.ident is None:
            self._thread.start()
        parameters, reply = self.parameters(request), Future[Reply]()
        reply.set_running_or_notify_cancel()
        self._waiting.put((prompt_sent(request, parameters), parameters, reply))
        return await asyncio.wrap_future(reply)

    async def close(self) -> None:
        self._closed.set()
        self._waiting.put(None)
        if self._thread.ident is not None:
            await asyncio.to_thread(self._thread.join)

    def _work(self) -> None:
        replies: list[Future[Reply]] = []
        try:
            from evenhand.runs.providers.local.engine import Engine

            engine = Engine(self.model)
            while not self._closed.is_set():
                while engine.is_idle or not self._waiting.empty():
                    if (call := self._waiting.get()) is None:
                        return
                    replies = [*(reply for reply in replies if not reply.done()), call[2]]
                    engine.add(*call)
                engine.step()
        except Exception as error:  # Whatever torch raises, such as for want of memory, must reach the callers.
            halt = error if isinstance(error, Halt) else Halt(f"{self.model.model} failed on this machine: {error}")
            for reply in replies:
                if not reply.done():
                    reply.set_exception(halt)
            while call := self._waiting.get():
                call[2].set_exception(halt)
