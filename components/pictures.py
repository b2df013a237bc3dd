"""A chart as a file that stands alone, with its headline and source drawn in."""

import json
import textwrap
from typing import Any

from analysis.registry import Result
from components.charts.base import Spec

_WIDTH = 1000
_INK = "#1B2430"
_CONFIG = {
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 13,
        "titleFontSize": 13,
        "titleFontWeight": "normal",
        "gridColor": "#E6E9ED",
        "domain": False,
    },
    "legend": {"labelFontSize": 13},
}


def standalone(spec: Spec, result: Result) -> Spec:
    """Plain Vega-Lite, with the data inline."""
    datasets = {
        name: json.loads(data.to_json(orient="records")) if hasattr(data, "to_json") else data
        for name, data in spec["datasets"].items()
    }
    notes = [
        f"{result.view.title}.",
        result.detail,
        result.warning,
        *result.request.dataset.meta.notes[:1],
        f"Evenhand: {result.source}",
    ]
    title = {
        "text": textwrap.wrap(result.headline, 95),
        "subtitle": [line for note in notes for line in textwrap.wrap(note, 160)],
        "anchor": "start",
        "frame": "bounds",
        "fontSize": 19,
        "subtitleFontSize": 12,
        "subtitlePadding": 8,
        "offset": 18,
    }
    whole = spec | {
        "datasets": datasets,
        "title": title,
        "width": _WIDTH,
        "padding": 20,
        "background": "white",
        "config": _CONFIG,
    }
    inked: dict[str, Any] = json.loads(json.dumps(whole).replace('"currentColor"', f'"{_INK}"'))
    return inked


def as_svg(spec: Spec, result: Result) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(standalone(spec, result), allowed_base_urls=[])


def as_png(spec: Spec, result: Result) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(as_svg(spec, result), scale=2)
