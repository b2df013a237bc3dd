"""Writes a request in each of OpenAI's three protocols, and in Ollama's own. The model's name is added later."""

from typing import Any

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import output_limit, prompt_sent, schema_sent
from evenhand.runs.providers.dialects import Dialect

_FEWEST_RESPONSE_TOKENS = 16


def completions_body(request: ModelRequest, parameters: dict[str, Any], dialect: Dialect) -> dict[str, Any]:
    body = _sampling(parameters)
    body[dialect.limit_name] = output_limit(parameters)
    body["prompt"] = _started_prompt(request, parameters)
    return body


def chat_body(request: ModelRequest, parameters: dict[str, Any], dialect: Dialect) -> dict[str, Any]:
    body = _sampling(parameters)
    body[dialect.limit_name] = output_limit(parameters)
    body["messages"] = _messages(request, parameters)
    schema = schema_sent(parameters)
    if schema:
        body["response_format"] = {"type": "json_schema", "json_schema": _named(schema)}
    if "effort" in parameters:
        body.update(_chat_effort(parameters["effort"], dialect))
    return body


def responses_body(request: ModelRequest, parameters: dict[str, Any]) -> dict[str, Any]:
    body = _sampling(parameters)
    body["max_output_tokens"] = max(_FEWEST_RESPONSE_TOKENS, output_limit(parameters))
    body["input"] = _messages(request, parameters)
    # Unlike chat, this protocol keeps prompts unless it is told not to, on any server.
    body["store"] = False
    schema = schema_sent(parameters)
    if schema:
        body["text"] = {"format": {"type": "json_schema"} | _named(schema)}
    if "effort" in parameters:
        body["reasoning"] = {"effort": parameters["effort"]}
    return body


def ollama_body(request: ModelRequest, parameters: dict[str, Any], context_tokens: int) -> dict[str, Any]:
    """Through OpenAI's protocol, Ollama takes no top-k or context length, and wraps plain text as a chat."""
    options = _sampling(parameters) | {"num_predict": output_limit(parameters), "num_ctx": context_tokens}
    body: dict[str, Any] = {"stream": False, "options": options}
    if request.model.api == "completions":
        return body | {"prompt": _started_prompt(request, parameters), "raw": True}

    body["messages"] = _messages(request, parameters)
    schema = schema_sent(parameters)
    if schema:
        body["format"] = schema
    if "effort" in parameters:
        body["think"] = _ollama_effort(request.model.model, parameters["effort"])
    return body


def _chat_effort(effort: str, dialect: Dialect) -> dict[str, Any]:
    if dialect.effort_goes == "plain":
        return {"reasoning_effort": effort}
    if dialect.effort_goes == "nested":
        return {"reasoning": {"effort": effort}}
    # An open model's template has a switch or three levels. Some servers pass the level on, and some do not.
    level = "low" if effort in ("none", "minimal") else effort
    template_settings = {"enable_thinking": effort != "none", "reasoning_effort": level}
    if effort == "none":
        return {"chat_template_kwargs": template_settings}
    return {"chat_template_kwargs": template_settings, "reasoning_effort": level}


def _ollama_effort(model: str, effort: str) -> str | bool:
    """Only gpt-oss has levels there. Other models think or do not."""
    if effort == "none":
        return False
    if "gpt-oss" not in model:
        return True
    return "low" if effort == "minimal" else effort


def _sampling(parameters: dict[str, Any]) -> dict[str, Any]:
    sampling = {}
    if isinstance(parameters.get("other_sampling"), dict):
        sampling.update(parameters["other_sampling"])
    for name in ("temperature", "top_p", "stop"):
        if name in parameters:
            sampling[name] = parameters[name]
    return sampling


def _started_prompt(request: ModelRequest, parameters: dict[str, Any]) -> str:
    prefill: str = parameters.get("prefill", "")
    return prompt_sent(request, parameters) + prefill


def _messages(request: ModelRequest, parameters: dict[str, Any]) -> list[dict[str, str]]:
    messages = []
    if request.system:
        messages.append({"role": "system", "content": request.system})
    messages.append({"role": "user", "content": prompt_sent(request, parameters)})
    return messages


def _named(schema: dict[str, Any]) -> dict[str, Any]:
    return {"name": "answer", "strict": True, "schema": schema}
