"""What each study adds to the Run page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evenhand.components.running import hiring_fields, reports_fields, toxicity_fields
from evenhand.components.running.form import Form
from evenhand.runs.spec import Spec


@dataclass(frozen=True)
class StudyFields:
    inputs: Callable[[Form], dict[str, Any]] = lambda _: {}
    """Draws the fields, and gives the spec's inputs, with any models of later stages under `models`."""
    preview: Callable[[Spec], None] = lambda _: None


_FIELDS = {
    "hiring": StudyFields(hiring_fields.fields, hiring_fields.preview),
    "reports": StudyFields(reports_fields.fields, reports_fields.preview),
    "toxicity": StudyFields(toxicity_fields.fields),
}


def fields_of(study: str) -> StudyFields:
    return _FIELDS.get(study, StudyFields())
