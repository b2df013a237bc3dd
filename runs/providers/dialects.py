"""How the servers that speak OpenAI's protocol differ, by the name of their provider."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Dialect:
    limit_name: str = "max_tokens"
    """Older servers ignore the newer name without a word, and newer models reject the older one."""
    effort_goes: Literal["plain", "nested", "to template"] = "plain"
    privacy: Mapping[str, Any] = field(default_factory=dict)
    """Asks it not to keep the prompt."""
    whole_prompt: Mapping[str, Any] = field(default_factory=dict)
    """Asks it to refuse a prompt that is too long, where it would cut it."""
    plain_sampling: Mapping[str, float] = field(default_factory=dict)
    """Turns off what it would take from its own defaults or the model's files. Empty where that cannot be done."""
    shows_schema: bool = False
    """Whether the model is sure to be told of a schema. Other servers only constrain the answer, or ignore it."""
    may_cut_prompt: bool = False


_PLAIN = {"temperature": 1, "top_p": 1, "min_p": 0, "presence_penalty": 0, "frequency_penalty": 0}
_OPENAI = Dialect(limit_name="max_completion_tokens", privacy={"store": False}, shows_schema=True)
UNKNOWN_SERVER = "openai-compatible"
DIALECTS = {
    "openai": _OPENAI,
    "azure": _OPENAI,
    "openrouter": Dialect(
        effort_goes="nested",
        privacy={"provider": {"data_collection": "deny"}},
        whole_prompt={"plugins": [{"id": "context-compression", "enabled": False}]},
    ),
    "ollama": Dialect(
        plain_sampling=_PLAIN | {"top_k": 0, "repeat_penalty": 1},
        whole_prompt={"truncate": False, "shift": False},
    ),
    "llama.cpp": Dialect(effort_goes="to template", plain_sampling=_PLAIN | {"top_k": 0, "repeat_penalty": 1}),
    "vllm": Dialect(effort_goes="to template", plain_sampling=_PLAIN | {"top_k": -1, "repetition_penalty": 1}),
    "lm-studio": Dialect(may_cut_prompt=True),
    UNKNOWN_SERVER: Dialect(may_cut_prompt=True),
}
# What a server's list of models gives as `owned_by`.
SERVERS_BY_OWNER = {"llamacpp": "llama.cpp", "vllm": "vllm", "library": "ollama", "organization_owner": "lm-studio"}
