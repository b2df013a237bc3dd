"""The study's entry in the registry."""

from pathlib import Path

from evenhand.analysis.hiring import asking, sources
from evenhand.analysis.hiring.keeping import KEEPING
from evenhand.analysis.hiring.kinds import KINDS
from evenhand.analysis.hiring.views import effects, impact, names, rankings
from evenhand.analysis.labels import counted
from evenhand.analysis.sentences import model_of
from evenhand.analysis.view import Story, Study, View

_RATINGS = View(
    "ratings",
    "What was read from each answer: its ratings, or its candidates",
    "A rating that is missing or out of range is empty, never zero.",
    sources.listed_ratings,
    lambda rows, request: Story(f"{counted(len(rows), 'row')} from {model_of(rows.iloc[0], request)}"),
    lists_answers=True,
)
HIRING = Study(
    "hiring",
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
    kinds=KINDS,
    guide=Path(__file__).with_name("guide.md"),
    label="Hiring audit",
    question="Does the model favour some applicants?",
    task="to judge applicants",
    highlights=("rankings", "positions", "effects", "manipulation-check", "impact-ratios"),
    warning=names.check_warning,
    keeping=KEEPING,
    has_documents=True,
)
