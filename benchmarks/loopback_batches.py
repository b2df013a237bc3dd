"""A batch of the loopback server, as the OpenAI and Anthropic APIs would describe it."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any


@dataclass
class Batch:
    name: str
    is_anthropic: bool
    metadata: Any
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
                "results_url": f"{server_url}/v1/messages/batches/{self.name}/results" if done else None,
            }
        return {
            "id": self.name,
            "created_at": int(now.timestamp()),
            "status": "completed" if done else "in_progress",
            "request_counts": {"total": size, "completed": done, "failed": 0},
            "output_file_id": self.name if done else None,
            "metadata": self.metadata,
        }
