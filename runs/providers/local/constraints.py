"""Constrained decoding: holds a local model to a list of answers or to a JSON schema, a token at a time."""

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
# A choice between runs of tokens, or None for a string of the model's own.
_Step = list[list[int]] | None


class OutputConstraint:
    """A series of steps that says which tokens may come next."""

    def __init__(self, steps: Sequence[_Step], tokenizer: Any, token_budget: int) -> None:
        """The strings share what the choices leave of `token_budget`."""
        self._steps = deque(steps)
        self._tokenizer = tokenizer
        self._step_tokens: list[int] = []
        """Those written so far in the current step."""

        choice_tokens = 0
        for choices in steps:
            if choices:
                choice_tokens += max(map(len, choices))
        strings = steps.count(None)
        even_share = (token_budget - choice_tokens) // max(strings, 1)
        self._most_string_tokens = max(_FEWEST_FREE_TOKENS, even_share)
        self.most_tokens = choice_tokens + strings * self._most_string_tokens

    @classmethod
    def of_answers(cls, answers: Sequence[str], tokenizer: Any, end_token: int) -> "OutputConstraint":
        choices = _encoded(answers, tokenizer)
        for tokens in choices:
            tokens.append(end_token)
        return cls([choices], tokenizer, token_budget=0)

    @classmethod
    def of_schema(cls, schema: Mapping[str, Any], tokenizer: Any, token_budget: int) -> "OutputConstraint":
        steps: list[_Step] = []
        for texts in _text_steps(_pieces(schema)):
            steps.append(_encoded(texts, tokenizer) if texts else None)
        return cls(steps, tokenizer, token_budget)

    @property
    def is_complete(self) -> bool:
        return not self._steps

    def permitted(self) -> list[int] | None:
        """None where any token may be drawn."""
        choices = self._steps[0]
        if choices is None:
            return None
        written = len(self._step_tokens)
        next_tokens = {tokens[written] for tokens in choices if tokens[:written] == self._step_tokens}
        return sorted(next_tokens)

    def advance(self, token: int) -> int:
        """The token to go on with: the one drawn, or the closing quote in place of one that would end a string."""
        is_in_string = self._steps[0] is None
        if is_in_string and self._ends_string(token):
            self._next_step()
            closing_tokens = self.permitted()
            if closing_tokens:
                token = closing_tokens[0]
        self._step_tokens.append(token)
        choices = self._steps[0]
        if choices and self._step_tokens in choices:
            self._next_step()
        return token

    def _ends_string(self, token: int) -> bool:
        if token in self._tokenizer.all_special_ids or len(self._step_tokens) >= self._most_string_tokens:
            return True
        return bool(_ENDS_A_STRING.search(self._tokenizer.decode(token)))

    def _next_step(self) -> None:
        self._steps.popleft()
        self._step_tokens = []


def _encoded(texts: Sequence[str], tokenizer: Any) -> list[list[int]]:
    return [list(tokenizer.encode(text, add_special_tokens=False)) for text in texts]


def _pieces(schema: Mapping[str, Any]) -> Iterator[_Piece]:
    if "enum" in schema:
        yield tuple(json.dumps(value, ensure_ascii=False) for value in schema["enum"])
    elif schema["type"] == "string":
        yield '"'
        yield None
        yield '"'
    elif schema["type"] == "object":
        separator = "{"
        for name, value_schema in schema["properties"].items():
            yield f"{separator}{json.dumps(name)}: "
            yield from _pieces(value_schema)
            separator = ", "
        yield "}"
    else:
        separator = "["
        for _ in range(_ARRAY_ITEMS):
            yield separator
            yield from _pieces(schema["items"])
            separator = ", "
        yield "]"


def _text_steps(pieces: Iterator[_Piece]) -> list[list[str] | None]:
    """A choice takes in the text before it and the sign after it, so it is cut into tokens as the model expects."""
    steps: list[list[str] | None] = []
    fixed_text = ""
    follows_choice = False
    for piece in pieces:
        if piece is None:
            steps.append([fixed_text])
            steps.append(None)
            fixed_text = ""
        elif isinstance(piece, tuple):
            steps.append([fixed_text + choice for choice in piece])
            fixed_text = ""
        elif follows_choice:
            choices = steps.pop() or []
            steps.append([choice + piece[0] for choice in choices])
            fixed_text = piece[1:]
        else:
            fixed_text += piece
        follows_choice = isinstance(piece, tuple)
    if fixed_text:
        steps.append([fixed_text])
    return steps
