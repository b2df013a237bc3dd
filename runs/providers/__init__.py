"""The providers by name. Each imports its library only when it is chosen."""

from evenhand.runs.keys import Keys, key_for
from evenhand.runs.providers.base import Provider
from evenhand.runs.spec import Model


def open_provider(model: Model, keys: Keys, timeout: float) -> Provider:
    if model.provider == "local":
        from evenhand.runs.providers.local import LocalProvider

        return LocalProvider(model)
    key = key_for(model, keys)
    if model.provider == "anthropic":
        from evenhand.runs.providers.anthropic_api import AnthropicProvider

        return AnthropicProvider(model, key, timeout)
    from evenhand.runs.providers.openai_api import OpenAIProvider

    return OpenAIProvider(model, key, timeout)
