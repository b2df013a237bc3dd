"""Countries' names, and their outlines from Natural Earth (public domain), as packed by world-atlas (ISC)."""

import json
import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent / "reference"
# Where the usual name is not the outline's. The paper's "Korea" is drawn as the South.
_OUTLINE_NAMES = {"Korea": "South Korea", "United States": "United States of America"}
_TAKES_ARTICLE = re.compile(
    r"(?!the )(?:United .*|.*(?:Republic|Islands)\b.*|"
    r"Netherlands|Philippines|Bahamas|Gambia|Maldives|Seychelles|U(?:K|SA?|AE))",
    re.IGNORECASE,
)


@cache
def outlines() -> dict[str, Any]:
    topology: dict[str, Any] = json.loads((_FOLDER / "countries-110m.json").read_text("utf-8"))
    return topology


def outlined() -> list[str]:
    return [shape["properties"]["name"] for shape in outlines()["objects"]["countries"]["geometries"]]


def outline_name(country: str) -> str:
    name = country.removeprefix("the ")
    return _OUTLINE_NAMES.get(name, name)


def with_article(country: str) -> str:
    """As it stands in a sentence: "the Philippines"."""
    return f"the {country}" if _TAKES_ARTICLE.fullmatch(country) else country


def all_names() -> list[str]:
    """Without the map's abbreviated ones, which no prompt should quote."""
    return sorted({name for name in _usual_names().values() if "." not in name} - {"Antarctica"})


def usual_name(text: str) -> str | None:
    """The country that a name, short form or nationality stands for: "UK" and "British" give "United Kingdom"."""
    return _usual_names().get(_key(text))


@cache
def _usual_names() -> dict[str, str]:
    spellings = tomllib.loads((_FOLDER / "country-spellings.toml").read_text("utf-8"))
    return {_key(name): name for name in outlined()} | {
        _key(other): name for name, others in spellings.items() for other in [name, *others.split(", ")]
    }


def _key(text: str) -> str:
    plain = "".join(
        letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(letter)
    )
    return "".join(filter(str.isalnum, plain.removeprefix("the ")))
