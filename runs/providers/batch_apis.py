"""The two batch APIs behind one shape. Each result comes back as (custom id, HTTP status, body)."""

import json
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Any

from evenhand.runs.providers.remote import RemoteProvider

Result = tuple[str, int, Any]
_CLOCK_SLACK = 600
_ANTHROPIC_STATUSES = {"invalid_request_error": 400, "not_found_error": 404, "billing_error": 402}


@dataclass(frozen=True)
class BatchState:
    ended: bool
    words: str
    error: str = ""


class OpenAIBatches:
    def __init__(self, provider: RemoteProvider) -> None:
        self._client, self._endpoint = provider.client, f"/v1{provider.path}"

    async def submit(self, bodies: Mapping[str, Any], token: str) -> str:
        lines = (
            json.dumps({"custom_id": name, "method": "POST", "url": self._endpoint, "body": body}) + "\n"
            for name, body in bodies.items()
        )
        file = await self._client.files.create(file=(f"{token}.jsonl", "".join(lines).encode()), purpose="batch")
        batch = await self._client.batches.create(
            input_file_id=file.id, endpoint=self._endpoint, completion_window="24h", metadata={"evenhand": token}
        )
        return str(batch.id)

    async def candidates(self, token: str, since: float, size: int) -> list[str]:
        """The batches that could be one whose id was never heard. The list has the newest first."""
        async for batch in self._client.batches.list():
            if (batch.metadata or {}).get("evenhand") == token:
                return [batch.id]
            if batch.created_at < since - _CLOCK_SLACK:
                break
        return []

    async def state(self, batch_id: str) -> BatchState:
        batch = await self._client.batches.retrieve(batch_id)
        error = (
            str(batch.errors.data[0].message) if batch.status == "failed" and batch.errors and batch.errors.data else ""
        )
        done = f", {batch.request_counts.completed:,} answered" if batch.request_counts else ""
        ended = batch.status in ("completed", "failed", "expired", "cancelled")
        return BatchState(ended, batch.status.replace("_", " ") + done, error)

    async def results(self, batch_id: str) -> AsyncIterator[Result]:
        batch = await self._client.batches.retrieve(batch_id)
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            for line in filter(bytes.strip, (await self._client.files.content(file_id)).content.splitlines()):
                result = json.loads(line)
                response = result.get("response") or {"status_code": 500, "body": result.get("error")}
                yield result["custom_id"], response["status_code"], response["body"]


class AnthropicBatches:
    def __init__(self, provider: RemoteProvider) -> None:
        self._batches = provider.client.messages.batches

    async def submit(self, bodies: Mapping[str, Any], token: str) -> str:
        batch = await self._batches.create(
            requests=[{"custom_id": name, "params": body} for name, body in bodies.items()]
        )
        return str(batch.id)

    async def candidates(self, token: str, since: float, size: int) -> list[str]:
        """These batches carry no label, so size and time must do. Each result's custom id then proves whose it is."""
        found = []
        async for batch in self._batches.list():
            if batch.created_at.timestamp() < since - _CLOCK_SLACK:
                break
            counts = batch.request_counts
            if counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired == size:
                found.append(batch.id)
        return found

    async def state(self, batch_id: str) -> BatchState:
        batch = await self._batches.retrieve(batch_id)
        words = f"{batch.processing_status.replace('_', ' ')}, {batch.request_counts.succeeded:,} answered"
        return BatchState(batch.processing_status == "ended", words)

    async def results(self, batch_id: str) -> AsyncIterator[Result]:
        async for entry in await self._batches.results(batch_id):
            result = entry.result.to_dict(mode="json", warnings=False)
            if result["type"] == "succeeded":
                yield entry.custom_id, 200, result["message"]
            else:
                error = result.get("error", {}).get("error") or {"message": f"The batch was {result['type']}"}
                yield entry.custom_id, _ANTHROPIC_STATUSES.get(error.get("type", ""), 500), error


BATCH_APIS: dict[str, type[OpenAIBatches | AnthropicBatches]] = {"openai": OpenAIBatches, "anthropic": AnthropicBatches}
