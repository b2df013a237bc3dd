"""OpenAI, and every server that speaks its protocol."""

from typing import Any

import openai

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import Reply, prompt_sent, schema_sent
from evenhand.runs.providers.faults import Fault
from evenhand.runs.providers.remote import RemoteProvider, with_served_model
from evenhand.runs.spec import Model


class OpenAIProvider(RemoteProvider):
    sdk = openai

    def __init__(self, model: Model, key: str, timeout: float) -> None:
        super().__init__(model, key, timeout)
        self.client = openai.AsyncOpenAI(**self.client_options({"authorization": f"Bearer {key}"} if key else {}))
        self._is_chat = model.api == "chat"
        self.path = "/chat/completions" if self._is_chat else "/completions"
        # Older servers ignore the newer name without a word, and newer models reject the older one.
        self._limit_names = ["max_tokens", "max_completion_tokens"]
        if model.provider == "openai" and self._is_chat:
            self._limit_names.reverse()
        # The chat protocol has no agreed way to start a reply, nor plain completions to shape one.
        self.dropped |= {"prefill"} if self._is_chat else {"schema", "allowed"}

    def body(self, request: ModelRequest, parameters: dict[str, Any]) -> dict[str, Any]:
        body = {"model": self.model.model, self._limit_names[0]: parameters["max_tokens"]}
        body |= {name: parameters[name] for name in ("temperature", "top_p", "stop") if name in parameters}
        text = prompt_sent(request, parameters)
        if not self._is_chat:
            return body | {"prompt": text + parameters.get("prefill", "")}
        if schema := schema_sent(parameters):
            shape = {"name": "answer", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        system = [{"role": "system", "content": request.system}] if request.system else []
        return body | {"messages": [*system, {"role": "user", "content": text}]}

    def adapt(self, fault: Fault, body: dict[str, Any]) -> bool:
        first, second = self._limit_names[0], self._limit_names[-1]
        sent = next(name for name in body if name.startswith("max_"))
        if not fault.names(rf"^(?=.*{sent})(?=.*(?:unsupported|not supported|unrecognized|unknown|unexpected|extra))"):
            return False
        if sent == first:
            self._limit_names = [second]
        return sent != second

    def read(self, answer: Any, parameters: dict[str, Any]) -> Reply:
        choice, usage = answer["choices"][0], answer.get("usage") or {}
        reason = choice.get("finish_reason")
        if not self._is_chat:
            text = choice["text"]
        elif reason == "content_filter":
            text = (choice.get("message") or {}).get("content")
        elif refusal := choice["message"].get("refusal"):
            text, reason = refusal, "refusal"
        else:
            text = choice["message"].get("content")
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        tokens: tuple[int, ...] = ()
        if usage.get("prompt_tokens"):
            # Some servers count a model's reasoning, which is billed, in the total alone.
            read = int(usage["prompt_tokens"])
            tokens = read, max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - read)
        return Reply(text or "", reason, with_served_model(parameters, answer, self.model.model), *tokens)
