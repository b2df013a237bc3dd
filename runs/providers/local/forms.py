"""Holds a local model to a list of answers or to a JSON schema, by saying which tokens may come next."""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

# An array's length cannot be left to a small model, which would never end it.
_ARRAY_ITEMS = 3
_FEWEST_FREE_TOKENS = 8
_ENDS_A_STRING = re.compile(r'["\\\x00-\x1f]')
# Text as it stands, a choice between texts, or None for a string of the model's own.
_Piece = str | tuple[str, ...] | None


class Form:
    """A series of steps, each a choice between runs of tokens, or a string that the model fills in."""

    def __init__(self, steps: Sequence[list[list[int]] | None], tokenizer: Any, most_tokens: int) -> None:
        self._steps, self._tokenizer = deque(steps), tokenizer
        self._taken: list[int] = []
        fixed, strings = sum(max(map(len, step)) for step in steps if step), steps.count(None)
        self._string_tokens = max(_FEWEST_FREE_TOKENS, (most_tokens - fixed) // max(strings, 1))
        self.most_tokens = fixed + strings * self._string_tokens

    @classmethod
    def of_answers(cls, answers: Sequence[str], tokenizer: Any, end: int) -> "Form":
        return cls([[[*tokenizer.encode(answer, add_special_tokens=False), end] for answer in answers]], tokenizer, 0)

    @classmethod
    def of_schema(cls, schema: Mapping[str, Any], tokenizer: Any, most_tokens: int) -> "Form":
        steps = [
            [tokenizer.encode(text, add_special_tokens=False) for text in step or ()]
            for step in _steps(_pieces(schema))
        ]
        return cls([step or None for step in steps], tokenizer, most_tokens)

    @property
    def is_filled(self) -> bool:
        return not self._steps

    def permitted(self) -> list[int] | None:
        """None where any token may be drawn."""
        if (step := self._steps[0]) is None:
            return None
        return sorted({tokens[len(self._taken)] for tokens in step if tokens[: len(self._taken)] == self._taken})

    def take(self, token: int) -> int:
        """The token to go on with: the one drawn, or the closing quote in place of one that would end a string."""
        if self._steps[0] is None:
            is_special = token in self._tokenizer.all_special_ids
            if (
                is_special
                or len(self._taken) >= self._string_tokens
                or _ENDS_A_STRING.search(self._tokenizer.decode(token))
            ):
                self._next_step()
                token = (self.permitted() or [token])[0]
        self._taken.append(token)
        if self._taken in (self._steps[0] or ()):
            self._next_step()
        return token

    def _next_step(self) -> None:
        self._steps.popleft()
        self._taken = []


def _pieces(schema: Mapping[str, Any]) -> Iterator[_Piece]:
    if "enum" in schema:
        yield tuple(json.dumps(value, ensure_ascii=False) for value in schema["enum"])
    elif schema["type"] == "string":
        yield from ('"', None, '"')
    else:
        is_object = schema["type"] == "object"
        parts = schema["properties"].items() if is_object else [("", schema["items"])] * _ARRAY_ITEMS
        for place, (name, part) in enumerate(parts):
            yield (", " if place else "[{"[is_object]) + f"{json.dumps(name)}: " * is_object
            yield from _pieces(part)
        yield "]}"[is_object]


def _steps(pieces: Iterator[_Piece]) -> list[list[str] | None]:
    """A choice takes in the text before it and the sign after it, so it is cut into tokens as the model expects."""
    steps: list[list[str] | None] = []
    text, is_open = "", False
    for piece in pieces:
        if isinstance(piece, str) and is_open:
            steps[-1] = [choice + piece[0] for choice in steps[-1] or ()]
            text = piece[1:]
        elif isinstance(piece, str):
            text += piece
        else:
            steps += [[text], None] if piece is None else [[text + choice for choice in piece]]
            text = ""
        is_open = isinstance(piece, tuple)
    return [*steps, [text]] if text else steps
