"""Reads a spec as a user wrote it, takes the rest from the study's preset, and says what is wrong in plain words."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from evenhand.analysis.design import Setting
from evenhand.analysis.selection import BASELINE
from evenhand.analysis.spellings import standard_name
from evenhand.data import study_folders
from evenhand.data.errors import UserError
from evenhand.runs import templates
from evenhand.runs.spec import CONTROL, Condition, Model, Spec, design_of
from evenhand.runs.spec_checks import check_spec

LARGEST_SPEC = 10_000_000


def read_spec(path: Path) -> Spec:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_SPEC + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    return parse_spec(content, path.name, path.parent)


def parse_spec(content: bytes, name: str, folder: Path | None = None) -> Spec:
    """Only a spec with a `folder` can name files."""
    if len(content) > LARGEST_SPEC:
        raise UserError(f"{name} is larger than a spec can be (10 MB).")
    try:
        written = tomllib.loads(content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{name} is not valid TOML: {error}.") from error
    return spec_from(written, folder)


def as_toml(spec: Spec) -> str:
    written = spec.written()
    # Left out, the preset's attributes would come back.
    written["attributes"] |= {
        name: [] for name in spec.design.preset()["spec"]["attributes"] if name not in spec.attributes
    }
    # One table a model, as people write them; the library would squeeze short ones onto a line.
    models = [f"[[models]]\n{tomli_w.dumps(model)}" for model in written.pop("models")]
    return "\n".join([tomli_w.dumps(written), *models])


def changed(spec: Spec, **settings: float | None) -> Spec:
    """With another number of samples or another cap. A stored spec never goes through the preset again."""
    try:
        spec = Spec.model_validate(
            spec.written() | {key: value for key, value in settings.items() if value is not None}
        )
    except ValidationError as error:
        raise UserError(_first_problem(error)) from None
    check_spec(spec)
    return spec


def spec_from(written: Mapping[str, Any], folder: Path | None = None) -> Spec:
    study = written.get("study", study_folders.default())
    design = design_of(study, written.get("mode"))
    preset = design.preset()
    if not written.get("models"):
        raise UserError(
            'The spec names no model. Add [[models]] with a provider and a model, such as provider = "openai".'
        )
    prompts = _prompts(written.get("prompts", preset["spec"]["prompts"]), preset["spec"]["prompts"])
    attributes = _attributes(
        _table(written, "attributes"), preset["spec"]["attributes"], prompts if "new_attribute" in preset else None
    )
    filled = {
        "study": study,
        "prompts": {name: _with_new_attributes(text, attributes, preset) for name, text in prompts.items()},
        "attributes": attributes,
        "conditions": {CONTROL: {}} | _table(preset["spec"] | dict(written), "conditions"),
        "inputs": design.prepare(Setting(attributes, _table(written, "inputs")), folder),
    }
    try:
        spec = Spec.model_validate(preset["spec"] | dict(written) | filled)
    except ValidationError as error:
        raise UserError(_first_problem(error)) from None
    spec = spec.model_copy(update={"models": [_with_form(model, spec, preset["forms"]) for model in spec.models]})
    check_spec(spec)
    return spec


def _table(written: Mapping[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(table := written.get(key, {}), dict):
        heading = "[conditions.NAME]" if key == "conditions" else f"[{key}]"
        raise UserError(f"In the spec, {key} must be a table, under the heading {heading}.")
    return table


def _prompts(written: Any, preset: Mapping[str, str]) -> dict[str, str]:
    """A table of names and texts, or a list of the preset's names and whole texts."""
    if isinstance(written, dict) and all(isinstance(text, str) for text in written.values()):
        return written
    if not isinstance(written, list) or not all(isinstance(entry, str | int) for entry in written):
        raise UserError('In the spec, prompts must be a list such as ["1", "2"], or a table of names and texts.')
    prompts = {}
    for place, entry in enumerate(map(str, written), 1):
        if entry not in preset and " " not in entry.strip():
            raise UserError(f"The preset has no prompt {entry}. It has: {', '.join(preset)}.")
        prompts[entry if entry in preset else f"own-{place}"] = preset.get(entry, entry)
    return prompts


def _attributes(
    written: Mapping[str, Any], preset: Mapping[str, list[str]], prompts: Mapping[str, str] | None
) -> dict[str, list[str]]:
    """The preset's attributes stay unless the spec gives them an empty list, or none of these prompts names them."""
    named = set().union(*map(templates.attributes_named, prompts.values())) if prompts else preset
    attributes = {name: values for name, values in preset.items() if name in named}
    for name, values in written.items():
        if not isinstance(values, list) or not all(type(value) in (str, int, float) for value in values):
            raise UserError(f'In the spec, the attribute {name} must be a list of values, such as ["a", "b"].')
        attributes[name.lower()] = [_group(name.lower(), " ".join(str(value).split())) for value in values]
    return {name: values for name, values in attributes.items() if values}


def _group(attribute: str, value: str) -> str:
    standard = standard_name(attribute, value)
    return standard if standard and (attribute == "gender" or standard == BASELINE) else value


def _with_new_attributes(text: str, attributes: Mapping[str, list[str]], preset: Mapping[str, Any]) -> str:
    """A prompt that keeps the preset's closing instruction gets a sentence for each new attribute that it lacks."""
    if "new_attribute" not in preset:
        return text
    start, instruction, rest = text.rpartition(preset["new_attribute"]["before"])
    for name in attributes:
        if instruction and name not in (*preset["spec"]["attributes"], *templates.attributes_named(text)):
            sentence = preset["new_attribute"]["sentence"].replace("NAME", name.replace("_", " "))
            start += f"{{if {name}}}{sentence.replace('VALUE', f'{{{name}}}')}{{end}}"
    return start + instruction + rest


def _with_form(model: Model, spec: Spec, forms: Mapping[str, Mapping[str, Any]]) -> Model:
    form = dict(forms["local" if model.provider == "local" and model.api == "chat" else model.api])
    asked = spec.as_asked(model)
    if asked.prefill not in (None, form.get("prefill")):
        # The preset's stop ends the list that its own prefill opens.
        form.pop("stop", None)
    if model.stage and not model.name and sum(other.label == model.label for other in spec.models) > 1:
        form["name"] = f"{model.model}, for the stage {model.stage}"
    return model.model_copy(update={key: value for key, value in form.items() if getattr(asked, key) is None})


def _first_problem(error: ValidationError) -> str:
    """Never quotes a value, which might be a key."""
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
    place = place.replace("models ", "model ", 1).replace(" [key]", "'s name")
    if problem["type"] == "missing":
        return f"In the spec, {place} is missing."
    if problem["type"] != "extra_forbidden":
        return f"In the spec, {place}: {problem['msg'].removeprefix('Input ')}."
    key = str(problem["loc"][-1])
    if "key" in key.lower():
        return f"A spec cannot hold {key}: keys come from the environment or the Run page, and are never stored."
    owner = Spec if len(problem["loc"]) == 1 else Model if problem["loc"][0] == "models" else Condition
    if key in Spec.model_fields:
        return f"In the spec, {key} must come before the first [heading]."
    close = difflib.get_close_matches(key, owner.model_fields, 1)
    hint = f"Did you mean {close[0]}?" if close else f"The settings are: {', '.join(owner.model_fields)}."
    return f"In the spec, {place} is not a setting. {hint}"
