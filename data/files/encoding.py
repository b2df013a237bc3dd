"""Turns a user's bytes into text."""

import codecs
import itertools
import math
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import charset_normalizer

from evenhand.data.errors import UserError
from evenhand.data.files.garbled import garbled_word

USUAL_ENCODINGS = {
    "cp1252": "Western European (Windows)",
    "mac_roman": "Western European (Mac)",
    "cp1250": "Central European (Windows)",
    "iso8859_2": "Central European (ISO)",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
}
_NAME_IT = "Name its encoding, as in --encoding mac_roman or --encoding cp1250."
# Up to three words in a row that have a byte beyond ASCII.
_ACCENTED_WORDS = re.compile(rb"(?:[A-Za-z]{0,20}+[\x80-\xff][A-Za-z\x80-\xff]{0,20} ?){1,3}")
_WORDS_LOOKED_AT = 200
_WORDS_SHOWN = 5
_CHUNK_BYTES = 1 << 22
# Left free, the detector reads the Windows-1252 "Muñoz" as Windows-1250.
_NARROW_ENCODINGS = ["cp1252"]
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# A byte-order mark, curly quotes, dashes and accented letters in UTF-8: Windows-1252 text all but never holds these.
_SURELY_UTF8 = re.compile(rb"\xef\xbb\xbf|\xe2\x80[\x90-\xa6]|\xc3[\xa0-\xbc]")


class UnknownEncoding(UserError):
    """Naming the encoding may help."""


def decode_text(content: bytes, name: str) -> str:
    """`name` is for the message when the bytes are no text."""
    if _is_utf8([content]):
        return content.decode("utf_8_sig")
    encoding = _detected(content, name)
    text = content.decode(encoding)
    if encoding == "cp1252" and garbled_word(text):
        raise UnknownEncoding(
            f"{name} is not UTF-8, and reading it as Windows-1252 gives “{garbled_word(text)}”. Save it again as UTF-8."
        )
    return text


def encoding_of(path: Path, name: str, named: str | None = None) -> tuple[str, list[str]]:
    """A file's codec, and a note when it is a guess. `named` is the user's own word for it."""
    if named:
        return _checked(path, name, named), []
    with path.open("rb") as file:
        if _is_utf8(iter(partial(file.read, _CHUNK_BYTES), b"")):
            return "utf_8_sig", []
    content = path.read_bytes()
    encoding = _detected(content, name, remedy=f"Save it again as UTF-8. {_NAME_IT}")
    if encoding == "cp1252":
        return encoding, [_guess_in_words(content)]
    return encoding, []


def _checked(path: Path, name: str, named: str) -> str:
    try:
        encoding = "utf_8_sig" if codecs.lookup(named).name == "utf-8" else named
        with path.open(encoding=encoding) as file:
            while file.read(_CHUNK_BYTES):
                pass
    except LookupError as error:
        raise UserError(f"There is no encoding named {named}. Some are: {', '.join(USUAL_ENCODINGS)}.") from error
    except UnicodeError as error:
        raise UserError(f"{name} is not text in the encoding {named}.") from error
    return encoding


def _guess_in_words(content: bytes) -> str:
    """Only the user can tell José from JosŽ, so the words that depend on the guess are shown."""
    matches = itertools.islice(_ACCENTED_WORDS.finditer(content), _WORDS_LOOKED_AT)
    words = dict.fromkeys(match[0].decode("cp1252").strip() for match in matches)
    examples = ", ".join(f"“{word}”" for word in list(words)[:_WORDS_SHOWN])
    return (
        f"The file is not UTF-8, so it was read as Windows-1252, which gives {examples}. "
        f"If that is garbled, the file has another encoding. {_NAME_IT}"
    )


def _is_utf8(chunks: Iterable[bytes]) -> bool:
    """The detector would take some valid UTF-8, such as salaries in ₹, for Windows-1252."""
    try:
        # English in UTF-16 is valid UTF-8 too, with a zero beside each letter.
        return all(text.count("\0") <= len(text) / 4 for text in codecs.iterdecode(chunks, "utf_8"))
    except UnicodeDecodeError:
        return False


def _detected(content: bytes, name: str, remedy: str = "Save it again as UTF-8.") -> str:
    # Almost any bytes are valid UTF-16, but real text in it has a byte-order mark or many zeros.
    is_wide = content.startswith((codecs.BOM_LE, codecs.BOM_BE)) or content.count(0) > len(content) / 4
    encodings = _WIDE_ENCODINGS if is_wide else _NARROW_ENCODINGS
    # A model's answers can look like noise, so no text is refused for that.
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=math.inf).best()
    if match is None or (match.encoding == "cp1252" and _SURELY_UTF8.search(content)):
        before, _, _ = content.decode(errors="replace").partition("\ufffd")
        line = before.count("\n") + 1
        raise UnknownEncoding(f"{name}, line {line}, holds bytes that are not text in the file's encoding. {remedy}")
    return match.encoding
