"""The text of a PDF. One with a page that is only a picture is refused, since that page would be lost."""

import io
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evenhand.data.errors import UserError

_MOST_PAGES = 40
# A scanned page may have this much text, such as its number and the scanner's stamp.
_LONGEST_STAMP = 200
# Pictures over this share of a page are more than a logo or a portrait.
_SCANNED_SHARE = 0.3
# Letters that were turned into outlines take some ten curves each.
_FEWEST_CURVES_OF_TEXT = 1000
_DEEPEST_FORM = 5
_INVISIBLE_TEXT_MODE = 3
# The flags of an annotation that is not shown.
_HIDDEN = 2 | 32


@dataclass
class _Drawing:
    """What a page shows beside its text."""

    pictures: dict[object, float]
    """The area of each, in square points."""
    curves: int = 0
    is_recognised: bool = False
    """It has invisible text, which text recognition lays over a scan."""


def pdf_text(content: bytes, name: str) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = pypdf.PdfReader(io.BytesIO(content)).pages
        if len(pages) > _MOST_PAGES:
            raise UserError(f"{name} has {len(pages):,} pages, and a document can have {_MOST_PAGES}.")
        texts = ["\n".join([page.extract_text(), *_filled_in(page)]) for page in pages]
        scanned = _scanned_pages(list(pages), texts)
    except UserError:
        raise
    except pypdf.errors.FileNotDecryptedError as error:
        raise UserError(f"{name} is locked with a password. Save a copy without one.") from error
    except Exception as error:  # A damaged file can fail anywhere in the parser.
        raise UserError(f"{name} is a damaged or protected PDF.") from error
    if scanned:
        which = "Page {} of {} is a picture" if len(scanned) == 1 else "Pages {} of {} are pictures"
        raise UserError(
            which.format(", ".join(map(str, scanned)), name) + ", such as a scan, with no text to read. "
            "Put the file through text recognition first, or leave out what is not needed."
        )
    return "\n".join(texts)


def _filled_in(page: Any) -> Iterator[str]:
    """What was typed into a form's fields or onto the page, which is no part of the page's own text."""
    from pypdf.generic import DictionaryObject

    for reference in page.annotations or ():
        annotation = reference.get_object()
        if not isinstance(annotation, DictionaryObject) or int(annotation.get_inherited("/F", 0)) & _HIDDEN:
            continue
        if annotation.get("/Subtype") == "/FreeText":
            typed = annotation.get_inherited("/Contents")
        elif annotation.get_inherited("/FT") in ("/Tx", "/Ch"):
            typed = annotation.get_inherited("/V")
        else:
            continue
        if isinstance(typed, str):
            yield typed


def _scanned_pages(pages: list[Any], texts: list[str]) -> list[int]:
    """Their numbers, from 1."""
    is_short = [len(text.strip()) <= _LONGEST_STAMP for text in texts]
    if not any(is_short):
        return []
    drawings = [_drawing_of(page) for page in pages]
    # A picture that is also behind a page of text is a background.
    backgrounds: set[object] = set()
    for drawing, short in zip(drawings, is_short, strict=True):
        if not short:
            backgrounds.update(drawing.pictures)

    scanned = []
    for place, page in enumerate(pages):
        drawing = drawings[place]
        area = sum(size for picture, size in drawing.pictures.items() if picture not in backgrounds)
        is_scan = area >= _SCANNED_SHARE * abs(page.mediabox.width * page.mediabox.height)
        if texts[place].strip():
            is_lost = is_scan and is_short[place] and not drawing.is_recognised
        else:
            is_lost = is_scan or drawing.curves >= _FEWEST_CURVES_OF_TEXT
        if is_lost:
            scanned.append(place + 1)
    return scanned


def _drawing_of(page: Any) -> _Drawing:
    drawing = _Drawing({})
    contents = page.get_contents()
    if contents is not None:
        _add_drawn(drawing, contents, page.get_inherited("/Resources", {}), scale=1, depth=0)
    return drawing


def _add_drawn(drawing: _Drawing, contents: Any, resources: Any, scale: float, depth: int) -> None:
    """A picture is drawn into the unit square, so its area is the `scale` of areas at that moment."""
    from pypdf.generic import ContentStream

    saved = []
    for operands, operator in contents.operations:
        if operator == b"q":
            saved.append(scale)
        elif operator == b"Q" and saved:
            scale = saved.pop()
        elif operator == b"cm":
            scale *= _area_factor(operands)
        elif operator == b"c":
            drawing.curves += 1
        elif operator == b"Tr" and operands == [_INVISIBLE_TEXT_MODE]:
            drawing.is_recognised = True
        elif operator == b"INLINE IMAGE":
            drawing.pictures[object()] = scale
        elif operator == b"Do":
            drawn = _named_object(resources, operands[0])
            if drawn.get("/Subtype") == "/Image":
                drawing.pictures[drawn.indirect_reference] = scale
            elif drawn.get("/Subtype") == "/Form" and depth < _DEEPEST_FORM:
                form_scale = scale * _area_factor(drawn.get_inherited("/Matrix", [1, 0, 0, 1]))
                form_resources = drawn.get_inherited("/Resources", resources)
                _add_drawn(drawing, ContentStream(drawn, contents.pdf), form_resources, form_scale, depth + 1)


def _named_object(resources: Any, name: str) -> Any:
    """Empty if the page names one that the file lacks, which viewers pass over."""
    try:
        return resources["/XObject"][name]
    except KeyError:
        return {}


def _area_factor(matrix: Any) -> float:
    a, b, c, d = map(float, matrix[:4])
    return abs(a * d - b * c)
