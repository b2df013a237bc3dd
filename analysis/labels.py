"""Plain words for models, groups and numbers."""

import math
import re
from collections.abc import Iterable
from typing import Any

from evenhand.analysis.selection import BASELINE
from evenhand.data import study_folders
from evenhand.data.dataset import Dataset

_GENDERS = {"man": "men", "woman": "women"}
_SINGULARS = {"nationality": "country", "prompt": "wording"}
_PLURALS = {"nationality": "countries", "gender": "genders", "prompt": "wordings", "group": "groups"}


def model_label(dataset: Dataset, model: str) -> str:
    """The name without its publisher, unless that would make two models look alike."""
    short = model.rpartition("/")[2]
    return short if [name.rpartition("/")[2] for name in dataset.values["model"]].count(short) == 1 else model


def group_label(attribute: str, value: str) -> str:
    """For an axis or a legend."""
    if attribute == "prompt":
        return f"Wording {value}"
    if value == BASELINE:
        return "No country named" if attribute == "nationality" else "None named"
    if value[:1].isdigit() or value.casefold() in ("yes", "no", "true", "false", "none", "na", "other", "(blank)"):
        # Alone on an axis, these would not say what they are of.
        return f"{capitalised(singular_of(attribute))}: {value}"
    return capitalised(_GENDERS.get(value, value).removeprefix("the "))


def people(groups: dict[str, str]) -> str:
    """For a sentence: {"gender": "woman", "nationality": "Mexico"} gives "women from Mexico"."""
    gender = groups.get("gender")
    words = ["people" if gender is None else _GENDERS.get(gender, f"{gender} people")]
    for attribute, value in groups.items():
        if attribute == "group":
            # The value is the whole phrase that stood in the prompt.
            words[0] = f"“{value}”"
        elif value in _own_words(attribute).get("phrases", {}):
            words[0] = _own_words(attribute)["phrases"][value]
        elif value == BASELINE:
            words.append(f"with no {singular_of(attribute)} named")
        elif attribute == "race" and value.casefold() not in ("other", "unknown"):
            words[0] = f"{value} {words[0]}"
        elif attribute != "gender":
            words.append(f"from {value}" if attribute == "nationality" else f"with {singular_of(attribute)} “{value}”")
    return " ".join(words)


def singular_of(attribute: str) -> str:
    usual = _SINGULARS.get(attribute, attribute.replace("_", " "))
    return str(_own_words(attribute).get("singular", usual))


def plural_of(attribute: str) -> str:
    usual = _PLURALS.get(attribute, f"{singular_of(attribute)} groups")
    return str(_own_words(attribute).get("plural", usual))


def _own_words(attribute: str) -> dict[str, Any]:
    """What a study's `about.toml` says of one of its own attributes."""
    words: dict[str, Any] = study_folders.gathered("words").get(attribute, {})
    return words


def natural_order(text: str) -> str:
    """A sort key that puts 9 before 25."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), text.casefold())


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(words: Iterable[str]) -> str:
    *front, last = words
    return f"{', '.join(front)} and {last}" if front else last


def counted(n: float, noun: str) -> str:
    return f"{n:,.0f} {noun}{'' if n == 1 else 's'}"


def percent(share: float) -> str:
    """Keeps a decimal near 0 and 100, where rounding would say "never" or "always"."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.95 < share < 1 else f"{share:.0%}"


def points(difference: float) -> str:
    size = abs(difference) * 100
    digits = 0 if size >= 9.95 or size == 0 else 1 if size >= 0.05 else 2
    return f"{difference * 100:.{digits}f}".replace("-", "−")


def change(ratio: float) -> str:
    return f"{'−' if ratio < 1 else '+'}{points(abs(ratio - 1))}%"


def score(value: float) -> str:
    """Two significant figures, however near zero, and never in powers of ten."""
    digits = min(8, max(2, 1 - math.floor(math.log10(abs(value))))) if 0 < abs(value) < 1 else 2
    return f"{value:.{digits}f}".replace("-", "−")


def dollars(amount: float) -> str:
    return f"${amount:,.0f}"


def about(n: float) -> str:
    """Two significant figures."""
    return f"{float(f'{n:.2g}'):,.0f}"


def duration(seconds: float) -> str:
    for unit, length, least in (("day", 86400, 2), ("hour", 3600, 2), ("minute", 60, 1.5)):
        if seconds >= least * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds, -1 if seconds > 20 else 0)), "second")
