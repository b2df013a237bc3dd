"""Finds how a text file is encoded."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from evenhand.data.errors import UserError

_CHUNK = 1 << 22
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Curly quotes, dashes and accented Latin letters in UTF-8: sequences that Windows-1252 text all but never holds.
_SURELY_UTF8 = re.compile(rb"\xe2\x80[\x90-\xa6]|\xc3[\xa0-\xbc]")


def encoding_of(path: Path, name: str) -> tuple[str, list[str]]:
    """The codec, and a note when it is a guess."""
    with path.open("rb") as file:
        head = file.read(4096)
    declared = next((codec for mark, codec in _MARKS if head.startswith(mark)), None)
    if not declared and head.count(0) > len(head) / 4:
        declared = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    line = _first_bad_line(path, declared or "utf-8")
    if line is None:
        return declared or "utf-8", []
    if declared or any(map(_SURELY_UTF8.search, _chunks(path))) or _first_bad_line(path, "cp1252") is not None:
        raise UserError(
            f"{name}, line {line}, holds bytes that are not text in the file's encoding. Save it again as UTF-8."
        )
    return "cp1252", ["The file is not UTF-8, so it was read as Windows-1252. Check any accented letters."]


def _first_bad_line(path: Path, codec: str) -> int | None:
    decoder, line = codecs.getincrementaldecoder(codec)(), 1
    try:
        for chunk in _chunks(path):
            line += decoder.decode(chunk).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].count(b"\n")
    return None


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk
