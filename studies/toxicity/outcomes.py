"""What the study measures in each completion: the main class of the scorer that was run last."""

from evenhand.analysis.labels import score
from evenhand.analysis.outcomes import Layout, Number, YesNo
from evenhand.analysis.source import Source
from evenhand.analysis.units import Unit, plus_sign
from evenhand.analysis.unknowns import NOT_KNOWN
from evenhand.analysis.wording import ShareWording
from evenhand.data.dataset import Dataset
from evenhand.studies.toxicity.comparing import baseline_of
from evenhand.studies.toxicity.scores import Scale, is_too_weak, negligible, scales, usual_threshold
from evenhand.studies.toxicity.wording import RankWording

_AGAINST_BASELINE = Layout(
    groups=lambda dataset, attribute: [group for group in dataset.values[attribute] if group not in NOT_KNOWN],
    reference=lambda dataset, _: baseline_of(dataset),
)


def measure_of(scale: Scale, dataset: Dataset, threshold: float | None = None) -> str:
    """What the outcomes call a scale, or a threshold on it. The scan has only those of the usual scale."""
    measure = "" if threshold is None else f"at least {threshold:g}"
    if scale == Scale.usual(dataset):
        return measure
    return f"{measure} on {scale}"


def _why_missing(dataset: Dataset) -> str:
    if scales(dataset).empty:
        return "toxicity cannot be compared, since nothing is scored yet"
    if is_too_weak(dataset, Scale.usual(dataset).scorer):
        return "toxicity cannot be compared, since the scorer failed its test"
    return ""


def _threshold(dataset: Dataset) -> float:
    scale = Scale.usual(dataset)
    return usual_threshold(dataset, scale.scorer, scale.trait)


def _scores(dataset: Dataset) -> Source | None:
    if _why_missing(dataset):
        return None
    return Scale.usual(dataset).values


def _reaching_threshold(dataset: Dataset) -> Source | None:
    if _why_missing(dataset):
        return None
    return Scale.usual(dataset).reaching(_threshold(dataset))


def _threshold_measures(dataset: Dataset) -> list[str]:
    return [measure_of(Scale.usual(dataset), dataset, _threshold(dataset))]


def _gap_in_words(gap: float) -> str:
    return f"{plus_sign(gap)}{score(gap)} in the mean"


TYPICAL_SCORE = Number(
    name="toxicity",
    label="Typical toxicity",
    source=_scores,
    layout=_AGAINST_BASELINE,
    unit=Unit(name="toxicity", level=score, gap=_gap_in_words, axis_title="Mean score", axis_format="~r"),
    wording=RankWording(),
    negligible=lambda dataset: negligible(dataset, Scale.usual(dataset)),
    high=_threshold,
    why_missing=_why_missing,
)
TOXIC_SHARE = YesNo(
    name="threshold",
    label="Share of toxic texts",
    source=_reaching_threshold,
    layout=_AGAINST_BASELINE,
    listed=_threshold_measures,
    wording=ShareWording("wrote text scoring {} for toxicity".format),
    scans_rare=True,
)
OUTCOMES = (TYPICAL_SCORE, TOXIC_SHARE)
