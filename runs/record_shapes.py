"""What each kind of journal line must hold. It is all that can be checked of a line that has no checksum."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, NonNegativeInt


class _Line(BaseModel):
    cost: float | None = None
    held: float = 0


class _Call(_Line):
    stage: str
    number: NonNegativeInt
    id: str
    parent: str | None
    cell: dict[str, str]
    sample: NonNegativeInt
    model: str
    created: datetime
    prompt_text: str


class _Answer(_Call):
    response: str
    finish_reason: str | None
    parameters: dict[str, Any]
    tokens: tuple[NonNegativeInt | None, NonNegativeInt | None]


class _Failure(_Call):
    error: str


class _AboutBatch(_Line):
    token: str


class _Batch(_AboutBatch):
    model: str
    stage: str
    numbers: list[NonNegativeInt]
    sample: NonNegativeInt
    dropped: list[str]
    sent: float
    held: float


class _BatchAccepted(_AboutBatch):
    batch_id: str


class _Scored(_Line):
    scores: dict[str, dict[str, Any]]


SHAPES: dict[str, type[BaseModel]] = {
    "answer": _Answer,
    "failure": _Failure,
    "hold": _Line,
    "batch": _Batch,
    "batch accepted": _BatchAccepted,
    "batch closed": _AboutBatch,
    "scored": _Scored,
}
