"""Anthropic's Messages API, and its batches."""

from collections.abc import AsyncIterator, Mapping
from typing import Any

import anthropic

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import Reply, prompt_sent, schema_sent
from evenhand.runs.providers.batch_api import CLOCK_SLACK_SECONDS, BatchAPI, BatchResult, BatchState
from evenhand.runs.providers.remote import RemoteProvider, with_served_model
from evenhand.runs.spec import Model

_PARAMETER_NAMES = {
    "max_tokens": "max_tokens",
    "temperature": "temperature",
    "top_p": "top_p",
    "system": "system",
    "stop": "stop_sequences",
}
# Anthropic says to discard an answer that failed its schema.
_FINISH_REASONS = {"model_context_window_exceeded": "max_tokens", "schema_enforcement_failed": "error"}
_STATUSES_BY_ERROR_TYPE = {"invalid_request_error": 400, "not_found_error": 404, "billing_error": 402}


class AnthropicProvider(RemoteProvider):
    sdk = anthropic
    path = "/v1/messages"

    def __init__(self, model: Model, key: str, timeout: float) -> None:
        super().__init__(model, key, timeout)
        headers = {"anthropic-version": "2023-06-01"}
        if key:
            headers["x-api-key"] = key
        self.client = anthropic.AsyncAnthropic(**self.client_options(headers))

    def body(self, request: ModelRequest, parameters: dict[str, Any]) -> dict[str, Any]:
        messages = [{"role": "user", "content": prompt_sent(request, parameters)}]
        if "prefill" in parameters:
            messages.append({"role": "assistant", "content": parameters["prefill"]})
        body: dict[str, Any] = {"model": self.model.model, "messages": messages}
        for our_name, their_name in _PARAMETER_NAMES.items():
            if our_name in parameters:
                body[their_name] = parameters[our_name]
        schema = schema_sent(parameters)
        if schema:
            body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        return body

    def read(self, answer: Any, parameters: dict[str, Any]) -> Reply:
        text = "".join(block["text"] for block in answer["content"] if block["type"] == "text")
        stop_reason = answer.get("stop_reason")
        finish_reason = _FINISH_REASONS.get(stop_reason, stop_reason)
        parameters = with_served_model(parameters, answer, self.model.model)
        usage = answer.get("usage")
        if not usage:
            return Reply(text, finish_reason, parameters)
        return Reply(text, finish_reason, parameters, int(usage["input_tokens"]), int(usage["output_tokens"]))


class AnthropicBatchAPI(BatchAPI):
    @property
    def _batches(self) -> Any:
        return self.provider.client.messages.batches

    async def submit(self, bodies: Mapping[str, Any], token: str) -> str:
        requests = [{"custom_id": custom_id, "params": body} for custom_id, body in bodies.items()]
        batch = await self._batches.create(requests=requests)
        return str(batch.id)

    async def candidates(self, token: str, since: float, size: int) -> list[str]:
        """These batches carry no label, so size and time must do. Each result's custom id then proves whose it is."""
        found = []
        async for batch in self._batches.list():
            if batch.created_at.timestamp() < since - CLOCK_SLACK_SECONDS:
                break
            counts = batch.request_counts
            if counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired == size:
                found.append(batch.id)
        return found

    async def state(self, batch_id: str) -> BatchState:
        batch = await self._batches.retrieve(batch_id)
        status = batch.processing_status.replace("_", " ")
        answered = batch.request_counts.succeeded
        return BatchState(ended=status == "ended", words=f"{status}, {answered:,} answered")

    async def results(self, batch_id: str) -> AsyncIterator[BatchResult]:
        async for entry in await self._batches.results(batch_id):
            result = entry.result.to_dict(mode="json", warnings=False)
            outcome = result["type"]
            if outcome == "succeeded":
                yield BatchResult(entry.custom_id, 200, result["message"])
                continue
            error = result.get("error", {}).get("error")
            if not error:
                error = {"message": f"The batch was {outcome}"}
            status = _STATUSES_BY_ERROR_TYPE.get(error.get("type", ""), 500)
            yield BatchResult(entry.custom_id, status, error)
