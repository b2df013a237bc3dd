"""Asks a model through one interface, whoever serves it. `runs.provider_registry` lists the providers."""

from pkgutil import resolve_name

from evenhand.runs.keys import Keys, key_for
from evenhand.runs.providers.base import Provider
from evenhand.runs.spec import Model
from evenhand.runs.spec_checks import check_redirect


def open_provider(model: Model, keys: Keys, timeout: float) -> Provider:
    check_redirect(model)
    key = key_for(model, keys)
    provider_class: type[Provider] = resolve_name(model.provider_entry.class_path)
    return provider_class.open(model, key, timeout)
