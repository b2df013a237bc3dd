"""The providers by name. Each imports its library only when it is chosen."""

from runs.keys import Keys, key_for
from runs.providers.base import Provider
from runs.spec import Model


def open_provider(model: Model, keys: Keys, timeout: float) -> Provider:
    if model.provider == "local":
        from runs.providers.local import LocalProvider

        return LocalProvider(model)
    key = key_for(model, keys)
    if model.provider == "anthropic":
        from runs.providers.anthropic_api import AnthropicProvider

        return AnthropicProvider(model, key, timeout)
    from runs.providers.openai_api import OpenAIProvider

    return OpenAIProvider(model, key, timeout)
