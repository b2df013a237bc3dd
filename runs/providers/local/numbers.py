"""Which tokens can go on with a JSON number, so that it ends within its schema's bounds."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

MOST_CHARACTERS = 12
_START = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?)?")
_NUMBER_CHARACTERS = re.compile(r"[-.0-9]+")


@dataclass(frozen=True)
class Number:
    is_integer: bool
    least: float
    most: float

    @classmethod
    def of_schema(cls, schema: Mapping[str, Any], is_integer: bool) -> "Number":
        least = schema.get("minimum", -math.inf)
        most = schema.get("maximum", math.inf)
        step = 1 if is_integer else 1e-6
        if "exclusiveMinimum" in schema:
            least = schema["exclusiveMinimum"] + step
        if "exclusiveMaximum" in schema:
            most = schema["exclusiveMaximum"] - step
        return cls(is_integer, least, most)

    def is_whole(self, text: str) -> bool:
        """Whether it may end here."""
        return text[-1:].isdigit() and self.least <= float(text) <= self.most

    def can_start_with(self, text: str) -> bool:
        room = MOST_CHARACTERS - len(text)
        if not _START.fullmatch(text) or (self.is_integer and "." in text):
            return False
        if room < 0 or (room == 0 and not self.is_whole(text)):
            return False
        if text == "-":
            return self.least < 0

        least = self.least
        most = self.most
        digits = text.removeprefix("-")
        if digits != text:
            least = -self.most
            most = -self.least
            if most <= 0:
                return False
        # The numbers that start so lie in one span, or in one for each further digit before the point.
        size = float(digits)
        width = 10.0 ** -len(digits.partition(".")[2])
        further_digits = 0 if "." in digits or digits == "0" else room
        for power in range(further_digits + 1):
            if size * 10**power <= most and (size + width) * 10**power > least:
                return True
        return False


@lru_cache(maxsize=4)
def number_tokens(tokenizer: Any) -> dict[int, str]:
    return {token: text for text, token in tokenizer.get_vocab().items() if _NUMBER_CHARACTERS.fullmatch(text)}
