"""The providers, by the name that a spec gives. None is imported here, so an SDK loads only when it is chosen."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Service:
    """A well-known address, which the Run page offers by name."""

    label: str
    base_url: str
    key_name: str | None = None
    """The environment variable or secret with the key that this host requires."""


@dataclass(frozen=True)
class ProviderEntry:
    class_path: str
    """Its `Provider`, as MODULE:CLASS."""
    label: str
    """Its choice on the Run page, and who gets the prompts when a model has no address."""
    key_name: str | None = None
    """The environment variable or secret with the key that it requires when a model has no address."""
    address: Literal["refused", "optional", "required"] = "refused"
    """Whether a model has a `base_url`."""
    has_completions: bool = False
    """Whether it can continue plain text, as a base model does."""
    batch_class_path: str | None = None
    """Its `BatchAPI`, as MODULE:CLASS."""
    is_local: bool = False
    """Whether it runs on this machine with the ml extra, so that it costs nothing and sends nothing."""
    services: tuple[Service, ...] = ()


PROVIDERS = {
    "openai": ProviderEntry(
        "evenhand.runs.providers.openai_api:OpenAIProvider",
        label="OpenAI",
        key_name="OPENAI_API_KEY",
        address="optional",
        has_completions=True,
        batch_class_path="evenhand.runs.providers.openai_api:OpenAIBatchAPI",
    ),
    "anthropic": ProviderEntry(
        "evenhand.runs.providers.anthropic_api:AnthropicProvider",
        label="Anthropic",
        key_name="ANTHROPIC_API_KEY",
        address="optional",
        batch_class_path="evenhand.runs.providers.anthropic_api:AnthropicBatchAPI",
    ),
    "openai-compatible": ProviderEntry(
        "evenhand.runs.providers.openai_api:OpenAIProvider",
        label="Another server",
        address="required",
        has_completions=True,
        services=(
            Service("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
            Service("OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
            Service("Ollama", "http://localhost:11434/v1"),
        ),
    ),
    "local": ProviderEntry(
        "evenhand.runs.providers.local:LocalProvider",
        label="This machine",
        has_completions=True,
        is_local=True,
    ),
}
