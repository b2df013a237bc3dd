"""Country outlines: Natural Earth (public domain), as packed by world-atlas (ISC)."""

import json
from functools import cache
from pathlib import Path
from typing import Any

# Where the usual name is not the outline's. The paper's "Korea" is drawn as the South.
_OUTLINE_NAMES = {"Korea": "South Korea", "United States": "United States of America"}


@cache
def outlines() -> dict[str, Any]:
    topology: dict[str, Any] = json.loads((Path(__file__).parent / "reference/countries-110m.json").read_text("utf-8"))
    return topology


def outline_name(country: str) -> str:
    name = country.removeprefix("the ")
    return _OUTLINE_NAMES.get(name, name)
