"""Three ways to point at a result: a citation, a link and a command."""

import shlex
from urllib.parse import urlencode

from evenhand.analysis.result import Result
from evenhand.analysis.selection import ARM
from evenhand.analysis.view_options import resolve_options
from evenhand.components.filters import url_value
from evenhand.components.visit import Link


def citation(result: Result) -> str:
    dataset = result.request.dataset
    parts = [
        f"{result.headline}.",
        result.detail,
        result.warning,
        *result.caveats,
        *dataset.meta.notes[:1],
        f"Evenhand, view “{result.view.name}”: {result.source}",
    ]
    # For published figures, the result's own source has said this.
    if not dataset.is_published:
        parts.append(dataset.meta.source)
    return " ".join(part for part in parts if part)


def link(result: Result, page_url: str, page_parameters: Link) -> str:
    query = urlencode(link_parameters(result, page_parameters), doseq=True)
    return f"{page_url}?{query}"


def link_parameters(result: Result, page_parameters: Link) -> Link:
    """Names the dataset, revision and model even where they are today's defaults."""
    dataset = result.request.dataset
    parameters = dict(page_parameters)
    always_cited = _always_cited(result)
    for name, value in result.request.options:
        if name in always_cited:
            parameters[name] = [value]
    parameters["dataset"] = [dataset.name]
    parameters["revision"] = [dataset.revision]
    for column, values in result.request.selection.filters:
        # A view of several models leaves the sidebar's one as it is.
        if column in ARM and len(values) > 1:
            continue
        parameters[column] = [url_value(dataset, column, value) for value in values]
    return parameters


def command(result: Result) -> str:
    dataset = result.request.dataset
    words = ["evenhand", "table", f"{dataset.name}@{dataset.revision}", result.view.name]
    for column, values in result.request.selection.filters:
        for value in values:
            words += ["--where", f"{column}={value}"]

    defaults = resolve_options(dataset, result.view, {})
    always_cited = _always_cited(result)
    stated = ("measure", "first", "second") if result.view.name == "claim" else ()
    for name, value in result.request.options:
        if name in stated or name in always_cited or value != defaults.get(name):
            words += ["--set", f"{name}={value}"]
    return shlex.join(words)


def _always_cited(result: Result) -> set[str]:
    return {option.name for option in result.view.options if option.is_always_cited}
