"""A chart as a file that stands alone, with its headline and source drawn in."""

import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from evenhand.analysis.registry import Result
from evenhand.charts.base import ChartSpec

_RENDER = """
import sys, vl_convert
svg = vl_convert.vegalite_to_svg(sys.stdin.read(), allowed_base_urls=[])
sys.stdout.buffer.write(vl_convert.svg_to_png(svg, scale=2) if sys.argv[1] == "png" else svg.encode())
"""
_RENDER_MANY = """
import json, sys, vl_convert
print(json.dumps([vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]) for spec in json.load(sys.stdin)]))
"""
_WIDTH = 1000
_WHOLE_CHART = ("datasets", "autosize", "usermeta", "background", "config", "padding")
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


def plain(spec: ChartSpec, width: int) -> ChartSpec:
    """Plain Vega-Lite for white paper, with the data inline."""
    datasets = {
        name: json.loads(data.to_json(orient="records")) if hasattr(data, "to_json") else data
        for name, data in spec["datasets"].items()
    }
    whole = spec | {"datasets": datasets, "width": width, "background": "white", "config": _CONFIG}
    inked: dict[str, Any] = json.loads(json.dumps(whole).replace('"currentColor"', f'"{_INK}"'))
    return inked


def standalone(spec: ChartSpec, result: Result) -> ChartSpec:
    notes = [
        f"{result.view.title}.",
        result.detail,
        result.warning,
        " ".join(result.caveats),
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
    return plain(spec, _WIDTH) | {"title": title, "padding": 20}


def stacked(specs: Sequence[ChartSpec]) -> ChartSpec:
    """Standalone charts as one, each below the last. They have no clicks, which only the dashboard can answer."""
    datasets: dict[str, Any] = {}
    parts = []
    for place, spec in enumerate(specs):
        names = {name: f"{name}-{place}" for name in spec["datasets"]}
        datasets |= {names[name]: rows for name, rows in spec["datasets"].items()}
        parts.append(_part({key: value for key, value in spec.items() if key not in _WHOLE_CHART}, names))
    frame = {"datasets": datasets, "background": "white", "config": _CONFIG, "padding": 20}
    if len(parts) == 1:
        return parts[0] | frame
    scales = dict.fromkeys(("color", "fill", "size", "shape", "opacity"), "independent")
    return frame | {"vconcat": parts, "spacing": 50, "resolve": {"scale": scales}}


def _part(spec: ChartSpec, names: Mapping[str, str]) -> ChartSpec:
    part = {key: value for key, value in spec.items() if key != "params"}
    if "name" in spec.get("data", {}):
        part["data"] = spec["data"] | {"name": names[spec["data"]["name"]]}
    if "layer" in spec:
        part["layer"] = [_part(layer, names) for layer in spec["layer"]]
    return part


def picture(spec: ChartSpec, result: Result, form: Literal["png", "svg"]) -> bytes:
    """Drawn in a process of its own, since the renderer never gives its 100 MB back."""
    chart = json.dumps(standalone(spec, result)).encode()
    return subprocess.run(
        [sys.executable, "-P", "-c", _RENDER, form], input=chart, stdout=subprocess.PIPE, check=True
    ).stdout


def drawings(specs: Sequence[ChartSpec]) -> list[str]:
    """SVG for one page. Each gets ids of its own, since its gradients and clips are found by id."""
    command = [sys.executable, "-P", "-c", _RENDER_MANY]
    drawn = subprocess.run(command, input=json.dumps(specs).encode(), stdout=subprocess.PIPE, check=True).stdout
    return [
        re.sub(r'(id="|url\(#)(?=clip|gradient)', rf"\1chart{place}-", svg)
        for place, svg in enumerate(json.loads(drawn))
    ]
