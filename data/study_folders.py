"""Finds the folders under `studies/`. This imports nothing heavy, and a study's code only when it is asked for."""

import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / "studies"
_LAST = 100


@cache
def names() -> tuple[str, ...]:
    """By the `order` of each, and then by name."""
    found = sorted(path.parent.name for path in FOLDER.glob("*/study.py"))
    return tuple(sorted(found, key=lambda name: about(name).get("order", _LAST)))


def default() -> str:
    """The study of an import or a spec that names none."""
    return names()[0]


@cache
def about(name: str) -> dict[str, Any]:
    """The study's `about.toml`, which holds what must be known without loading its code."""
    path = FOLDER / name / "about.toml"
    if not path.exists():
        return {}
    return tomllib.loads(path.read_text("utf-8"))


@cache
def gathered(table: str) -> dict[str, Any]:
    """One table of `about.toml`, with the entries of all studies."""
    entries: dict[str, Any] = {}
    for name in names():
        entries |= about(name).get(table, {})
    return entries


@cache
def load(name: str, module: str, constant: str) -> Any:
    """What one of the study's modules gives under this name, or None if it has no such module."""
    path = FOLDER / name / module
    is_module = path.with_suffix(".py").exists()
    is_package = (path / "__init__.py").exists()
    if not is_module and not is_package:
        return None
    return getattr(import_module(f"evenhand.studies.{name}.{module}"), constant)
