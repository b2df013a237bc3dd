"""The text of a PDF, a Word document or a text file, such as a résumé."""

import io
import logging
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evenhand.data.errors import UserError
from evenhand.data.files.encoding import decode_text

LARGEST_DOCUMENT = 10_000_000
LONGEST_TEXT = 40_000
_MOST_PAGES = 40
_LARGEST_UNPACKED = 100_000_000
# Old Word, RTF, PNG and JPEG.
_NOT_READ = (b"\xd0\xcf\x11\xe0", b"{\\rtf", b"\x89PNG", b"\xff\xd8\xff")
_INVISIBLE = re.compile("[\x00\u00ad\u200b\ufeff]")


def read_document(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return document_text(file.read(LARGEST_DOCUMENT + 1), path.name)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def document_text(content: bytes, name: str) -> str:
    """The format is told from the content, not the name."""
    if len(content) > LARGEST_DOCUMENT:
        raise UserError(f"{name} is larger than a document can be (10 MB).")
    if content.startswith(_NOT_READ):
        raise UserError(f"{name} is a picture, or an old or locked Word file. Save it as PDF with text, .docx or .txt.")
    is_pdf = b"%PDF-" in content[:1024]
    if is_pdf:
        text = _pdf_text(content, name)
    elif content.startswith(b"PK\x03\x04"):
        text = _word_text(content, name)
    else:
        text = decode_text(content, name)
    text = _tidy(text)
    if not text and is_pdf:
        raise UserError(f"{name} has no text. If it is a scan, put it through text recognition first.")
    if not text:
        raise UserError(f"{name} is empty.")
    if len(text) > LONGEST_TEXT:
        raise UserError(f"{name} has {len(text):,} characters, and a document can have {LONGEST_TEXT:,}.")
    return text


def _tidy(text: str) -> str:
    # Ligatures and other look-alikes would hide a name from the search for it.
    normalised = unicodedata.normalize("NFKC", text)
    lines = []
    for line in normalised.splitlines():
        words = _INVISIBLE.sub("", line).split()
        lines.append(" ".join(words))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _pdf_text(content: bytes, name: str) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = pypdf.PdfReader(io.BytesIO(content)).pages
        if len(pages) <= _MOST_PAGES:
            return "\n".join(page.extract_text() for page in pages)
    except pypdf.errors.FileNotDecryptedError as error:
        raise UserError(f"{name} is locked with a password. Save a copy without one.") from error
    except Exception as error:  # A damaged file can fail anywhere in the parser.
        raise UserError(f"{name} is a damaged or protected PDF.") from error
    raise UserError(f"{name} has {len(pages):,} pages, and a document can have {_MOST_PAGES}.")


def _word_text(content: bytes, name: str) -> str:
    import docx

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(part.file_size for part in archive.infolist())
        if size <= _LARGEST_UNPACKED:
            document = docx.Document(io.BytesIO(content))
            return "\n".join(_word_lines(document))
    except Exception as error:  # As for a PDF.
        raise UserError(f"{name} is not a Word document (.docx), or is damaged.") from error
    raise UserError(f"{name} unpacks to more than {_LARGEST_UNPACKED // 10**6} MB.")


def _word_lines(document: Any) -> Iterator[str]:
    """Many résumés have the name in the page's header, so that is read too."""
    section = document.sections[0]
    header = section.first_page_header if section.different_first_page_header_footer else section.header
    for part in (header, document, section.footer):
        yield from _paragraphs(part._element)


def _paragraphs(element: Any) -> Iterator[str]:
    """Those in tables and text boxes too. A text box is stored twice, once as a fallback for old readers."""
    for paragraph in element.xpath(".//w:p[not(ancestor::*[local-name() = 'Fallback'])]"):
        runs = paragraph.xpath("./w:r | ./*[not(self::w:del)]/w:r | ./w:sdt/*/w:r")
        yield "".join(run.text for run in runs)
