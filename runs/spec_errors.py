"""Says in plain words why a spec is not well formed. It never quotes a value, which might be a key."""

import difflib

from pydantic import BaseModel, ValidationError

from evenhand.runs.spec import Condition, Model, Spec

# The keys and list indexes that lead to a value.
_Location = tuple[int | str, ...]


def first_problem(error: ValidationError) -> str:
    problems = error.errors()
    # A misspelt setting comes first, since it is often why another is missing.
    for problem in problems:
        if problem["type"] == "extra_forbidden":
            return _unknown_setting(problem["loc"])

    problem = problems[0]
    place = _in_words(problem["loc"])
    if problem["type"] == "missing":
        return f"In the spec, {place} is missing."
    reason = problem["msg"].removeprefix("Input ")
    return f"In the spec, {place}: {reason}."


def _unknown_setting(location: _Location) -> str:
    name = str(location[-1])
    if "key" in name.lower():
        return f"A spec cannot hold {name}: keys come from the environment or the Run page, and are never stored."
    if name in Spec.model_fields:
        return f"In the spec, {name} must come before the first [heading]."

    settings = list(_table_at(location).model_fields)
    similar = difflib.get_close_matches(name, settings, n=1)
    problem = f"In the spec, {_in_words(location)} is not a setting."
    if similar:
        return f"{problem} Did you mean {similar[0]}?"
    return f"{problem} The settings are: {', '.join(settings)}."


def _table_at(location: _Location) -> type[BaseModel]:
    if len(location) == 1:
        return Spec
    if location[0] == "models":
        return Model
    return Condition


def _in_words(location: _Location) -> str:
    """Such as "model 1 provider" for ("models", 0, "provider")."""
    parts = []
    for part in location:
        if isinstance(part, int):
            parts.append(str(part + 1))
        else:
            parts.append(part)
    words = " ".join(parts)
    return words.replace("models ", "model ", 1).replace(" [key]", "'s name")
