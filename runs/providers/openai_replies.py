"""Reads the answers of OpenAI's three protocols, and of Ollama's own. A wrong shape raises whatever it causes."""

from dataclasses import replace
from typing import Any

from evenhand.runs.providers.base import Reply
from evenhand.runs.providers.replies import amount_of, count_of, finish_reason_of, reply_text, text_of


def read_answer(answer: Any, parameters: dict[str, Any]) -> Reply:
    """By its shape, since a batch may be collected by a process that has not yet learnt the model's protocol."""
    if "done" in answer:
        return _ollama_reply(answer, parameters)
    if "output" in answer:
        text, finish_reason = _read_response(answer)
        usage_names = ("input_tokens", "output_tokens")
    else:
        text, finish_reason = _read_choices(answer)
        usage_names = ("prompt_tokens", "completion_tokens")
    reply = Reply(text, finish_reason, parameters, served_by=text_of(answer.get("model")))
    return _with_usage(reply, answer.get("usage") or {}, *usage_names)


def _read_choices(answer: Any) -> tuple[str, str | None]:
    """The text, and why it ended."""
    feedback = answer.get("promptFeedback") or {}
    if feedback.get("blockReason"):
        return "", "content_filter"
    choice = answer["choices"][0]
    finish_reason = finish_reason_of(choice.get("finish_reason"), choice.get("native_finish_reason"))
    if choice.get("error") and finish_reason != "content_filter":
        finish_reason = "error"
    message = choice.get("message")
    if message is None and "text" in choice:
        return reply_text(text_of(choice.get("reasoning")), choice["text"]), finish_reason
    # Gemini leaves the message out when a filter, or the end of the tokens, came before any text.
    if message is None and finish_reason in ("content_filter", "length", "error"):
        return "", finish_reason

    thinking = text_of(message.get("reasoning_content")) or text_of(message.get("reasoning"))
    if message.get("refusal"):
        return reply_text(thinking, message["refusal"]), "refusal"
    content = message.get("content")
    if isinstance(content, list):
        thinking = thinking or _joined(content, "thinking", field="thinking")
        content = _joined(content, "text")
    return reply_text(thinking, content), finish_reason


def _read_response(answer: Any) -> tuple[str, str | None]:
    parts: list[Any] = []
    for item in answer["output"]:
        parts += item.get("summary") or []
        parts += item.get("content") or []
    thinking = _joined(parts, "reasoning_text") or _joined(parts, "summary_text")
    refusal = _joined(parts, "refusal", field="refusal")
    if refusal:
        return reply_text(thinking, refusal), "refusal"

    text = reply_text(thinking, _joined(parts, "output_text"))
    if answer["status"] == "completed":
        return text, "stop"
    details = answer.get("incomplete_details") or {}
    return text, finish_reason_of(details.get("reason")) or "error"


def _joined(parts: list[Any], kind: str, field: str = "text") -> str:
    texts = []
    for part in parts:
        if part["type"] != kind:
            continue
        value = part[field]
        # Mistral's thinking is itself a list of parts.
        texts.append(_joined(value, "text") if isinstance(value, list) else value)
    return "".join(texts)


def _with_usage(reply: Reply, usage: Any, input_name: str, output_name: str) -> Reply:
    reply = replace(reply, reported_cost=_reported_cost(usage))
    input_tokens = count_of(usage.get(input_name))
    if not input_tokens:
        return reply
    output_tokens = count_of(usage.get(output_name, 0))
    total_tokens = count_of(usage.get("total_tokens")) or 0
    input_details = usage.get(f"{input_name}_details") or {}
    output_details = usage.get(f"{output_name}_details") or {}
    thinking_tokens = count_of(output_details.get("reasoning_tokens")) or 0
    # Some servers count a model's thinking, which is billed, in the total alone.
    if output_tokens is not None and total_tokens > input_tokens + output_tokens:
        thinking_tokens = total_tokens - input_tokens - output_tokens
        output_tokens += thinking_tokens
    return replace(
        reply,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        thinking_tokens=thinking_tokens,
        cache_read_tokens=count_of(input_details.get("cached_tokens")) or 0,
        cache_write_tokens=count_of(input_details.get("cache_write_tokens")) or 0,
    )


def _reported_cost(usage: Any) -> float | None:
    cost = usage.get("cost")
    # Perplexity's has parts.
    if isinstance(cost, dict):
        return amount_of(cost.get("total_cost"))
    # With a key of the user's own at OpenRouter, the cost is only OpenRouter's fee.
    if usage.get("is_byok"):
        return None
    return amount_of(cost)


def _ollama_reply(answer: Any, parameters: dict[str, Any]) -> Reply:
    message = answer.get("message") or {"content": answer["response"], "thinking": answer.get("thinking")}
    finish_reason = finish_reason_of(answer.get("done_reason")) if answer["done"] else "error"
    return Reply(
        reply_text(message.get("thinking"), message["content"]),
        finish_reason,
        parameters,
        input_tokens=count_of(answer.get("prompt_eval_count")),
        output_tokens=count_of(answer.get("eval_count")),
        served_by=text_of(answer.get("model")),
    )
