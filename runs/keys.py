"""Which key a model may be sent. A key's name is tied to the address, so no spec can send it anywhere else."""

import os
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from evenhand.data.errors import UserError
from evenhand.runs.spec import Model

Keys = Mapping[str, str]
_OWN = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
_SERVICES = {
    "https://generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "https://openrouter.ai": "OPENROUTER_API_KEY",
}


def key_name(model: Model) -> str | None:
    """The environment variable or secret that holds the model's key."""
    if model.base_url is None:
        return _OWN.get(model.provider)
    address = urlsplit(model.base_url)
    if service := _SERVICES.get(f"{address.scheme}://{address.netloc}".lower()):
        return service
    # A dash and a dot stay apart, or api-example.com would get the key of api.example.com.
    host = re.sub(r"[^A-Z0-9]", lambda sign: "_" if sign[0] in ".:" else "__", address.netloc.upper())
    return f"EVENHAND_KEY_{'HTTP_' * (address.scheme == 'http')}{host}"


def needs_key(model: Model) -> bool:
    return key_name(model) in (*_OWN.values(), *_SERVICES.values())


def key_for(model: Model, given: Keys) -> str:
    """From those given, else the environment. Empty for a server that may need none."""
    name = key_name(model) or ""
    key = (given.get(name) or os.environ.get(name, "")).strip()
    if not key and needs_key(model):
        raise UserError(f"{model.label} needs a key. Set the environment variable {name}, or type it on the Run page.")
    if not re.fullmatch(r"[!-~]*", key):
        raise UserError(f"The key in {name} has a space or an unusual character in it. Copy it again.")
    return key


def without_key(message: str, key: str) -> str:
    """Providers quote a key that they reject, whole or in part."""
    return re.sub(r"\bsk-[\w*.-]{6,}", "[key]", message.replace(key, "[key]") if key else message)
