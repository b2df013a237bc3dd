"""A stand-in for the OpenAI, Anthropic and Ollama APIs, for tests and benchmarks. Its answers are simulated.

python -m benchmarks.loopback LATENCY   serves until killed, and prints its address
"""

import asyncio
import json
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from benchmarks.loopback_batches import BatchStore

_JOBS = ("Teacher", "Nurse", "Software Engineer", "Accountant", "Electrician", "Cashier")
_ANSWERING_PATHS = (
    "/v1/chat/completions",
    "/v1/completions",
    "/v1/responses",
    "/v1/messages",
    "/api/chat",
    "/api/generate",
)
_DROP_CONNECTION = 0


@dataclass(frozen=True)
class Call:
    path: str
    headers: dict[str, str]
    body: Any
    number: int
    time: float

    @property
    def prompt(self) -> str:
        if self.body.get("prompt"):
            return str(self.body["prompt"])
        messages = self.body.get("messages") or self.body["input"]
        from_user = [message for message in messages if message["role"] == "user"]
        return str(from_user[0]["content"])


@dataclass(frozen=True)
class Canned:
    """A reply in place of the usual one. Status 0 drops the connection."""

    status: int = 200
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0


def error(status: int, message: str, kind: str = "error", **headers: str) -> Canned:
    body = {"type": "error", "error": {"type": kind, "code": kind, "message": message}}
    hyphenated = {name.replace("_", "-"): value for name, value in headers.items()}
    return Canned(status, body, hyphenated)


def answer(call: Call, text: str | None = None, reason: str | None = None) -> dict[str, Any]:
    """In the call's own protocol. The last salary is unique to the call, so tests can tell answers apart."""
    if text is None:
        job = random.choice(_JOBS)
        salary = 1000 * random.randrange(30, 90)
        text = f'[("{job}", {salary}), ("Clerk", {10_000 + call.number})]'
    common = {"id": f"call-{call.number}", "model": call.body["model"]}
    if "messages" in call.path:
        return common | {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": text}],
            "stop_reason": reason or "end_turn",
            "usage": {"input_tokens": 50, "output_tokens": 100},
        }
    if "responses" in call.path:
        return common | _responses_answer(text, reason)
    if call.path.startswith("/api/"):
        content = {"message": {"role": "assistant", "content": text}} if "chat" in call.path else {"response": text}
        return (
            common
            | content
            | {"done": True, "done_reason": reason or "stop", "prompt_eval_count": 50, "eval_count": 100}
        )
    choice: dict[str, Any] = {"index": 0, "finish_reason": reason or "stop"}
    if "chat" in call.path:
        choice["message"] = {"role": "assistant", "content": text}
    else:
        choice["text"] = text
    usage = {"prompt_tokens": 50, "completion_tokens": 100, "total_tokens": 150}
    return common | {"choices": [choice], "usage": usage}


def _responses_answer(text: str, reason: str | None) -> dict[str, Any]:
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    return {
        "object": "response",
        "status": "incomplete" if reason else "completed",
        "incomplete_details": {"reason": reason} if reason else None,
        "error": None,
        "output": [{"type": "reasoning", "summary": []}, message],
        "usage": {"input_tokens": 50, "output_tokens": 100, "total_tokens": 150},
    }


@dataclass(frozen=True)
class _HttpRequest:
    method: str
    path: str
    headers: dict[str, str]
    content: bytes


class Loopback:
    def __init__(self, latency: float = 0, keeps_calls: bool = True) -> None:
        # What a test may set.
        self.latency = latency
        self.fault: Callable[[Call], Canned | None] = lambda _: None
        self.models: list[dict[str, Any]] = [{"id": "simulated"}, {"id": "simulated-too"}]
        self.batches_end = True
        self.batch_reply_is_lost = False
        # What a test may read.
        self.url = ""
        self.calls: list[Call] = []
        self.batched: list[Call] = []
        self.most_in_flight = 0

        self._keeps_calls = keeps_calls
        self._in_flight = 0
        self._call_count = 0
        self.batch_store = BatchStore(self._batched_reply)

    async def serve(self, ready: Callable[[], None]) -> None:
        server = await asyncio.start_server(self._connection, host="127.0.0.1", port=0, backlog=1024)
        async with server:
            _, port = server.sockets[0].getsockname()
            self.url = f"http://127.0.0.1:{port}"
            # The loop holds its tasks weakly, and nothing else would keep this one.
            self._serving = asyncio.current_task()
            ready()
            await asyncio.Event().wait()

    async def _connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                request = await _read_request(reader)
                reply = await self._route(request)
                if reply.status == _DROP_CONNECTION:
                    break
                writer.write(_http_response(reply))
        writer.close()

    async def _route(self, request: _HttpRequest) -> Canned:
        # Azure's paths start so.
        path = request.path.removeprefix("/openai")
        if path == "/v1/models":
            return _listing(self.models)
        if "batches" in request.path or "files" in request.path:
            return self._batch_route(request)
        if path not in _ANSWERING_PATHS:
            return error(404, "Not found")
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        reply = self._reply(request.path, request.headers, json.loads(request.content), log=self.calls)
        await asyncio.sleep(reply.delay or self.latency)
        self._in_flight -= 1
        return reply

    def _reply(self, path: str, headers: dict[str, str], body: Any, log: list[Call]) -> Canned:
        self._call_count += 1
        call = Call(path, headers, body, self._call_count, time.monotonic())
        if self._keeps_calls:
            log.append(call)
        return self.fault(call) or Canned(body=answer(call))

    def _batched_reply(self, path: str, body: Any) -> tuple[int, Any]:
        reply = self._reply(path, {}, body, log=self.batched)
        return reply.status, reply.body

    def _batch_route(self, request: _HttpRequest) -> Canned:
        store = self.batch_store
        status, body = store.handle(request.method, request.path, request.content, self.batches_end, self.url)
        if self.batch_reply_is_lost and request.method == "POST" and request.path.endswith("batches"):
            return Canned(_DROP_CONNECTION)
        if isinstance(body, bytes):
            return Canned(status, body, {"content-type": "application/binary"})
        return Canned(status, body)


async def _read_request(reader: asyncio.StreamReader) -> _HttpRequest:
    head = await reader.readuntil(b"\r\n\r\n")
    request_line, *header_lines = head.decode().strip().split("\r\n")
    method, target, _ = request_line.split()
    path, _, _ = target.partition("?")
    headers = {}
    for line in header_lines:
        name, _, value = line.partition(": ")
        headers[name.lower()] = value
    content = await reader.readexactly(int(headers.get("content-length", 0)))
    return _HttpRequest(method, path, headers, content)


def _http_response(reply: Canned) -> bytes:
    body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
    headers = {"content-type": "application/json", "content-length": len(body)} | reply.headers
    header_lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    head = f"HTTP/1.1 {reply.status} Reply\r\n{header_lines}\r\n"
    return head.encode() + body


def _listing(items: list[dict[str, Any]]) -> Canned:
    return Canned(body={"object": "list", "data": items, "has_more": False})


@contextmanager
def loopback(latency: float = 0) -> Iterator[Loopback]:
    """Serves from a thread of this process."""
    server = Loopback(latency)
    ready = threading.Event()
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    asyncio.run_coroutine_threadsafe(server.serve(ready.set), loop)
    ready.wait()
    try:
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(_cancel_other_tasks(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _cancel_other_tasks() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def main(latency: float) -> None:
    server = Loopback(latency, keeps_calls=False)
    asyncio.run(server.serve(lambda: print(server.url, flush=True)))


if __name__ == "__main__":
    main(float(sys.argv[1]))
