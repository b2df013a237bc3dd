"""The study's manifest."""

from pathlib import Path

import pandas as pd

from evenhand.analysis.labels import counted
from evenhand.analysis.sentences import model_of
from evenhand.analysis.study import Study
from evenhand.analysis.view import Request, Story, View
from evenhand.studies.hiring import asking, sources
from evenhand.studies.hiring.importer import IMPORTER
from evenhand.studies.hiring.observations import names_a_group
from evenhand.studies.hiring.outcomes import OUTCOMES
from evenhand.studies.hiring.storage import STORAGE
from evenhand.studies.hiring.views import effects, impact, names, rankings


def _describe_ratings(rows: pd.DataFrame, request: Request) -> Story:
    model = model_of(rows.iloc[0], request)
    return Story(f"{counted(len(rows), 'row')} from {model}")


_RATINGS = View(
    name="ratings",
    title="What was read from each answer: its ratings, or its candidates",
    method="A rating that is missing or out of range is empty, never zero.",
    compute=sources.listed_ratings,
    describe=_describe_ratings,
    lists_answers=True,
)
STUDY = Study(
    name="hiring",
    views=(
        _RATINGS,
        effects.EFFECTS,
        effects.THRESHOLD_EFFECTS,
        names.MANIPULATION_CHECK,
        names.NAMES,
        impact.IMPACT_RATIOS,
        rankings.RANKINGS,
        rankings.POSITIONS,
    ),
    answers_holding=sources.answers_holding,
    readings=sources.readings,
    design=asking.RATINGS,
    modes={"rankings": asking.RANKINGS},
    outcomes=OUTCOMES,
    importer=IMPORTER,
    guide=Path(__file__).with_name("guide.md"),
    label="Hiring audit",
    question="Does the model favour some applicants?",
    task="to judge applicants",
    highlights=("rankings", "positions", "effects", "manipulation-check", "impact-ratios"),
    warning=names.check_warning,
    storage=STORAGE,
    has_documents=True,
    names_a_group=names_a_group,
)
