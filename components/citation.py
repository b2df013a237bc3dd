"""Three ways to point at a result: a citation, a link and a command."""

import shlex
from collections.abc import Mapping, Sequence
from urllib.parse import urlencode

from evenhand.analysis.registry import Result, resolve_options
from evenhand.analysis.selection import ARM
from evenhand.components.filters import url_value


def citation(result: Result) -> str:
    meta = result.request.dataset.meta
    parts = [
        f"{result.headline}.",
        result.detail,
        result.warning,
        *result.caveats,
        *meta.notes[:1],
        f"Evenhand, view “{result.view.name}”: {result.source}",
        "" if result.request.dataset.is_published else meta.source,
    ]
    return " ".join(filter(None, parts))


def link(result: Result, page_url: str, page_parameters: Mapping[str, Sequence[str]]) -> str:
    return f"{page_url}?{urlencode(link_parameters(result, page_parameters), doseq=True)}"


def link_parameters(result: Result, page_parameters: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Names the dataset, revision and model even where they are today's defaults."""
    dataset = result.request.dataset
    filters = {
        column: [url_value(dataset, column, value) for value in values]
        for column, values in result.request.selection.filters
    }
    options = {name: [value] for name, value in result.request.options if name in _always_cited(result)}
    # A view of several models leaves the sidebar's one as it is.
    filters = {column: values for column, values in filters.items() if column not in ARM or len(values) == 1}
    return {**page_parameters, **options, "dataset": [dataset.name], "revision": [dataset.revision], **filters}


def _always_cited(result: Result) -> set[str]:
    return {option.name for option in result.view.options if option.is_always_cited}


def command(result: Result) -> str:
    dataset, options = result.request.dataset, dict(result.request.options)
    defaults = resolve_options(dataset, result.view, {})
    words = ["evenhand", "table", f"{dataset.name}@{dataset.revision}", result.view.name]
    for column, values in result.request.selection.filters:
        words += [word for value in values for word in ("--where", f"{column}={value}")]
    words += [
        word
        for name, value in options.items()
        if value != defaults.get(name) or name in _always_cited(result) or result.view.name == "claim"
        for word in ("--set", f"{name}={value}")
    ]
    return shlex.join(words)
