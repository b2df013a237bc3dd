"""The word cloud, coloured as in the paper."""

import base64
import io
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from evenhand.analysis.result import Result
from evenhand.charts.base import ChartSpec, compared_groups, marks
from evenhand.charts.legends import LegendEntry, legend_layers, square
from evenhand.charts.vega import chart, clickable, unscaled
from evenhand.studies.jobs.views.words import COLOURS

_WIDTH = 450
_HEIGHT = 310
# The picture has this many pixels for each one of the chart, each way.
_SHARPNESS = 2
_MOST_WORDS = 110
_LONG_WORD = 20


def word_cloud(result: Result) -> ChartSpec:
    table = marks(result).head(_MOST_WORDS)
    group, reference = compared_groups(result)
    words = zip(table["word"], table["count"].tolist(), table["colour"], strict=True)
    picture_url, boxes = _drawing(tuple(words))

    suggested = []
    for for_group, for_reference in zip(table["count_group"], table["count_reference"], strict=True):
        suggested.append(f"{for_group:,} times for {group}, {for_reference:,} for {reference}")
    tooltips = table[["mark", "word"]].assign(Suggested=suggested)
    rows = boxes.merge(tooltips).rename(columns={"word": "Word"})

    layers = [_picture(picture_url), _click_targets()]
    layers += legend_layers(_legend(group, reference), top=-40, columns=3)
    return chart(rows, layers, height=_HEIGHT)


def _picture(url: str) -> ChartSpec:
    image = {
        "type": "image",
        "x": 0,
        "y": 0,
        "width": {"expr": "width"},
        "height": {"expr": "height"},
        "align": "left",
        "baseline": "top",
        "aria": False,
    }
    return {"data": {"values": [{"url": url}]}, "mark": image, "encoding": {"url": {"field": "url"}}}


def _click_targets() -> ChartSpec:
    targets = {
        "transform": [
            _edge_in_pixels("left", "width", _WIDTH),
            _edge_in_pixels("right", "width", _WIDTH),
            _edge_in_pixels("top", "height", _HEIGHT),
            _edge_in_pixels("bottom", "height", _HEIGHT),
        ],
        "mark": {"type": "rect", "fill": "transparent"},
        "encoding": {
            "x": unscaled("left_pixel", "quantitative"),
            "x2": {"field": "right_pixel"},
            "y": unscaled("top_pixel", "quantitative"),
            "y2": {"field": "bottom_pixel"},
        },
    }
    return clickable(targets, ["Word", "Suggested"])


def _edge_in_pixels(edge: str, dimension: str, picture_size: int) -> ChartSpec:
    """The picture keeps its shape at any width, so the areas that take clicks must shrink and move with it."""
    zoom = f"min(width / {_WIDTH}, height / {_HEIGHT})"
    middle = picture_size / 2
    return {"calculate": f"{dimension} / 2 + (datum.{edge} - {middle}) * {zoom}", "as": f"{edge}_pixel"}


def _legend(group: str, reference: str) -> list[LegendEntry]:
    mostly_reference, more_reference, even, more_group, mostly_group = COLOURS
    entries = [
        (f"80%+ {group}", mostly_group),
        (f"60–80% {group}", more_group),
        ("Even, or rare", even),
        (f"80%+ {reference}", mostly_reference),
        (f"60–80% {reference}", more_reference),
    ]
    return [(label, square(fill=colour, stroke="#808080", strokeWidth=0.5)) for label, colour in entries]


@lru_cache(maxsize=32)
def _drawing(words: tuple[tuple[str, int, str], ...]) -> tuple[str, pd.DataFrame]:
    """The picture as a data URL, and each word's box, from each word's text, count and colour.

    It is always on white: the paper's navy vanishes on black.
    """
    import matplotlib
    from wordcloud import WordCloud

    counts = {word: count for word, count, _ in words}
    colours = {word: colour for word, _, colour in words}
    cloud = WordCloud(
        font_path=str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans-Bold.ttf")),
        width=_WIDTH,
        height=_HEIGHT,
        scale=_SHARPNESS,
        prefer_horizontal=1,
        max_font_size=_largest_font(counts),
        min_font_size=9,
        margin=4,
        background_color="white",
        random_state=0,
        color_func=lambda word, **_: colours[word],
    )
    cloud.generate_from_frequencies(counts)

    file = io.BytesIO()
    cloud.to_image().save(file, "PNG", compress_level=3)
    encoded = base64.b64encode(file.getvalue()).decode()
    return f"data:image/png;base64,{encoded}", _boxes(cloud)


def _largest_font(words: Collection[str]) -> int:
    """Whole titles and long words need a smaller one to fit."""
    if any(" " in word or len(word) >= _LONG_WORD for word in words):
        return 32
    return 50


def _boxes(cloud: Any) -> pd.DataFrame:
    from PIL import ImageFont

    boxes = []
    for (word, _), font_size, (y, x), _, _ in cloud.layout_:
        left, top, right, bottom = ImageFont.truetype(cloud.font_path, font_size).getbbox(word)
        boxes.append((word, x, y, x + right - left, y + bottom - top))
    return pd.DataFrame(boxes, columns=["word", "left", "top", "right", "bottom"])
