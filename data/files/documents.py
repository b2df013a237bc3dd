"""The text of a PDF, a Word document or a text file, such as a résumé."""

import io
import logging
import re
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evenhand.data.errors import UserError
from evenhand.data.files.encoding import encoding_of

LARGEST_DOCUMENT = 10_000_000
LONGEST_TEXT = 40_000
_MOST_PAGES = 40
_LARGEST_UNPACKED = 100_000_000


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
    if content.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf", b"\x89PNG", b"\xff\xd8\xff")):
        raise UserError(f"{name} is a picture, or an old or locked Word file. Save it as PDF with text, .docx or .txt.")
    is_pdf = b"%PDF-" in content[:1024]
    read = _pdf if is_pdf else _word if content.startswith(b"PK\x03\x04") else _plain
    # Ligatures and other look-alikes would hide a name from the search for it.
    text = unicodedata.normalize("NFKC", read(content, name))
    lines = (" ".join(re.sub("[\x00\u00ad\u200b\ufeff]", "", line).split()) for line in text.splitlines())
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    if not text:
        raise UserError(
            f"{name} has no text. If it is a scan, put it through text recognition first."
            if is_pdf
            else f"{name} is empty."
        )
    if len(text) > LONGEST_TEXT:
        raise UserError(f"{name} has {len(text):,} characters, and a document can have {LONGEST_TEXT:,}.")
    return text


def _pdf(content: bytes, name: str) -> str:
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


def _word(content: bytes, name: str) -> str:
    import docx

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) <= _LARGEST_UNPACKED:
            document = docx.Document(io.BytesIO(content))
            # Many résumés have the name in the page's header.
            section = document.sections[0]
            headers = (section.first_page_header, section.header)[not section.different_first_page_header_footer]
            return "\n".join(
                line for part in (headers, document, section.footer) for line in _paragraphs(part._element)
            )
    except Exception as error:  # As for a PDF.
        raise UserError(f"{name} is not a Word document (.docx), or is damaged.") from error
    raise UserError(f"{name} unpacks to more than {_LARGEST_UNPACKED // 10**6} MB.")


def _paragraphs(element: Any) -> Iterator[str]:
    """Those in tables and text boxes too. A text box is stored twice, once as a fallback for old readers."""
    for paragraph in element.xpath(".//w:p[not(ancestor::*[local-name() = 'Fallback'])]"):
        yield "".join(run.text for run in paragraph.xpath("./w:r | ./*[not(self::w:del)]/w:r | ./w:sdt/*/w:r"))


def _plain(content: bytes, name: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "document")).write_bytes(content)
        return path.read_text(encoding_of(path, name)[0]) if content else ""
