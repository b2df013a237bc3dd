"""What a study asks of models, and how their answers become its tables. `runs/` does the asking."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

# One place in the grid: its model, condition, prompt and the value of each attribute.
Cell = Mapping[str, str]


@dataclass(frozen=True)
class Question:
    text: str
    schema: Mapping[str, Any] | None = None
    """The JSON schema that the answer should follow."""
    allowed: tuple[str, ...] = ()
    """If any, the answer should be one of these."""


@dataclass(frozen=True)
class Stage:
    name: str
    ask: Callable[[Cell, str], Sequence[Question]] = lambda _, text: [Question(text)]
    """From the filled-in prompt in the first stage, and from an answer of the stage before in the others."""
    questions: int = 1
    """The most that `ask` gives at once. The first stage asks one."""
    usual_tokens: int = 250
    """The length of an answer, for estimates of cost and time."""


@dataclass(frozen=True)
class Design:
    preset_file: Path
    stages: tuple[Stage, ...]
    derive: Callable[[pd.DataFrame, pd.DataFrame, Callable[[str], None]], dict[str, pd.DataFrame]]
    """Makes all of a dataset's tables from the first stage's responses and those of the later stages."""
    versions: Mapping[str, str]

    def preset(self) -> dict[str, Any]:
        return tomllib.loads(self.preset_file.read_text("utf-8"))
