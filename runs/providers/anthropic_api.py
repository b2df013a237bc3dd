"""Anthropic's Messages API."""

from typing import Any

import anthropic

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import Reply, prompt_sent, schema_sent
from evenhand.runs.providers.remote import RemoteProvider, with_served_model
from evenhand.runs.spec import Model

_NAMES = {
    "max_tokens": "max_tokens",
    "temperature": "temperature",
    "top_p": "top_p",
    "system": "system",
    "stop": "stop_sequences",
}
# Anthropic says to discard an answer that failed its schema.
_READ_AS = {"model_context_window_exceeded": "max_tokens", "schema_enforcement_failed": "error"}


class AnthropicProvider(RemoteProvider):
    sdk = anthropic
    path = "/v1/messages"

    def __init__(self, model: Model, key: str, timeout: float) -> None:
        super().__init__(model, key, timeout)
        headers = {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})
        self.client = anthropic.AsyncAnthropic(**self.client_options(headers))

    def body(self, request: ModelRequest, parameters: dict[str, Any]) -> dict[str, Any]:
        messages = [{"role": "user", "content": prompt_sent(request, parameters)}]
        if "prefill" in parameters:
            messages.append({"role": "assistant", "content": parameters["prefill"]})
        body = {theirs: parameters[ours] for ours, theirs in _NAMES.items() if ours in parameters}
        if schema := schema_sent(parameters):
            body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        return {"model": self.model.model, "messages": messages} | body

    def read(self, answer: Any, parameters: dict[str, Any]) -> Reply:
        usage, reason = answer.get("usage"), answer.get("stop_reason")
        return Reply(
            "".join(block["text"] for block in answer["content"] if block["type"] == "text"),
            _READ_AS.get(reason, reason),
            with_served_model(parameters, answer, self.model.model),
            *((int(usage["input_tokens"]), int(usage["output_tokens"])) if usage else ()),
        )
