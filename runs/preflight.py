"""Refuses to start a run that lacks a key, a library, a batch API or a price for its cap."""

from evenhand.analysis.labels import listed
from evenhand.data.errors import UserError
from evenhand.runs.keys import Keys, key_for
from evenhand.runs.plan import called_models
from evenhand.runs.prices import price_of, unknown_price_remedy
from evenhand.runs.provider_registry import PROVIDERS
from evenhand.runs.providers.local.files import require_ml
from evenhand.runs.scoring import require_installed
from evenhand.runs.spec import Model, Spec
from evenhand.runs.spec_checks import check_redirect


def require_startable(spec: Spec, keys: Keys, batch: bool = False) -> None:
    if batch:
        for model in spec.models:
            _require_batch_api(model)
    for model in called_models(spec):
        if spec.max_cost is not None:
            _require_price(model, is_scorer=model not in spec.models)
        if model.is_local:
            require_ml()
        else:
            check_redirect(model)
            key_for(model, keys)
    if "scorer" in spec.inputs:
        require_installed(spec.inputs["scorer"])


def _require_price(model: Model, is_scorer: bool) -> None:
    if price_of(model) is None:
        remedy = "Choose another judge" if is_scorer else unknown_price_remedy(model)
        raise UserError(
            f"A spending cap cannot hold, because no price is known for {model.label}. {remedy}, or remove the cap."
        )


def _require_batch_api(model: Model) -> None:
    with_batch_api = [name for name, provider in PROVIDERS.items() if provider.batch_class_path]
    if model.provider not in with_batch_api:
        raise UserError(f"Only {listed(with_batch_api)} have a batch API, and {model.label} is {model.provider}.")
