"""Packs words into a rectangle, each as near as it fits to where its lean would put it."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# In pixels.
_CELL = 2
_SMALLEST_FONT = 12
# In font sizes.
_MARGIN = 0.35
_LINE_HEIGHT = 1.05
# The part of the rectangle that the words' boxes are sized to fill.
_FILLED = 0.66
# Bold Arial's widths, in font sizes, since text cannot be measured here.
_WIDTHS = (("ijlI.,'’/ ", 0.28), ("frt-()", 0.37), ("mwMW&%@", 0.89), ("acekszvxy0123456789", 0.56))


@dataclass(frozen=True)
class Place:
    """A word's middle and font size. The size is 0 if it found no room."""

    x: float
    y: float
    size: float


def text_width(text: str) -> float:
    """In font sizes."""
    return sum(_character_width(character) for character in text)


def _character_width(character: str) -> float:
    for characters, width in _WIDTHS:
        if character in characters:
            return width
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return 1
    if character.isascii() and character.islower():
        return 0.61
    return 0.76


def packed(
    words: Sequence[str], counts: Sequence[float], leans: Sequence[float], width: int, height: int
) -> list[Place]:
    """The commonest word must come first. A lean of 1 pulls a word to the left, and -1 to the right."""
    # At each corner, the number of cells that are taken above it and to its left.
    taken = np.zeros((height // _CELL + 1, width // _CELL + 1), dtype=np.int32)
    places = []
    for word, size, lean in zip(words, _font_sizes(words, counts, width, height), leans, strict=True):
        rows = math.ceil(size * _LINE_HEIGHT / _CELL)
        columns = math.ceil(size * (text_width(word) + _MARGIN) / _CELL)
        corner = _nearest_room(taken, rows, columns, lean)
        if corner is None:
            places.append(Place(0, 0, 0))
            continue
        top, left = corner
        below = taken[top:, left:]
        below += np.outer(np.arange(below.shape[0]).clip(max=rows), np.arange(below.shape[1]).clip(max=columns))
        places.append(Place((left + columns / 2) * _CELL, (top + rows / 2) * _CELL, size))
    return places


def _font_sizes(words: Sequence[str], counts: Sequence[float], width: int, height: int) -> list[float]:
    """A letter's area follows the count."""
    relative = np.sqrt(np.asarray(counts) / max(counts))
    lengths = np.array([text_width(word) for word in words])
    largest = min(height / 6, 0.8 * width / (relative * lengths).max())
    while True:
        sizes = np.maximum(largest * relative, _SMALLEST_FONT)
        area = ((lengths + _MARGIN) * sizes**2 * _LINE_HEIGHT).sum()
        if area <= _FILLED * width * height or largest <= 2.5 * _SMALLEST_FONT:
            return list(sizes.round(1))
        largest -= 1


def _nearest_room(taken: np.ndarray, rows: int, columns: int, lean: float) -> tuple[int, int] | None:
    """The top left cell of the free box that is nearest to the word's own spot."""
    all_rows = taken.shape[0] - 1
    all_columns = taken.shape[1] - 1
    if rows > all_rows or columns > all_columns:
        return None
    in_band = taken[rows:] - taken[:-rows]
    is_free = in_band[:, columns:] == in_band[:, :-columns]
    if not is_free.any():
        return None
    across = (np.arange(is_free.shape[1]) + columns / 2) / all_columns - (0.5 - 0.33 * lean)
    down = (np.arange(is_free.shape[0]) + rows / 2) / all_rows - 0.5
    distances = np.where(is_free, 3 * across**2, np.inf)
    top = np.argmin(distances.min(axis=1) + down**2)
    return int(top), int(distances[top].argmin())
