"""What a study asks of models, and how their answers become its tables. `runs/` does the asking."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from data.errors import UserError

# One place in the grid: its model, condition, prompt and the value of each attribute or other axis.
Cell = Mapping[str, str]
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Setting:
    """What a study sees of a spec."""

    attributes: Mapping[str, Sequence[str]]
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """The study's own material, such as applications, with every file read in."""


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
    ask: Callable[[Setting, Cell, str], Sequence[Question]] = lambda _, __, text: [Question(text)]
    """From the filled-in prompt in the first stage, and from an answer of the stage before in the others."""
    questions: int = 1
    """The most that `ask` gives at once. The first stage asks one."""
    usual_tokens: int = 250
    """The length of an answer, for estimates of cost and time."""
    once: bool = False
    """For a last stage: it follows only the first sample of the first prompt, under the control."""


@dataclass(frozen=True)
class Answered:
    responses: pd.DataFrame
    """Those of the first stage, with a column for each axis."""
    later: pd.DataFrame
    setting: Setting
    progress: Progress


def _takes_no_inputs(setting: Setting, _: Path | None) -> dict[str, Any]:
    if setting.inputs:
        raise UserError("This study takes no [inputs].")
    return {}


@dataclass(frozen=True)
class Design:
    preset_file: Path
    stages: tuple[Stage, ...]
    derive: Callable[[Answered], dict[str, pd.DataFrame]]
    """Makes all of a dataset's tables."""
    versions: Mapping[str, str]
    prepare: Callable[[Setting, Path | None], dict[str, Any]] = _takes_no_inputs
    """Checks the inputs as written, and reads the files that they name from a folder. With none, it reads no file."""
    axes: Callable[[Setting], Mapping[str, Sequence[str]]] = lambda setting: setting.attributes
    """The grid's dimensions after the model, the condition and the prompt."""
    fields: Callable[[Setting, Cell], Mapping[str, str]] = lambda _, __: {}
    """What a prompt can name beside the attributes."""
    power: Callable[[Setting, int], str] | None = None
    """What so many answers of one model can detect, if that is not a gap in shares."""
    warnings: Callable[[Setting], Sequence[str]] = lambda _: ()
    """What to know before anything is spent."""

    is_personal: Callable[[Setting], bool] = lambda _: False
    """Whether the inputs may be about real people."""

    def preset(self) -> dict[str, Any]:
        return tomllib.loads(self.preset_file.read_text("utf-8"))
