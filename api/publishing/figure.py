"""A result's chart as SVG, PNG and PDF, with its title above and its source below."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from evenhand.analysis.result import Result
from evenhand.api.publishing import USUAL_WIDTH
from evenhand.api.templates import render
from evenhand.charts import pictures
from evenhand.charts.base import DARK_INK
from evenhand.charts.catalog import drawn
from evenhand.charts.printing import for_print, with_legend_apart
from evenhand.data.errors import UserError
from evenhand.data.versions import VERSIONS

NARROWEST = 320
WIDEST = 4000
LONGEST_TEXT = 500
# A wider picture is this one, enlarged.
_WIDEST_LAYOUT = 1100
_MOST_PIXELS = 100_000_000
_MARGIN = 16
_LINE_SPACING = 1.3
_TEMPLATE = Path(__file__).with_name("figure.svg")
_SIZE = re.compile(r'viewBox="0 0 ([\d.]+) ([\d.]+)"')
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Look:
    """What the publisher chooses. An empty title or source line is Evenhand's own."""

    width: int = USUAL_WIDTH
    title: str = ""
    source: str = ""
    chart: str | None = None
    """Among those of a view that has several."""

    def __post_init__(self) -> None:
        if not isinstance(self.width, int) or not NARROWEST <= self.width <= WIDEST:
            raise UserError(f"The width is a whole number of pixels, from {NARROWEST} to {WIDEST:,}.")
        if max(len(self.title), len(self.source)) > LONGEST_TEXT:
            raise UserError(f"A chart's title and source line can have {LONGEST_TEXT} characters each. Shorten them.")


class _Style(NamedTuple):
    size: int
    weight: str
    colour: str
    character_width: float
    """Text cannot be measured here, so this is a generous guess."""


_TITLE = _Style(20, "bold", DARK_INK, 10.8)
_SUBTITLE = _Style(14, "normal", DARK_INK, 6.9)
_NOTE = _Style(12, "normal", "#4A5563", 6.0)


class _Line(NamedTuple):
    text: str
    baseline: int
    style: _Style


class _Placed(NamedTuple):
    svg: str
    top: int
    scale: float


@dataclass
class _Page:
    """Filled from the top down."""

    width: int
    bottom: int = _MARGIN
    lines: list[_Line] = field(default_factory=list)
    charts: list[_Placed] = field(default_factory=list)

    def write(self, text: str, style: _Style) -> None:
        length = int((self.width - 2 * _MARGIN) / style.character_width)
        # Capitals are wider than the guess allows for.
        if sum(map(str.isupper, text)) > len(text) / 3:
            length = length * 3 // 4
        for line in textwrap.wrap(text, length):
            self.lines.append(_Line(line, self.bottom + style.size, style))
            self.bottom += round(style.size * _LINE_SPACING)
        if text:
            self.bottom += 4

    def draw(self, svg: str) -> None:
        """A chart that cannot be laid out so narrow is made smaller."""
        size = _SIZE.search(svg)
        assert size
        scale = min(1, (self.width - 2 * _MARGIN) / float(size[1]))
        self.charts.append(_Placed(svg, self.bottom, round(scale, 4)))
        self.bottom += round(float(size[2]) * scale) + 2


def figure_files(result: Result, parts: Sequence[Result], look: Look, note: str = "") -> dict[str, bytes]:
    """`parts` are the result's models, which are drawn one below the other. `note` leads the small print."""
    page = _Page(min(look.width, _WIDEST_LAYOUT))
    inner_width = page.width - 2 * _MARGIN
    specs = [with_legend_apart(for_print(drawn(part, look.chart), inner_width)) for part in parts]
    drawings = iter(pictures.fitted(list(chain.from_iterable(specs))))
    page.write(look.title, _TITLE)
    for part, own_specs in zip(parts, specs, strict=True):
        # Under a title of one's own the finding stays, since it holds what limits the claim.
        page.write(part.headline, _SUBTITLE if look.title else _TITLE)
        page.write(" · ".join(filter(None, [part.sureness, part.view.title])), _NOTE)
        for drawing in islice(drawings, len(own_specs)):
            page.draw(drawing)
        page.bottom += _MARGIN // 2
    page.write(note, _NOTE)
    page.write(" ".join([result.warning, *result.caveats, *result.request.dataset.meta.notes[:1]]).strip(), _NOTE)
    page.write(look.source or f"Source: {result.source} Chart: {VERSIONS}.", _NOTE)
    page.bottom += _MARGIN // 2

    height = round(page.bottom * look.width / page.width)
    if 4 * look.width * height > _MOST_PIXELS:
        raise UserError("The picture would be too large. Choose a smaller width, or fewer models.")
    svg = render(
        _TEMPLATE,
        page=page,
        width=look.width,
        height=height,
        margin=_MARGIN,
        title=look.title or result.headline,
        description=alt_text(parts),
    )
    svg = _NOT_IN_XML.sub("", svg)
    return {
        "chart.svg": svg.encode(),
        "chart.png": pictures.converted(svg, "png"),
        "chart-2x.png": pictures.converted(svg, "png", scale=2),
        "chart.pdf": pictures.converted(svg, "pdf"),
    }


def alt_text(parts: Sequence[Result]) -> str:
    sentences = [f"Chart: {parts[0].view.title}."]
    for part in parts:
        sentences += [f"{part.headline}.", part.detail]
    return " ".join(sentence for sentence in sentences if sentence)
