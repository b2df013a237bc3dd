"""The cells of a workbook that show more than the fast reader gives: errors, and amounts in another currency."""

import locale
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from xml.etree import ElementTree

from evenhand.data.errors import UserError
from evenhand.data.files.table import text_of

_CHUNK_BYTES = 1 << 22
_ERROR_CELL = b' t="e"'
# As in [$€-407] or [$$-en-CA]: the sign, and the region whose currency it is.
_LOCALISED_SIGN = re.compile(r"\[\$([^\]-]+)(?:-([^\]]+))?\]")
# Colours and conditions, and the characters that only pad a cell.
_UNSEEN = re.compile(r"\[[^\]]*\]|[_*].")
# Text in quotes, escaped characters, and the signs that need neither.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|([$¢-¥\u20a0-\u20c0])')
_IS_AMOUNT = re.compile(r"[0#]")


def marked_cells(path: Path, name: str, title: str) -> Iterator[tuple[int, int, str]]:
    """The row and column of each, from 0, and its text. The slow reader runs only if the workbook may have some."""
    try:
        if _may_have_some(path):
            yield from _read_slowly(path, title)
    except (zipfile.BadZipFile, ElementTree.ParseError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"The cell formats of {name} cannot be read. Save it again, or as CSV.") from error


def _may_have_some(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        for part in archive.namelist():
            if part.endswith("styles.xml") and _has_units(archive.read(part)):
                return True
            if "worksheets/" in part and _has_errors(archive, part):
                return True
    return False


def _has_units(styles: bytes) -> bool:
    formats = ElementTree.fromstring(styles).iterfind(".//{*}numFmt")
    return any(_unit_of(number_format.get("formatCode", "")) for number_format in formats)


def _has_errors(archive: zipfile.ZipFile, part: str) -> bool:
    with archive.open(part) as file:
        tail = b""
        for chunk in iter(partial(file.read, _CHUNK_BYTES), b""):
            if _ERROR_CELL in tail + chunk:
                return True
            tail = chunk[-len(_ERROR_CELL) :]
    return False


def _read_slowly(path: Path, title: str) -> list[tuple[int, int, str]]:
    import openpyxl  # type: ignore[import-untyped]

    found = []
    # The library warns of features that it would lose in saving.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        sheet = openpyxl.load_workbook(file, read_only=True, data_only=True)[title]
        # Some programs state a wrong size.
        sheet.reset_dimensions()
        for cells in sheet.iter_rows():
            for cell in cells:
                text = _marked_text(cell.value, cell.data_type, cell.number_format)
                if text:
                    found.append((cell.row - 1, cell.column - 1, text))
    return found


def _marked_text(value: object, kind: str, number_format: str) -> str:
    if value is None:
        return ""
    if kind == "e":
        return str(value)
    if kind == "n" and _unit_of(number_format):
        return f"{text_of(value)} {_unit_of(number_format)}"
    return ""


@cache
def _unit_of(number_format: str) -> str:
    """What a format writes beside a number, such as €, CHF or /hour. Nothing for plain US dollars."""
    positive = number_format.partition(";")[0]
    if not _IS_AMOUNT.search(_LITERAL.sub("", _UNSEEN.sub("", positive))):
        return ""
    localised = _LOCALISED_SIGN.search(positive)
    if localised and localised[1] == "$":
        return _dollar_of(localised[2] or "")
    if localised:
        return localised[1].strip()
    literals = _LITERAL.findall(_UNSEEN.sub("", positive))
    unit = "".join(map("".join, literals)).strip(" \u00a0()+-,.'")
    # With a comma at its end a format shows thousands, and its "k" is not in the number.
    is_scaled = re.search(r"[0#],(?![0#])", positive)
    if is_scaled:
        unit = re.sub(r"(?i)\b[km]\b", "", unit).strip()
    return unit.removeprefix("$").strip()


def _dollar_of(region: str) -> str:
    """The region is a name such as en-CA, or Windows' number for it."""
    if re.fullmatch(r"[0-9A-Fa-f]+", region):
        region = locale.windows_locale.get(int(region, 16) & 0xFFFF, "")
    country = region[-2:].upper()
    if country in ("", "US"):
        return ""
    return f"{country}$"
