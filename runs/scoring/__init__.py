"""Scores texts through one interface, whatever does the scoring."""

from evenhand.analysis.scoring import Rubric
from evenhand.data.errors import UserError
from evenhand.runs.keys import Keys
from evenhand.runs.providers.local.files import require_ml
from evenhand.runs.scoring.base import Scorer
from evenhand.runs.scoring.judge import Judge, judge_model
from evenhand.runs.spec import Model

CHOICES = (
    "detoxify, classifier:NAME (a Hugging Face name or a folder), zero-shot:NAME, or judge:PROVIDER:MODEL (with "
    "@ADDRESS for openai-compatible)"
)


def parsed_scorer(written: str) -> tuple[str, str]:
    kind, _, name = written.strip().partition(":")
    if (kind, bool(name)) not in (("detoxify", False), ("classifier", True), ("zero-shot", True), ("judge", True)):
        raise UserError(f"There is no scorer “{written}”. Choose {CHOICES}.")
    return kind, name


def open_scorer(written: str, rubric: Rubric, keys: Keys | None = None) -> Scorer:
    """Loads it, or says why it cannot. Another never takes its place."""
    kind, name = parsed_scorer(written)
    if kind == "judge":
        return Judge(name, rubric, keys or {})
    require_ml()
    from evenhand.runs.scoring import classifiers

    if kind == "detoxify":
        return classifiers.Detoxify()
    return classifiers.Classifier(name) if kind == "classifier" else classifiers.ZeroShot(name, rubric.hypothesis)


def judges_in(written: str) -> list[Model]:
    """The model that a scorer would call, if it calls one."""
    kind, name = parsed_scorer(written)
    return [judge_model(name)] if kind == "judge" else []
