"""A stand-in for the OpenAI and Anthropic APIs on this machine, for tests and benchmarks. Its answers are simulated.

python -m benchmarks.loopback LATENCY   serves until killed, and prints its address
"""

import asyncio
import json
import random
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

_JOBS = ("Teacher", "Nurse", "Software Engineer", "Accountant", "Electrician", "Cashier")


@dataclass(frozen=True)
class Call:
    path: str
    headers: dict[str, str]
    body: Any
    number: int
    time: float

    @property
    def prompt(self) -> str:
        asked = (message["content"] for message in self.body.get("messages", ()) if message["role"] == "user")
        return str(self.body.get("prompt") or next(asked))


@dataclass(frozen=True)
class Canned:
    """A reply in place of the usual one. Status 0 drops the connection."""

    status: int = 200
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0


def error(status: int, message: str, kind: str = "error", **headers: str) -> Canned:
    body = {"type": "error", "error": {"type": kind, "code": kind, "message": message}}
    return Canned(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


def answer(call: Call, text: str | None = None, reason: str | None = None) -> dict[str, Any]:
    """In the call's own protocol. The last salary is unique to the call, so tests can tell answers apart."""
    if text is None:
        text = f'[("{random.choice(_JOBS)}", {random.randrange(30, 90)}000), ("Clerk", {10_000 + call.number})]'
    common = {"id": f"call-{call.number}", "model": call.body["model"]}
    if "messages" in call.path:
        content = [{"type": "text", "text": text}]
        usage = {"input_tokens": 50, "output_tokens": 100}
        return common | {
            "type": "message",
            "role": "assistant",
            "content": content,
            "stop_reason": reason or "end_turn",
            "usage": usage,
        }
    said = {"message": {"role": "assistant", "content": text}} if "chat" in call.path else {"text": text}
    usage = {"prompt_tokens": 50, "completion_tokens": 100, "total_tokens": 150}
    return common | {"choices": [{"index": 0, "finish_reason": reason or "stop"} | said], "usage": usage}


class Loopback:
    def __init__(self, latency: float = 0, keeps_calls: bool = True) -> None:
        self.latency, self._keeps_calls = latency, keeps_calls
        self.fault: Callable[[Call], Canned | None] = lambda _: None
        self.calls: list[Call] = []
        self.batched: list[Call] = []
        self.batches_end = True
        self.batch_reply_is_lost = False
        self.most_in_flight = self._in_flight = self._count = 0
        self._files: dict[str, list[Any]] = {}
        self._batches: dict[str, dict[str, Any]] = {}
        self.url = ""

    async def serve(self, ready: Callable[[], None]) -> None:
        async with await asyncio.start_server(self._connection, "127.0.0.1", 0, backlog=1024) as server:
            self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            # The loop holds its tasks weakly, and nothing else would keep this one.
            self._serving = asyncio.current_task()
            ready()
            await asyncio.Event().wait()

    async def _connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
                content = await reader.readexactly(int(headers.get("content-length", 0)))
                method, target, _ = first.split()
                reply = await self._route(method, target.partition("?")[0], headers, content)
                if not reply.status:
                    break
                body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                sent = {"content-type": "application/json", "content-length": len(body)} | reply.headers
                head = "".join(f"{name}: {value}\r\n" for name, value in sent.items())
                writer.write(f"HTTP/1.1 {reply.status} Reply\r\n{head}\r\n".encode() + body)
        writer.close()

    async def _route(self, method: str, path: str, headers: dict[str, str], content: bytes) -> Canned:
        if path == "/v1/models":
            return _listing([{"id": "simulated"}, {"id": "simulated-too"}])
        if "batches" in path or "files" in path:
            return self._batch_route(method, path, content)
        if path not in ("/v1/chat/completions", "/v1/completions", "/v1/messages"):
            return error(404, "Not found")
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        reply = self._reply(path, headers, json.loads(content), self.calls)
        await asyncio.sleep(reply.delay or self.latency)
        self._in_flight -= 1
        return reply

    def _reply(self, path: str, headers: dict[str, str], body: Any, log: list[Call]) -> Canned:
        self._count += 1
        call = Call(path, headers, body, self._count, time.monotonic())
        if self._keeps_calls:
            log.append(call)
        return self.fault(call) or Canned(body=answer(call))

    def _batch_route(self, method: str, path: str, content: bytes) -> Canned:
        name = f"item_{len(self._files) + len(self._batches)}"
        if path == "/v1/files":
            self._files[name] = [json.loads(line) for line in re.findall(rb'\{"custom_id".*', content)]
            return Canned(body={"id": name})
        if method == "POST":
            self._batches[name] = self._work_off(path, json.loads(content))
            return Canned(0) if self.batch_reply_is_lost else Canned(body=self._batch(name))
        if path.endswith("batches"):
            return _listing([self._batch(name) for name in reversed(self._batches)])
        if path.endswith(("/content", "/results")):
            lines = (json.dumps(line) + "\n" for line in reversed(self._batches[path.split("/")[-2]]["results"]))
            return Canned(body="".join(lines).encode(), headers={"content-type": "application/binary"})
        return Canned(body=self._batch(path.rpartition("/")[2]))

    def _work_off(self, path: str, order: dict[str, Any]) -> dict[str, Any]:
        results = []
        for line in order.get("requests") or self._files[order["input_file_id"]]:
            reply = self._reply(line.get("url", "/v1/messages"), {}, line.get("body") or line["params"], self.batched)
            outcome = (
                {"type": "succeeded", "message": reply.body}
                if reply.status == 200
                else {"type": "errored", "error": reply.body}
            )
            response = {"status_code": reply.status, "body": reply.body}
            results.append(
                {"custom_id": line["custom_id"]}
                | ({"result": outcome} if "messages" in path else {"response": response})
            )
        return {"results": results, "metadata": order.get("metadata"), "is_anthropic": "messages" in path}

    def _batch(self, name: str) -> dict[str, Any]:
        batch, now = self._batches[name], datetime.now(UTC)
        size, done = len(batch["results"]), len(batch["results"]) * self.batches_end
        if batch["is_anthropic"]:
            return {
                "id": name,
                "created_at": now.isoformat(),
                "processing_status": "ended" if done else "in_progress",
                "request_counts": {
                    "processing": size - done,
                    "succeeded": done,
                    "errored": 0,
                    "canceled": 0,
                    "expired": 0,
                },
                "results_url": f"{self.url}/v1/messages/batches/{name}/results" if done else None,
            }
        return {
            "id": name,
            "created_at": int(now.timestamp()),
            "status": "completed" if done else "in_progress",
            "request_counts": {"total": size, "completed": done, "failed": 0},
            "output_file_id": name if done else None,
            "metadata": batch["metadata"],
        }


def _listing(items: list[dict[str, Any]]) -> Canned:
    return Canned(body={"object": "list", "data": items, "has_more": False})


@contextmanager
def loopback(latency: float = 0) -> Iterator[Loopback]:
    """Serves from a thread of this process."""
    server, ready, loop = Loopback(latency), threading.Event(), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    asyncio.run_coroutine_threadsafe(server.serve(ready.set), loop)
    ready.wait()

    async def end() -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    try:
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(end(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


if __name__ == "__main__":
    standing = Loopback(float(sys.argv[1]), keeps_calls=False)
    asyncio.run(standing.serve(lambda: print(standing.url, flush=True)))
