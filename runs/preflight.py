"""Refuses to start a run that lacks a key, a library, a batch API or a price for its cap."""

from evenhand.analysis.labels import listed
from evenhand.data.errors import UserError
from evenhand.runs.keys import Keys, key_for, needs_key
from evenhand.runs.plan import called_models
from evenhand.runs.prices import price_of
from evenhand.runs.provider_registry import PROVIDERS
from evenhand.runs.providers.local.files import require_ml
from evenhand.runs.scoring import judges_in, require_installed
from evenhand.runs.spec import Model, Spec


def require_startable(spec: Spec, keys: Keys, batch: bool = False) -> None:
    has_cap = spec.max_cost is not None
    for model in spec.models:
        if has_cap:
            _require_price(model)
        if batch:
            _require_batch_api(model)
    for model in called_models(spec):
        if model.is_local:
            require_ml()
        else:
            key_for(model, keys)
    if "scorer" in spec.inputs:
        _require_scorer(spec.inputs["scorer"], has_cap)


def _require_price(model: Model) -> None:
    if price_of(model) is None:
        raise UserError(
            f"A spending cap cannot hold, because no price is known for {model.label}. "
            "Give its input_price and output_price (dollars for a million tokens), or remove the cap."
        )


def _require_batch_api(model: Model) -> None:
    with_batch_api = [name for name, provider in PROVIDERS.items() if provider.batch_class_path]
    if model.provider not in with_batch_api:
        raise UserError(f"Only {listed(with_batch_api)} have a batch API, and {model.label} is {model.provider}.")


def _require_scorer(written: str, has_cap: bool) -> None:
    require_installed(written)
    is_paid = any(needs_key(judge) for judge in judges_in(written))
    if has_cap and is_paid:
        raise UserError(
            "A spending cap does not cover a paid judge's scoring. Remove the cap, or choose another scorer."
        )
