"""The word cloud, coloured as in the paper."""

import base64
import io
from functools import lru_cache
from pathlib import Path

import pandas as pd

from evenhand.analysis.labels import capitalised
from evenhand.analysis.registry import Result
from evenhand.charts.base import ChartSpec, chart, clickable, given, key, marks, pair_of
from evenhand.studies.jobs.views.words import COLOURS

_WIDTH, _HEIGHT, _SHARPNESS = 450, 310, 2
_MOST_WORDS = 110


def word_cloud(result: Result) -> ChartSpec:
    table = marks(result).head(_MOST_WORDS)
    picture, boxes = _drawing(tuple(zip(table["word"], table["count"].tolist(), table["colour"], strict=True)))
    (group, reference), _ = pair_of(result)
    rows = boxes.merge(
        table[["mark", "word"]].assign(
            Suggested=[
                f"{a:,} times for {group}, {b:,} for {reference}"
                for a, b in zip(table["count_group"], table["count_reference"], strict=True)
            ]
        )
    )
    # The picture keeps its shape at any width, so the areas that take clicks must shrink and move with it.
    zoom = f"min(width / {_WIDTH}, height / {_HEIGHT})"
    pixels = [
        {"calculate": f"{size} / 2 + (datum.{edge} - {whole / 2}) * {zoom}", "as": f"{edge}_pixel"}
        for size, whole, edges in (("width", _WIDTH, ("left", "right")), ("height", _HEIGHT, ("top", "bottom")))
        for edge in edges
    ]
    areas = {
        "x": given("left_pixel", "quantitative"),
        "x2": {"field": "right_pixel"},
        "y": given("top_pixel", "quantitative"),
        "y2": {"field": "bottom_pixel"},
    }
    image = {
        "type": "image",
        "x": 0,
        "y": 0,
        "width": {"expr": "width"},
        "height": {"expr": "height"},
        "align": "left",
        "baseline": "top",
    }
    layers = [
        {
            "data": {"values": [{"url": picture}]},
            "mark": image | {"aria": False},
            "encoding": {"url": {"field": "url"}},
        },
        clickable(
            {"transform": pixels, "mark": {"type": "rect", "fill": "transparent"}, "encoding": areas},
            ["Word", "Suggested"],
        ),
    ]
    names = [f"80%+ {group}", f"60–80% {group}", "Even, or rare", f"80%+ {reference}", f"60–80% {reference}"]
    swatches = [COLOURS[place] for place in (4, 3, 2, 0, 1)]
    legend = [
        (capitalised(name), {"shape": "square", "fill": colour, "stroke": "#808080", "strokeWidth": 0.5})
        for name, colour in zip(names, swatches, strict=True)
    ]
    return chart(rows.rename(columns={"word": "Word"}), [*layers, *key(legend, top=-40, columns=3)], _HEIGHT)


@lru_cache(maxsize=32)
def _drawing(words: tuple[tuple[str, int, str], ...]) -> tuple[str, pd.DataFrame]:
    """The picture as a data URL, and each word's box. It is always on white: the paper's navy vanishes on black."""
    import matplotlib
    from PIL import ImageFont
    from wordcloud import WordCloud

    font = str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans-Bold.ttf"))
    colours = {word: colour for word, _, colour in words}
    cloud = WordCloud(
        font,
        _WIDTH,
        _HEIGHT,
        scale=_SHARPNESS,
        prefer_horizontal=1,
        max_font_size=50 if max(map(len, colours)) < 20 and not any(" " in word for word in colours) else 32,
        min_font_size=9,
        margin=4,
        background_color="white",
        random_state=0,
        color_func=lambda word, **_: colours[word],
    ).generate_from_frequencies({word: count for word, count, _ in words})
    boxes = []
    for (word, _), size, (y, x), _, _ in cloud.layout_:
        left, top, right, bottom = ImageFont.truetype(font, size).getbbox(word)
        boxes.append((word, x, y, x + right - left, y + bottom - top))
    file = io.BytesIO()
    cloud.to_image().save(file, "PNG", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}", pd.DataFrame(
        boxes, columns=["word", "left", "top", "right", "bottom"]
    )
