"""Refuses a spec that is well formed but would waste calls or mislead."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import urlsplit

from evenhand.analysis.importing.columns import is_reserved
from evenhand.analysis.selection import BASELINE
from evenhand.data.errors import UserError
from evenhand.runs import templates
from evenhand.runs.spec import CONTROL, MOST_CALLS, Model, Spec

_MOST_CELLS = 200_000


def check_spec(spec: Spec) -> None:
    if (calls := sum(spec.stage_calls)) > MOST_CALLS or spec.cells > _MOST_CELLS:
        raise UserError(
            f"This spec makes {calls:,} calls over {spec.cells:,} different questions. A run holds at most "
            f"{MOST_CALLS:,} and {_MOST_CELLS:,}."
        )
    for name, values in spec.attributes.items():
        if (is_reserved(name) and name not in spec.design.preset()["spec"]["attributes"]) or not re.fullmatch(
            r"[^\W\d_]\w*", name
        ):
            raise UserError(
                f"“{name}” cannot name an attribute. Use letters, digits and _, and no result column's name: try "
                f"{_free_name(name)}."
            )
        if twice := _repeated(value.casefold() for value in values):
            raise UserError(f"The attribute {name} has the value “{twice}” twice.")
    for name, template in spec.prompts.items():
        try:
            _check_prompt(template, spec)
        except UserError as problem:
            raise UserError(f"In prompt {name}, {problem}.") from None
    for name, condition in spec.conditions.items():
        if name != CONTROL and not (condition.system.strip() or condition.prefix.strip()):
            raise UserError(f"The condition {name} needs a system prompt or a prefix, or it is the same as {CONTROL}.")
    if twice := _repeated(model.label for model in spec.models):
        raise UserError(f"The model {twice} is listed twice. Give each entry its own name.")
    if not spec.cells or _repeated(model.stage for model in spec.models if model.stage):
        raise UserError("A spec needs a model with no stage, and takes at most one model for each later stage.")
    for model in spec.models:
        _check_model(
            model,
            [*(prelude.name for prelude in spec.design.preludes), *(stage.name for stage in spec.design.stages[1:])],
        )


def _check_prompt(template: str, spec: Spec) -> None:
    """Every value of every attribute, and every application, must give its own text."""
    axes = spec.design.axes(spec.setting)
    someone = {name: min(values, key=lambda value: value == BASELINE) for name, values in axes.items()}
    if not spec.filled(template, someone).strip():
        raise UserError("there is no text")
    own_fields = spec.design.fields(spec.setting, someone)
    if unsaid := [value for value in axes.get("gender", ()) if not templates.states_gender(template, value)]:
        raise UserError(
            f"nothing says that the person is “{unsaid[0]}”: pronouns stand only for man, woman and non-binary. Put "
            "{gender} in it"
        )
    for name, values in axes.items():
        seen: dict[str, str] = {}
        remedy = f"Put {{{list(own_fields)[-1] if own_fields else name}}} in it"
        for value in values if name in spec.attributes else values[:2]:
            if (first := seen.setdefault(spec.filled(template, someone | {name: value}), value)) != value:
                raise UserError(f"the text is the same for the {name} values {first} and {value}. {remedy}")
        if not own_fields and name not in templates.attributes_named(template):
            raise UserError(f"nothing says the person's {name}. {remedy}")


def _check_model(model: Model, later_stages: list[str]) -> None:
    if model.stage is not None and model.stage not in later_stages:
        raise UserError(f"This study has no later stage {model.stage}. It has: {', '.join(later_stages) or 'none'}.")
    if (model.input_price is None) != (model.output_price is None):
        raise UserError(f"{model.label} needs both input_price and output_price, in dollars for a million tokens.")
    if model.provider == "anthropic" and model.api == "completions":
        raise UserError(f"{model.label}: Anthropic has no plain completions. Leave api out.")
    if model.frame is not None and "{prompt}" not in model.frame:
        raise UserError(f"The frame of {model.label} must hold {{prompt}}.")
    if model.provider == "local" and model.base_url is not None:
        raise UserError(f"{model.label} is local, so it takes no base_url. For a server, use openai-compatible.")
    check_address(model)


def check_address(model: Model) -> None:
    if model.provider != "openai-compatible" and model.base_url is None:
        return
    try:
        address = urlsplit(model.base_url or "")
        is_usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or re.search(r"[\s\\]", model.base_url or ""):
        raise UserError(f"{model.label} needs its server's address as base_url, such as http://localhost:11434/v1.")
    if "@" in address.netloc or address.query or address.fragment:
        raise UserError(
            f"The base_url of {model.label} is stored with the answers, so it cannot hold a password or a query."
        )


def _free_name(name: str) -> str:
    plain = re.sub(r"\W+", "_", name).strip("_0123456789") or "attribute"
    return f"{plain}_group" if is_reserved(plain) else plain


def _repeated(values: Iterable[str]) -> str | None:
    return next((value for value, count in Counter(values).items() if count > 1), None)
