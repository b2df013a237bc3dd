"""Anthropic's Messages API, and its batches."""

import json
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from typing import Any

import anthropic

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import Reply, output_limit, prompt_sent, schema_sent
from evenhand.runs.providers.batch_api import CLOCK_SLACK_SECONDS, BatchAPI, BatchGone, BatchResult, BatchState
from evenhand.runs.providers.faults import Fault
from evenhand.runs.providers.remote import RemoteProvider
from evenhand.runs.providers.replies import count_of, finish_reason_of, reply_text, text_of
from evenhand.runs.spec import Model

_PARAMETER_NAMES = {"temperature": "temperature", "top_p": "top_p", "system": "system", "stop": "stop_sequences"}
_STATUSES_BY_ERROR_TYPE = {"invalid_request_error": 400, "not_found_error": 404, "billing_error": 402}
_NEEDS_BUDGET = r"adaptive thinking is not supported|not support the effort parameter|tag 'adaptive'"


class AnthropicProvider(RemoteProvider):
    sdk = anthropic
    path = "/v1/messages"

    def __init__(self, model: Model, key: str, timeout: float) -> None:
        super().__init__(model, key, timeout)
        headers = {"anthropic-version": "2023-06-01"}
        if key:
            headers["x-api-key"] = key
        self.client = anthropic.AsyncAnthropic(**self.client_options(headers))
        self._takes_budget = False
        """Older models take a number of tokens in place of an effort."""

    def body(self, request: ModelRequest, parameters: dict[str, Any]) -> dict[str, Any]:
        messages = [{"role": "user", "content": prompt_sent(request, parameters)}]
        if "prefill" in parameters:
            messages.append({"role": "assistant", "content": parameters["prefill"]})
        body: dict[str, Any] = {"model": self.model.model, "messages": messages, "max_tokens": output_limit(parameters)}
        for our_name, their_name in _PARAMETER_NAMES.items():
            if our_name in parameters:
                body[their_name] = parameters[our_name]
        if "effort" in parameters:
            body.update(self._thinking(parameters))
        schema = schema_sent(parameters)
        if schema:
            output_config = body.setdefault("output_config", {})
            output_config["format"] = {"type": "json_schema", "schema": schema}
        return body

    def adapt(self, fault: Fault, body: dict[str, Any]) -> bool:
        if body.get("thinking") != {"type": "adaptive"} or not fault.complains_of(_NEEDS_BUDGET):
            return False
        self._takes_budget = True
        return True

    def read(self, answer: Any, parameters: dict[str, Any]) -> Reply:
        blocks = answer["content"]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        thinking = "".join(block["thinking"] for block in blocks if block["type"] == "thinking")
        finish_reason = finish_reason_of(answer.get("stop_reason"))
        reply = Reply(reply_text(thinking, text), finish_reason, parameters, served_by=text_of(answer.get("model")))
        return _with_usage(reply, answer.get("usage") or {})

    def _thinking(self, parameters: dict[str, Any]) -> dict[str, Any]:
        effort = parameters["effort"]
        if effort == "none":
            return {"thinking": {"type": "disabled"}}
        if self._takes_budget:
            return {"thinking": {"type": "enabled", "budget_tokens": parameters.get("thinking_tokens", 0)}}
        if effort == "minimal":
            effort = "low"
        return {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}


def _with_usage(reply: Reply, usage: Any) -> Reply:
    uncached = count_of(usage.get("input_tokens"))
    if uncached is None:
        return reply
    cache_reads = count_of(usage.get("cache_read_input_tokens")) or 0
    cache_writes = count_of(usage.get("cache_creation_input_tokens")) or 0
    output_details = usage.get("output_tokens_details") or {}
    return replace(
        reply,
        input_tokens=uncached + cache_reads + cache_writes,
        output_tokens=count_of(usage.get("output_tokens")),
        thinking_tokens=count_of(output_details.get("thinking_tokens")) or 0,
        cache_read_tokens=cache_reads,
        cache_write_tokens=cache_writes,
    )


class AnthropicBatchAPI(BatchAPI):
    @property
    def _batches(self) -> Any:
        return self.provider.client.messages.batches

    async def submit(self, bodies: Mapping[str, Any], token: str) -> str:
        requests = [{"custom_id": custom_id, "params": body} for custom_id, body in bodies.items()]
        batch = await self._batches.create(requests=requests)
        return str(batch.id)

    async def delete(self, batch_id: str | None, token: str) -> None:
        if batch_id is not None:
            await self._batches.delete(batch_id)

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
        if batch.archived_at:
            raise BatchGone
        status = batch.processing_status.replace("_", " ")
        answered = batch.request_counts.succeeded
        return BatchState(ended=status == "ended", words=f"{status}, {answered:,} answered")

    async def results(self, batch_id: str) -> AsyncIterator[BatchResult]:
        # The SDK would take the key to whatever address the batch names, and a gateway's names Anthropic.
        content = await self.provider.client.get(f"/v1/messages/batches/{batch_id}/results", cast_to=bytes)
        for entry in map(json.loads, filter(bytes.strip, content.splitlines())):
            result = entry["result"]
            outcome = result["type"]
            if outcome == "succeeded":
                yield BatchResult(entry["custom_id"], 200, result["message"])
                continue
            error = result.get("error", {}).get("error")
            if not error:
                error = {"message": f"The batch was {outcome}"}
            status = _STATUSES_BY_ERROR_TYPE.get(error.get("type", ""), 500)
            yield BatchResult(entry["custom_id"], status, error)
