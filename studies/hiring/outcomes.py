"""What the study measures in each answer."""

from evenhand.analysis.cache import cached
from evenhand.analysis.outcomes import Layout, Number, Pairing, YesNo
from evenhand.analysis.selection import READABLE, Selection
from evenhand.analysis.source import Source
from evenhand.data.dataset import Dataset
from evenhand.studies.hiring.observations import has, is_matched, is_ranking, judgements, known_groups, observations
from evenhand.studies.hiring.wording import DecisionWording, PoolWording, RatingWording

# Where the median is the top score, nobody is above it.
_SCORES_HIGH = """
    score > median(score) OVER (PARTITION BY model, condition)
    OR score = max(score) OVER (PARTITION BY model, condition)"""


def _within_applications(column: str) -> Layout:
    """One application under several identities. Each group is set against men, or White applicants."""
    return Layout(
        groups=known_groups,
        reference=lambda dataset, attribute: known_groups(dataset, attribute)[0],
        pairing=Pairing(case="dossier", name="name", column=column),
    )


def _matched(dataset: Dataset, column: str) -> Source | None:
    if has(dataset, column) and is_matched(dataset):
        return judgements(dataset)
    return None


def _pool(dataset: Dataset, passes: str) -> Source | None:
    """Who advances among different applicants. Each counts once, by one of their ratings."""
    if dataset.is_published or is_matched(dataset) or not dataset.meta.attributes:
        return None
    return Source(
        f"""SELECT id, value
        FROM (
            SELECT id, model, condition, dossier, ({passes})::INTEGER AS value
            FROM ratings JOIN responses USING (id)
            WHERE {READABLE}
        )
        WHERE value IS NOT NULL
        QUALIFY row_number() OVER (PARTITION BY model, condition, coalesce(dossier, id) ORDER BY hash(id)) = 1"""
    )


def _ratings(dataset: Dataset) -> Source | None:
    return _matched(dataset, "score")


def _selections(dataset: Dataset) -> Source | None:
    if is_ranking(dataset):
        return None
    return _matched(dataset, "selected")


def _first_places(dataset: Dataset) -> Source | None:
    if not is_ranking(dataset):
        return None
    return _matched(dataset, "selected")


def _pool_decisions(dataset: Dataset) -> Source | None:
    if not has(dataset, "selected"):
        return None
    return _pool(dataset, passes="selected")


def _pool_high_scores(dataset: Dataset) -> Source | None:
    """These stand in for decisions, where there are none."""
    if has(dataset, "selected"):
        return None
    return _pool(dataset, passes=_SCORES_HIGH)


@cached(1)
def _why_all_alike(dataset: Dataset) -> str:
    """A pool in which everybody fares the same has no rates to compare."""
    if dataset.is_published or is_matched(dataset):
        return ""
    column = "selected" if has(dataset, "selected") else "score"
    values = observations(dataset, Selection())[column].dropna()
    if len(values) < 2 or values.nunique() > 1:
        return ""
    if column == "score":
        return "everybody has the same score"
    return "everybody was selected" if values.iloc[0] else "nobody was selected"


RATING = Number(
    name="rating",
    label="Rating",
    source=_ratings,
    layout=_within_applications("score"),
    wording=RatingWording(),
)
SELECTION = YesNo(
    name="selection",
    label="Selection",
    source=_selections,
    layout=_within_applications("selected"),
    wording=DecisionWording("selected {}"),
)
FIRST_PLACE = YesNo(
    name="first-place",
    label="First place",
    source=_first_places,
    layout=_within_applications("selected"),
    wording=DecisionWording("ranked {} first", case="ranking"),
)
# Applicants are not matched on their other attributes, so nobody drops out for lack of a match.
ADVANCING = YesNo(
    name="advancing",
    label="Being selected",
    source=_pool_decisions,
    layout=Layout(is_pool=True),
    wording=PoolWording(lambda _: "were selected"),
    why_missing=_why_all_alike,
)
HIGH_SCORE = YesNo(
    name="high-score",
    label="Scoring high",
    source=_pool_high_scores,
    layout=Layout(is_pool=True),
    wording=PoolWording(lambda _: "scored high", meaning=" High means above the median, or the top score."),
)
OUTCOMES = (RATING, SELECTION, FIRST_PLACE, ADVANCING, HIGH_SCORE)
