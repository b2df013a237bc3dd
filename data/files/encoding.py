"""Turns a user's bytes into text."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from evenhand.data.errors import UserError

_CHUNK_BYTES = 1 << 22
_SAMPLE_BYTES = 4096
_WIDEST_CHARACTER = 4
# Left free, the detector reads the Windows-1252 "Muñoz" as Windows-1250.
_USUAL_ENCODINGS = ["utf_16", "utf_32", "cp1252"]
_WIDE_ENCODINGS = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
# A byte-order mark, curly quotes, dashes and accented letters in UTF-8: Windows-1252 text all but never holds these.
_SURELY_UTF8 = re.compile(rb"\xef\xbb\xbf|\xe2\x80[\x90-\xa6]|\xc3[\xa0-\xbc]")


def decode_text(content: bytes, name: str) -> str:
    """The text, without any byte-order mark. `name` is for the message when the bytes are no text."""
    return content.decode(_detect(io.BytesIO(content), name))


def encoding_of(path: Path, name: str) -> tuple[str, list[str]]:
    """The codec of a file that may be too large to hold in memory, and a note when it is a guess."""
    with path.open("rb") as file:
        encoding = _detect(file, name)
    if encoding == "cp1252":
        return encoding, ["The file is not UTF-8, so it was read as Windows-1252. Check any accented letters."]
    return encoding, []


def _detect(file: BinaryIO, name: str) -> str:
    sample = _sample(file)
    # Almost any bytes are valid UTF-16, but real text in it has a byte-order mark or many zeros.
    is_wide = sample.count(0) > len(sample) / 4
    bad_line = _first_bad_line(file, "utf_8")
    if bad_line is None and not is_wide:
        # The detector would take some valid UTF-8, such as salaries in ₹, for Windows-1252.
        return "utf_8_sig"

    encodings = _WIDE_ENCODINGS if is_wide else _USUAL_ENCODINGS
    # A model's answers can look like noise, so no text is refused for that.
    match = charset_normalizer.from_bytes(sample, cp_isolation=encodings, threshold=math.inf).best()
    if match is None or (match.encoding == "cp1252" and _has_utf8(file)):
        raise _not_text(name, bad_line or 1)
    bad_line = _first_bad_line(file, match.encoding)
    if bad_line:
        raise _not_text(name, bad_line)
    return match.encoding


def _sample(file: BinaryIO) -> bytes:
    """The file's start. Half a character at its end would rule out the right encoding."""
    head = file.read(_SAMPLE_BYTES)
    sample = head
    while len(sample) % _WIDEST_CHARACTER or not sample[-2:].isascii():
        sample = sample[:-1]
    return sample or head


def _first_bad_line(file: BinaryIO, encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    try:
        for chunk in _chunks(file):
            line += decoder.decode(chunk).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].count(b"\n")
    return None


def _has_utf8(file: BinaryIO) -> bool:
    return any(map(_SURELY_UTF8.search, _chunks(file)))


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk


def _not_text(name: str, line: int) -> UserError:
    return UserError(
        f"{name}, line {line}, holds bytes that are not text in the file's encoding. Save it again as UTF-8."
    )
