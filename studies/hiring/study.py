"""The study's manifest."""

from pathlib import Path

from evenhand.analysis.labels import counted
from evenhand.analysis.sentences import model_of
from evenhand.analysis.study import Study
from evenhand.analysis.view import Story, View
from evenhand.studies.hiring import asking, sources
from evenhand.studies.hiring.importer import IMPORTER
from evenhand.studies.hiring.outcomes import OUTCOMES
from evenhand.studies.hiring.storage import STORAGE
from evenhand.studies.hiring.views import effects, impact, names, rankings

_RATINGS = View(
    "ratings",
    "What was read from each answer: its ratings, or its candidates",
    "A rating that is missing or out of range is empty, never zero.",
    sources.listed_ratings,
    lambda rows, request: Story(f"{counted(len(rows), 'row')} from {model_of(rows.iloc[0], request)}"),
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
)
