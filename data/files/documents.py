"""The text of a PDF, a Word document or a text file, such as a résumé."""

import re
import unicodedata
from pathlib import Path

from evenhand.data.errors import UserError
from evenhand.data.files.encoding import decode_text
from evenhand.data.files.pdf import pdf_text
from evenhand.data.files.word import word_text

LARGEST_DOCUMENT = 10_000_000
LONGEST_TEXT = 40_000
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
        text = pdf_text(content, name)
    elif content.startswith(b"PK\x03\x04"):
        text = word_text(content, name)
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
