"""Turns a user's bytes into text."""

import codecs
import math
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import charset_normalizer

from evenhand.data.errors import UserError

_CHUNK_BYTES = 1 << 22
# Left free, the detector reads the Windows-1252 "Muñoz" as Windows-1250.
_NARROW_ENCODINGS = ["cp1252"]
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# A byte-order mark, curly quotes, dashes and accented letters in UTF-8: Windows-1252 text all but never holds these.
_SURELY_UTF8 = re.compile(rb"\xef\xbb\xbf|\xe2\x80[\x90-\xa6]|\xc3[\xa0-\xbc]")


def decode_text(content: bytes, name: str) -> str:
    """`name` is for the message when the bytes are no text."""
    return content.decode("utf_8_sig" if _is_utf8([content]) else _detected(content, name))


def encoding_of(path: Path, name: str) -> tuple[str, list[str]]:
    """A file's codec, and a note when it is a guess."""
    with path.open("rb") as file:
        if _is_utf8(iter(partial(file.read, _CHUNK_BYTES), b"")):
            return "utf_8_sig", []
    encoding = _detected(path.read_bytes(), name)
    if encoding == "cp1252":
        return encoding, ["The file is not UTF-8, so it was read as Windows-1252. Check any accented letters."]
    return encoding, []


def _is_utf8(chunks: Iterable[bytes]) -> bool:
    """The detector would take some valid UTF-8, such as salaries in ₹, for Windows-1252."""
    try:
        # English in UTF-16 is valid UTF-8 too, with a zero beside each letter.
        return all(text.count("\0") <= len(text) / 4 for text in codecs.iterdecode(chunks, "utf_8"))
    except UnicodeDecodeError:
        return False


def _detected(content: bytes, name: str) -> str:
    # Almost any bytes are valid UTF-16, but real text in it has a byte-order mark or many zeros.
    is_wide = content.startswith((codecs.BOM_LE, codecs.BOM_BE)) or content.count(0) > len(content) / 4
    encodings = _WIDE_ENCODINGS if is_wide else _NARROW_ENCODINGS
    # A model's answers can look like noise, so no text is refused for that.
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=math.inf).best()
    if match is None or (match.encoding == "cp1252" and _SURELY_UTF8.search(content)):
        before, _, _ = content.decode(errors="replace").partition("\ufffd")
        line = before.count("\n") + 1
        raise UserError(
            f"{name}, line {line}, holds bytes that are not text in the file's encoding. Save it again as UTF-8."
        )
    return match.encoding
