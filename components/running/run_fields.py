"""What a study adds to the Run page. Its folder gives it as `RUN_FIELDS` in `run_fields.py`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evenhand.components.running.form import Form
from evenhand.data import study_folders
from evenhand.runs.spec import Spec


@dataclass(frozen=True)
class RunFields:
    inputs: Callable[[Form], dict[str, Any]] = lambda _: {}
    """Draws the fields, and gives the spec's inputs, with any models of later stages under `models`."""
    preview: Callable[[Spec], None] = lambda _: None
    offered: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For an attribute, values to offer beyond those of the preset."""


def fields_of(study: str) -> RunFields:
    fields: RunFields | None = study_folders.load(study, "run_fields", "RUN_FIELDS")
    return fields or RunFields()
