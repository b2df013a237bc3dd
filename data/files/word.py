"""The text of a Word document as its reader sees it: with tracked changes accepted, and without hidden text."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from evenhand.data.errors import UserError

_LARGEST_UNPACKED = 100_000_000
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_REMOVED = (f"{_W}del", f"{_W}moveFrom")
# Properties hold tab stops, which are no tabs. A phonetic guide repeats the word beneath it.
_NEVER_READ = (*_REMOVED, f"{_W}pPr", f"{_W}rPr", f"{_W}rt")
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}ptab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_OFF = ("0", "false", "off")
_LONGEST_STYLE_CHAIN = 20


def word_text(content: bytes, name: str) -> str:
    import docx

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(part.file_size for part in archive.infolist())
        if size > _LARGEST_UNPACKED:
            raise UserError(f"{name} unpacks to more than {_LARGEST_UNPACKED // 10**6} MB.")
        document = docx.Document(io.BytesIO(content))
        if document.element.xpath(".//w:altChunk"):
            raise UserError(f"{name} has another file embedded in it. Open it in Word and save it again.")
        return _whole_text(document)
    except UserError:
        raise
    except Exception as error:  # A damaged file can fail anywhere in the parser.
        raise UserError(f"{name} is not a Word document (.docx), or is damaged.") from error


def _whole_text(document: Any) -> str:
    """Many résumés have the name in the first page's header, so that comes first."""
    reader = _Reader(document.styles.element)
    header, *other_margins = _margins(document)
    parts = [header, document.element.body, *_notes(document), *other_margins]
    texts = [reader.text_of(part) for part in parts]
    texts += _diagram_texts(document)
    # Every section may repeat the header.
    return "\n".join(dict.fromkeys(texts))


def _margins(document: Any) -> Iterator[Any]:
    """The headers and footers that are in use, those of the first page first."""
    for section in document.sections:
        margins = [section.header, section.footer]
        if section.different_first_page_header_footer:
            margins = [section.first_page_header, section.first_page_footer, *margins]
        if document.settings.odd_and_even_pages_header_footer:
            margins += [section.even_page_header, section.even_page_footer]
        for margin in margins:
            yield margin._element


def _notes(document: Any) -> Iterator[Any]:
    for kind in ("footnotes", "endnotes"):
        yield from _related(document, kind)


def _diagram_texts(document: Any) -> Iterator[str]:
    """SmartArt keeps its words in a part of its own."""
    for diagram in _related(document, "diagramData"):
        for paragraph in diagram.iter(f"{_DRAWING}p"):
            yield "".join(paragraph.itertext(f"{_DRAWING}t", with_tail=False))


def _related(document: Any, kind: str) -> Iterator[Any]:
    from docx.oxml import parse_xml

    for relationship in document.part.rels.values():
        if relationship.reltype.endswith(f"/{kind}"):
            yield parse_xml(relationship.target_part.blob)


class _Reader:
    """Reads through every tag but those known to hide text, since Word wraps text in dozens of kinds."""

    def __init__(self, styles: Any) -> None:
        self._styles = {style.get(f"{_W}styleId"): style for style in styles.iter(f"{_W}style")}

    def text_of(self, element: Any, paragraph_style: str | None = None) -> str:
        if self._is_unseen(element, paragraph_style):
            return ""
        if element.tag in (f"{_W}t", f"{_MATH}t"):
            return str(element.text or "")
        if element.tag in _CHARACTERS:
            return _CHARACTERS[element.tag]
        if element.tag == f"{_W}p":
            return self._paragraph(element)
        if element.tag == f"{_COMPATIBILITY}AlternateContent":
            # These are copies of one thing, such as a text box, for readers of different ages.
            copies = (self.text_of(copy, paragraph_style) for copy in element)
            return next(filter(None, copies), "")
        return "".join(self.text_of(child, paragraph_style) for child in element)

    def _paragraph(self, paragraph: Any) -> str:
        style = _value(paragraph, f"{_W}pPr/{_W}pStyle")
        line = ""
        boxes = ""
        for child in paragraph:
            text = self.text_of(child, style)
            # A text box is anchored anywhere in a paragraph, even within a word.
            if child.find(f".//{_W}txbxContent") is not None:
                boxes += text
            else:
                line += text
        runs_on = any(paragraph.find(f"{_W}pPr/{_W}rPr/{tag}") is not None for tag in _REMOVED)
        ending = "" if runs_on else "\n"
        return line + ending + boxes

    def _is_unseen(self, element: Any, paragraph_style: str | None) -> bool:
        if element.tag == f"{_W}r":
            return self._is_hidden(element, paragraph_style)
        if element.tag == f"{_W}tr":
            return element.find(f"{_W}trPr/{_W}del") is not None
        if element.tag == f"{_W}tc":
            return element.find(f"{_W}tcPr/{_W}cellDel") is not None
        return element.tag in _NEVER_READ

    def _is_hidden(self, run: Any, paragraph_style: str | None) -> bool:
        """The run's own setting counts first, then that of its style, then that of its paragraph's."""
        run_style = _value(run, f"{_W}rPr/{_W}rStyle")
        for holder in (run, *self._with_bases(run_style), *self._with_bases(paragraph_style)):
            setting = holder.find(f"{_W}rPr/{_W}vanish")
            if setting is not None:
                return setting.get(f"{_W}val") not in _OFF
        return False

    def _with_bases(self, style_id: str | None) -> list[Any]:
        chain: list[Any] = []
        while style_id in self._styles and len(chain) < _LONGEST_STYLE_CHAIN:
            chain.append(self._styles[style_id])
            style_id = _value(chain[-1], f"{_W}basedOn")
        return chain


def _value(element: Any, path: str) -> str | None:
    found = element.find(path)
    if found is None:
        return None
    return str(found.get(f"{_W}val"))
