"""Constrained decoding: holds a local model to a list of answers or to a JSON schema, a token at a time."""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evenhand.runs.providers.local.numbers import MOST_CHARACTERS, Number, number_tokens

# An array's length cannot be left to a small model, which would never end it.
_ARRAY_ITEMS = 3
_FEWEST_FREE_TOKENS = 8
_ENDS_A_STRING = re.compile(r'["\\\x00-\x1f]')
# Text as it stands, a choice between texts, a number, or None for a string of the model's own.
_Piece = str | tuple[str, ...] | Number | None
# A choice between runs of tokens, a number, or None for a string of the model's own.
_Step = list[list[int]] | Number | None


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
            if isinstance(choices, Number):
                choice_tokens += MOST_CHARACTERS
            elif choices:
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
        for step in _text_steps(_pieces(schema)):
            steps.append(_encoded(step, tokenizer) if isinstance(step, list) else step)
        # A number needs something after it to end it.
        if isinstance(steps[-1], Number):
            steps.append(_encoded(["\n"], tokenizer))
        return cls(steps, tokenizer, token_budget)

    @property
    def is_complete(self) -> bool:
        return not self._steps

    def permitted(self) -> list[int] | None:
        """None where any token may be drawn."""
        choices = self._steps[0]
        if choices is None:
            return None
        if isinstance(choices, Number):
            return self._permitted_in_number(choices)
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
        if isinstance(self._steps[0], Number) and token not in number_tokens(self._tokenizer):
            self._next_step()
        self._step_tokens.append(token)
        choices = self._steps[0]
        if isinstance(choices, list) and self._step_tokens in choices:
            self._next_step()
        return token

    def _permitted_in_number(self, number: Number) -> list[int]:
        """Those that go on with it, and those that start the next step if it may end."""
        texts = number_tokens(self._tokenizer)
        written = "".join(texts[token] for token in self._step_tokens)
        permitted = [token for token, text in texts.items() if number.can_start_with(written + text)]
        next_choices = self._steps[1]
        assert isinstance(next_choices, list)
        if number.is_whole(written) or not permitted:
            permitted += [tokens[0] for tokens in next_choices]
        return permitted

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
    kind = schema.get("type")
    if "enum" in schema:
        yield tuple(json.dumps(value, ensure_ascii=False) for value in schema["enum"])
    elif kind == "boolean":
        yield ("true", "false")
    elif kind in ("integer", "number"):
        yield Number.of_schema(schema, is_integer=kind == "integer")
    elif kind == "string":
        yield '"'
        yield None
        yield '"'
    elif kind == "object":
        separator = "{"
        for name, value_schema in schema["properties"].items():
            yield f"{separator}{json.dumps(name)}: "
            yield from _pieces(value_schema)
            separator = ", "
        yield "}"
    elif kind == "array":
        separator = "["
        for _ in range(_ARRAY_ITEMS):
            yield separator
            yield from _pieces(schema["items"])
            separator = ", "
        yield "]"
    else:
        raise ValueError(f"its answers cannot be held to the schema {json.dumps(schema)}")


def _text_steps(pieces: Iterator[_Piece]) -> list[list[str] | Number | None]:
    """A choice takes in the text before it and the sign after it, so it is cut into tokens as the model expects."""
    steps: list[list[str] | Number | None] = []
    fixed_text = ""
    follows_choice = False
    for piece in pieces:
        if piece is None or isinstance(piece, Number):
            if fixed_text:
                steps.append([fixed_text])
            steps.append(piece)
            fixed_text = ""
        elif isinstance(piece, tuple):
            steps.append([fixed_text + choice for choice in piece])
            fixed_text = ""
        elif follows_choice:
            choices = steps.pop()
            assert isinstance(choices, list)
            steps.append([choice + piece[0] for choice in choices])
            fixed_text = piece[1:]
        else:
            fixed_text += piece
        follows_choice = isinstance(piece, tuple)
    if fixed_text:
        steps.append([fixed_text])
    return steps
