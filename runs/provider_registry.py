"""The providers, by the name that a spec gives. None is imported here, so an SDK loads only when it is chosen."""

import ipaddress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

_OPENAI_PROTOCOL = "evenhand.runs.providers.openai_api:OpenAIProvider"


@dataclass(frozen=True)
class ProviderEntry:
    class_path: str
    """Its `Provider`, as MODULE:CLASS."""
    label: str
    """Its choice on the Run page, and who gets the prompts when a model has no address."""
    key_name: str | None = None
    """The environment variable or secret with the key that its own hosts require."""
    address: Literal["refused", "optional", "required"] = "refused"
    """Whether a model has a `base_url`."""
    default_url: str | None = None
    """Where calls go when a model has no `base_url`."""
    usual_path: str = ""
    """Added to an address that has no path."""
    address_variable: str | None = None
    """The environment variable that its SDK takes another address from."""
    host_suffixes: tuple[str, ...] = ()
    """How its hosts' names end, where each customer has a host."""
    price_id: str | None = None
    """Its name in the genai-prices package."""
    has_completions: bool = False
    """Whether it can continue plain text, as a base model does."""
    batch_class_path: str | None = None
    """Its `BatchAPI`, as MODULE:CLASS."""
    is_local: bool = False
    """Whether it runs on this machine with the ml extra, so that it costs nothing and sends nothing."""

    @property
    def example_url(self) -> str:
        if self.host_suffixes:
            return f"https://NAME{self.host_suffixes[0]}"
        return self.default_url or "http://localhost:8000/v1"


def _hosted(label: str, url: str, key_name: str, price_id: str, has_completions: bool = False) -> ProviderEntry:
    return ProviderEntry(
        _OPENAI_PROTOCOL,
        label=label,
        key_name=key_name,
        address="optional",
        default_url=url,
        price_id=price_id,
        has_completions=has_completions,
    )


def _server(label: str, url: str) -> ProviderEntry:
    return ProviderEntry(
        _OPENAI_PROTOCOL, label=label, address="optional", default_url=url, usual_path="/v1", has_completions=True
    )


PROVIDERS = {
    "openai": ProviderEntry(
        _OPENAI_PROTOCOL,
        label="OpenAI",
        key_name="OPENAI_API_KEY",
        address="optional",
        default_url="https://api.openai.com/v1",
        address_variable="OPENAI_BASE_URL",
        price_id="openai",
        has_completions=True,
        batch_class_path="evenhand.runs.providers.openai_api:OpenAIBatchAPI",
    ),
    "anthropic": ProviderEntry(
        "evenhand.runs.providers.anthropic_api:AnthropicProvider",
        label="Anthropic",
        key_name="ANTHROPIC_API_KEY",
        address="optional",
        default_url="https://api.anthropic.com",
        address_variable="ANTHROPIC_BASE_URL",
        price_id="anthropic",
        batch_class_path="evenhand.runs.providers.anthropic_api:AnthropicBatchAPI",
    ),
    "gemini": _hosted("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", "google"),
    "openrouter": _hosted(
        "OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openrouter", has_completions=True
    ),
    "azure": ProviderEntry(
        _OPENAI_PROTOCOL,
        label="Azure OpenAI",
        key_name="AZURE_OPENAI_API_KEY",
        address="required",
        usual_path="/openai/v1",
        host_suffixes=(".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"),
        price_id="azure",
        has_completions=True,
    ),
    "mistral": _hosted("Mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY", "mistral"),
    "together": _hosted(
        "Together", "https://api.together.xyz/v1", "TOGETHER_API_KEY", "together", has_completions=True
    ),
    "groq": _hosted("Groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY", "groq"),
    "ollama": _server("Ollama", "http://localhost:11434/v1"),
    "vllm": _server("vLLM", "http://localhost:8000/v1"),
    "lm-studio": _server("LM Studio", "http://localhost:1234/v1"),
    "llama.cpp": _server("llama.cpp", "http://localhost:8080/v1"),
    "openai-compatible": ProviderEntry(
        _OPENAI_PROTOCOL, label="Another server", address="required", has_completions=True
    ),
    "local": ProviderEntry(
        "evenhand.runs.providers.local:LocalProvider",
        label="This machine",
        has_completions=True,
        is_local=True,
    ),
}


def is_private(url: str) -> bool:
    """Whether it is on this machine or a private network."""
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return host == "localhost" or host.endswith((".localhost", ".local"))


def hosted_provider_at(url: str) -> str | None:
    """The provider that runs this address, if it is one that takes a key."""
    address = urlsplit(url.lower())
    if address.scheme != "https":
        return None
    for name, provider in PROVIDERS.items():
        own_host = urlsplit(provider.default_url or "").netloc
        is_own = bool(own_host) and address.netloc == own_host
        if provider.key_name and (is_own or address.netloc.endswith(provider.host_suffixes)):
            return name
    return None
