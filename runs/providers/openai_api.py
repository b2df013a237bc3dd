"""OpenAI with its batches, and every server that speaks its protocol."""

import json
from collections.abc import AsyncIterator, Mapping
from typing import Any

import openai

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import Reply, prompt_sent, schema_sent
from evenhand.runs.providers.batch_api import CLOCK_SLACK_SECONDS, BatchAPI, BatchResult, BatchState
from evenhand.runs.providers.faults import Fault
from evenhand.runs.providers.remote import RemoteProvider, with_served_model
from evenhand.runs.spec import Model

_UNSUPPORTED = r"unsupported|not supported|unrecognized|unknown|unexpected|extra"
_ENDED_BATCH_STATUSES = ("completed", "failed", "expired", "cancelled")


class OpenAIProvider(RemoteProvider):
    sdk = openai

    def __init__(self, model: Model, key: str, timeout: float) -> None:
        super().__init__(model, key, timeout)
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self.client = openai.AsyncOpenAI(**self.client_options(headers))

        self._is_chat = model.api == "chat"
        # The chat protocol has no agreed way to start a reply, nor plain completions to shape one.
        if self._is_chat:
            self.path = "/chat/completions"
            self.dropped.add("prefill")
        else:
            self.path = "/completions"
            self.dropped.update(["schema", "allowed"])

        # Older servers ignore the newer name without a word, and newer models reject the older one.
        if model.provider == "openai" and self._is_chat:
            self._limit_name = "max_completion_tokens"
            self._fallback_limit_name = "max_tokens"
        else:
            self._limit_name = "max_tokens"
            self._fallback_limit_name = "max_completion_tokens"

    def body(self, request: ModelRequest, parameters: dict[str, Any]) -> dict[str, Any]:
        body = {"model": self.model.model, self._limit_name: parameters["max_tokens"]}
        for name in ("temperature", "top_p", "stop"):
            if name in parameters:
                body[name] = parameters[name]
        text = prompt_sent(request, parameters)
        if not self._is_chat:
            body["prompt"] = text + parameters.get("prefill", "")
            return body

        schema = schema_sent(parameters)
        if schema:
            named_schema = {"name": "answer", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named_schema}
        messages = []
        if request.system:
            messages.append({"role": "system", "content": request.system})
        messages.append({"role": "user", "content": text})
        body["messages"] = messages
        return body

    def adapt(self, fault: Fault, body: dict[str, Any]) -> bool:
        # Going by the body, since another call in flight may have changed the name already.
        if self._fallback_limit_name in body:
            return False
        sent_name = next(name for name in body if name.startswith("max_"))
        if not (fault.complains_of(sent_name) and fault.complains_of(_UNSUPPORTED)):
            return False
        self._limit_name = self._fallback_limit_name
        return True

    def read(self, answer: Any, parameters: dict[str, Any]) -> Reply:
        text, finish_reason = self._read_choice(answer["choices"][0])
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        input_tokens, output_tokens = _tokens_billed(answer.get("usage") or {})
        parameters = with_served_model(parameters, answer, self.model.model)
        return Reply(text or "", finish_reason, parameters, input_tokens, output_tokens)

    def _read_choice(self, choice: Any) -> tuple[Any, str | None]:
        """Its content, and why it ended."""
        finish_reason = choice.get("finish_reason")
        if not self._is_chat:
            return choice["text"], finish_reason
        if finish_reason == "content_filter":
            message = choice.get("message") or {}
            return message.get("content"), finish_reason
        message = choice["message"]
        if message.get("refusal"):
            return message["refusal"], "refusal"
        return message.get("content"), finish_reason


def _tokens_billed(usage: Mapping[str, Any]) -> tuple[int | None, int | None]:
    """Those of the input and those of the output."""
    if not usage.get("prompt_tokens"):
        return None, None
    prompt = int(usage["prompt_tokens"])
    completion = int(usage.get("completion_tokens") or 0)
    total = int(usage.get("total_tokens") or 0)
    # Some servers count a model's reasoning, which is billed, in the total alone.
    return prompt, max(completion, total - prompt)


class OpenAIBatchAPI(BatchAPI):
    async def submit(self, bodies: Mapping[str, Any], token: str) -> str:
        client = self.provider.client
        endpoint = f"/v1{self.provider.path}"
        lines = []
        for custom_id, body in bodies.items():
            request = {"custom_id": custom_id, "method": "POST", "url": endpoint, "body": body}
            lines.append(json.dumps(request) + "\n")
        content = "".join(lines).encode()
        file = await client.files.create(file=(f"{token}.jsonl", content), purpose="batch")
        batch = await client.batches.create(
            input_file_id=file.id, endpoint=endpoint, completion_window="24h", metadata={"evenhand": token}
        )
        return str(batch.id)

    async def candidates(self, token: str, since: float, size: int) -> list[str]:
        # The list has the newest first.
        async for batch in self.provider.client.batches.list():
            metadata = batch.metadata or {}
            if metadata.get("evenhand") == token:
                return [batch.id]
            if batch.created_at < since - CLOCK_SLACK_SECONDS:
                break
        return []

    async def state(self, batch_id: str) -> BatchState:
        batch = await self.provider.client.batches.retrieve(batch_id)
        words = batch.status.replace("_", " ")
        if batch.request_counts:
            words += f", {batch.request_counts.completed:,} answered"
        error = ""
        if batch.status == "failed" and batch.errors and batch.errors.data:
            error = str(batch.errors.data[0].message)
        return BatchState(ended=batch.status in _ENDED_BATCH_STATUSES, words=words, error=error)

    async def results(self, batch_id: str) -> AsyncIterator[BatchResult]:
        client = self.provider.client
        batch = await client.batches.retrieve(batch_id)
        for file_id in (batch.output_file_id, batch.error_file_id):
            if not file_id:
                continue
            file = await client.files.content(file_id)
            for line in file.content.splitlines():
                if line.strip():
                    yield _batch_result(json.loads(line))


def _batch_result(result: Mapping[str, Any]) -> BatchResult:
    response = result.get("response")
    if not response:
        return BatchResult(result["custom_id"], 500, result.get("error"))
    return BatchResult(result["custom_id"], response["status_code"], response["body"])
