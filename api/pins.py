"""A pinned chart, and a list of them as a file or in a link. A pin holds no numbers: it names how to get them."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view
from evenhand.analysis.result import Result
from evenhand.analysis.selection import Selection
from evenhand.charts.base import ChartSpec
from evenhand.charts.catalog import drawn
from evenhand.data.errors import UserError

PINS_FORMAT = 1
MOST_PINS = 100
LARGEST_FILE = 1_000_000
LONGEST_CAPTION = 500


class Pin(BaseModel):
    model_config = ConfigDict(frozen=True)

    dataset: str
    revision: str
    view: str
    chart: str
    filters: dict[str, list[str]]
    options: dict[str, str]
    page: str
    parameters: dict[str, list[str]]
    """With `page`, the link to the live chart."""
    caption: Annotated[str, Field(max_length=LONGEST_CAPTION)] = ""

    @classmethod
    def of(cls, result: Result, chart: str, page: str, parameters: Mapping[str, Sequence[str]]) -> "Pin":
        request = result.request
        return cls(
            dataset=request.dataset.name,
            revision=request.dataset.revision,
            view=result.view.name,
            chart=chart,
            filters={column: list(values) for column, values in request.selection.filters},
            options=dict(request.options),
            page=page,
            parameters={name: list(values) for name, values in parameters.items()},
        )

    @property
    def identity(self) -> str:
        return self.model_dump_json(exclude={"page", "parameters", "caption"})

    def drawn(self) -> tuple[Result, ChartSpec]:
        dataset = open_dataset(self.dataset, self.revision)
        filters = {dataset.renamed.get(column, column): values for column, values in self.filters.items()}
        options = {name: dataset.renamed.get(value, value) for name, value in self.options.items()}
        result = run_view(dataset, self.view, Selection.of(filters), options)
        if result.table.empty:
            raise UserError(result.headline)
        if len(result.stories) > 1:
            raise UserError("This pin names more than one model, and its chart shows one.")
        return result, drawn(result, self.chart)


class _File(BaseModel):
    evenhand_pins: int
    pins: Annotated[list[Pin], Field(max_length=MOST_PINS)]


def as_json(pins: Sequence[Pin]) -> str:
    return _File(evenhand_pins=PINS_FORMAT, pins=list(pins)).model_dump_json(indent=1)


def read_pins(path: Path) -> list[Pin]:
    try:
        with path.open("rb") as file:
            # One byte more than is allowed shows that a file is too large, without reading it all.
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    return parse_pins(content, path.name)


def parse_pins(content: bytes, name: str) -> list[Pin]:
    if len(content) > LARGEST_FILE:
        raise UserError(f"{name} is larger than a list of pins can be (1 MB).")
    try:
        written = json.loads(content)
        if written["evenhand_pins"] > PINS_FORMAT:
            raise UserError(f"{name} was saved by a newer Evenhand. Upgrade to open it.")
        return _File.model_validate(written).pins
    except ValidationError as error:
        problem = error.errors()[0]
        place = _place_in_words(problem["loc"])
        raise UserError(f"{name} is damaged at {place}: {problem['msg']}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UserError(f"{name} is not a list of pins, as saved on the Present page.") from None


def _place_in_words(location: Sequence[int | str]) -> str:
    """Pydantic counts the items of a list from 0, and a reader from 1."""
    words = []
    for part in location:
        if isinstance(part, int):
            words.append(str(part + 1))
        else:
            words.append(part)
    return " ".join(words)


def packed(pins: Sequence[Pin]) -> str:
    """The pins as text for a link."""
    compressed = zlib.compress(as_json(pins).encode())
    return base64.urlsafe_b64encode(compressed).decode()


def unpacked(text: str) -> list[Pin]:
    try:
        compressed = base64.urlsafe_b64decode(text)
        content = zlib.decompressobj().decompress(compressed, max_length=LARGEST_FILE + 1)
    except (ValueError, zlib.error):
        raise UserError("The pins in this link are cut short or damaged.") from None
    return parse_pins(content, "This link")
