"""Scores texts through one interface, whatever does the scoring. `runs.scorer_registry` lists the scorers."""

from pkgutil import resolve_name

from evenhand.analysis.scoring import Rubric
from evenhand.data.errors import UserError
from evenhand.runs.keys import Keys
from evenhand.runs.providers.local.files import require_ml
from evenhand.runs.scorer_registry import SCORERS, scorers_explained
from evenhand.runs.scoring.base import Scorer
from evenhand.runs.scoring.judge import judge_model
from evenhand.runs.spec import Model


def open_scorer(written: str, rubric: Rubric, keys: Keys | None = None) -> Scorer:
    """Loads it, or says why it cannot. Another never takes its place."""
    require_installed(written)
    kind, argument = _kind_and_argument(written)
    scorer_class: type[Scorer] = resolve_name(SCORERS[kind].class_path)
    return scorer_class.open(argument, rubric, keys or {})


def require_installed(written: str) -> None:
    kind, _ = _kind_and_argument(written)
    if SCORERS[kind].needs_ml:
        require_ml()


def judges_in(written: str) -> list[Model]:
    """The model that a scorer would call, if it calls one."""
    kind, argument = _kind_and_argument(written)
    if kind == "judge":
        return [judge_model(argument)]
    return []


def is_judge(written: str) -> bool:
    kind, _ = _kind_and_argument(written)
    return kind == "judge"


def _kind_and_argument(written: str) -> tuple[str, str]:
    kind, _, argument = written.strip().partition(":")
    kind = kind.strip()
    argument = argument.strip()
    entry = SCORERS.get(kind)
    if entry is None or bool(argument) != bool(entry.argument):
        raise UserError(f"There is no scorer “{written}”. Choose {scorers_explained()}.")
    return kind, argument
