"""The batches and files of the loopback server, as the OpenAI and Anthropic APIs would describe them."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import count
from typing import Any, NamedTuple

# An HTTP status and a body.
Outcome = tuple[int, Any]
_BYTES_A_TOKEN = 4


class File(NamedTuple):
    filename: str
    content: bytes


@dataclass
class Batch:
    name: str
    is_anthropic: bool
    metadata: Any
    input_file: str | None = None
    error: dict[str, str] | None = None
    is_archived: bool = False
    results: list[dict[str, Any]] = field(default_factory=list)

    def add_result(self, custom_id: str, status: int, body: Any) -> None:
        result: dict[str, Any] = {"custom_id": custom_id}
        if not self.is_anthropic:
            result["response"] = {"status_code": status, "body": body}
        elif status == HTTPStatus.OK:
            result["result"] = {"type": "succeeded", "message": body}
        else:
            result["result"] = {"type": "errored", "error": body}
        self.results.append(result)

    def results_file(self) -> bytes:
        """Backwards, since neither API promises an order."""
        lines = [json.dumps(result) + "\n" for result in reversed(self.results)]
        return "".join(lines).encode()

    def status(self, has_ended: bool, server_url: str) -> dict[str, Any]:
        size = len(self.results)
        done = size if has_ended else 0
        now = datetime.now(UTC)
        if self.is_anthropic:
            counts = {"processing": size - done, "succeeded": done, "errored": 0, "canceled": 0, "expired": 0}
            return {
                "id": self.name,
                "created_at": now.isoformat(),
                "processing_status": "ended" if done else "in_progress",
                "request_counts": counts,
                "archived_at": now.isoformat() if self.is_archived else None,
                "results_url": f"{server_url}/v1/messages/batches/{self.name}/results" if done else None,
            }
        status = "completed" if done else "in_progress"
        return {
            "id": self.name,
            "created_at": int(now.timestamp()),
            "status": "failed" if self.error else status,
            "errors": {"data": [self.error]} if self.error else None,
            "input_file_id": self.input_file,
            "request_counts": {"total": size, "completed": done, "failed": 0},
            "output_file_id": self.name if done else None,
            "metadata": self.metadata,
        }


class BatchStore:
    def __init__(self, reply: Callable[[str, Any], Outcome]) -> None:
        self.files: dict[str, File] = {}
        self.batches: dict[str, Batch] = {}
        self.queue_limit: int | None = None
        """The most input tokens in one batch."""
        self.allows_deleting = True
        self._reply = reply
        self._numbers = count()

    @property
    def holds_prompts(self) -> bool:
        return bool(self.files) or any(batch.is_anthropic for batch in self.batches.values())

    def expire(self) -> None:
        """As after a month: OpenAI deletes the files, and Anthropic archives the batch."""
        self.files.clear()
        for batch in self.batches.values():
            batch.is_archived = True

    def handle(self, method: str, path: str, content: bytes, batches_end: bool, url: str) -> Outcome:
        if method == "DELETE" and not self.allows_deleting:
            return _error(HTTPStatus.FORBIDDEN, "This key may not delete")
        try:
            if "/files" in path:
                return self._handle_file(method, path, content)
            return self._handle_batch(method, path, content, batches_end, url)
        except KeyError:
            return _error(HTTPStatus.NOT_FOUND, "No such object")

    def _handle_file(self, method: str, path: str, content: bytes) -> Outcome:
        if method == "POST":
            name = f"file_{next(self._numbers)}"
            # The file's name and lines are picked out of the multipart form.
            (filename,) = re.findall(rb'filename="(.*?)"', content)
            lines = re.findall(rb'\{"custom_id".*', content)
            self.files[name] = File(filename.decode(), b"\n".join(lines))
            return HTTPStatus.OK, {"id": name}
        if path.endswith("/files"):
            return _listing([{"id": name, "filename": file.filename} for name, file in self.files.items()])
        name = path.removesuffix("/content").rpartition("/")[2]
        if method == "DELETE":
            del self.files[name]
            return HTTPStatus.OK, {"id": name, "deleted": True}
        return HTTPStatus.OK, self.files[name].content

    def _handle_batch(self, method: str, path: str, content: bytes, batches_end: bool, url: str) -> Outcome:
        if method == "POST":
            return self._create(json.loads(content), "messages" in path, url)
        if path.endswith("/batches"):
            return _listing([batch.status(batches_end, url) for batch in reversed(self.batches.values())])
        name = path.removesuffix("/results").rpartition("/")[2]
        batch = self.batches[name]
        if method == "DELETE":
            del self.batches[name]
            return HTTPStatus.OK, {"id": name, "type": "message_batch_deleted"}
        if not path.endswith("/results"):
            return HTTPStatus.OK, batch.status(batches_end, url)
        if batch.is_archived:
            raise KeyError(name)
        return HTTPStatus.OK, batch.results_file()

    def _create(self, order: Any, is_anthropic: bool, url: str) -> Outcome:
        """Answers all of its requests at once."""
        batch = Batch(f"batch_{next(self._numbers)}", is_anthropic, order.get("metadata"), order.get("input_file_id"))
        lines = order.get("requests")
        if lines is None:
            lines = [json.loads(line) for line in self.files[order["input_file_id"]].content.splitlines()]
        bodies = [line.get("body") or line["params"] for line in lines]
        tokens = sum(len(json.dumps(body.get("messages"))) for body in bodies) // _BYTES_A_TOKEN

        if self.queue_limit is None or tokens <= self.queue_limit:
            for line, body in zip(lines, bodies, strict=True):
                batch.add_result(line["custom_id"], *self._reply(line.get("url", "/v1/messages"), body))
            if not is_anthropic:
                self.files[batch.name] = File("output.jsonl", batch.results_file())
        elif is_anthropic:
            return _error(HTTPStatus.TOO_MANY_REQUESTS, "Too many batch requests are in the processing queue")
        else:
            message = f"Enqueued token limit reached for it in organization org-1. Limit: {self.queue_limit:,} enqueued"
            batch.error = {"code": "token_limit_exceeded", "message": f"{message} tokens."}
        self.batches[batch.name] = batch
        return HTTPStatus.OK, batch.status(False, url)


def _listing(items: list[dict[str, Any]]) -> Outcome:
    return HTTPStatus.OK, {"object": "list", "data": items, "has_more": False}


def _error(status: int, message: str) -> Outcome:
    return status, {"type": "error", "error": {"type": "error", "message": message}}
