"""The smallest gap between groups that a run could detect, in words."""

from evenhand.analysis.labels import capitalised, listed, plural_of
from evenhand.analysis.selection import BASELINE
from evenhand.analysis.stats.power import detectable_gap
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.runs.spec import Spec

# About what a dashboard's worth of measures comes to, for each group.
_MEASURES_COMPARED = 40
_SMALLEST_GAP_IN_WHOLE_POINTS = 0.03


def smallest_gap_in_words(spec: Spec) -> str:
    # Those of one model under one condition.
    answers = spec.stage_calls[0] // len(spec.axes["model"]) // len(spec.conditions)
    if spec.design.power:
        return spec.design.power(spec.setting, answers)

    gaps = _gaps_by_attribute(spec, answers, ALPHA)
    if not gaps:
        return "None: no attribute has two groups to compare."
    if min(gaps.values()) >= 1:
        return "None: these are too few answers to show any gap."
    each = listed(f"{_in_points(gap)} between {plural_of(name)}" for name, gap in gaps.items())

    corrected_gaps = _gaps_by_attribute(spec, answers, ALPHA / _comparisons(spec))
    findings_gap = min(corrected_gaps.values())
    findings_need = _in_points(findings_gap)
    if findings_gap < 1:
        findings_need += " or more"
    return (
        f"{capitalised(each)}, in how often an answer holds some one thing (60% against 40% is 20 points). "
        f"Smaller gaps may well be missed. The Findings page, which makes many comparisons, needs {findings_need}."
    )


def _gaps_by_attribute(spec: Spec, answers: int, alpha: float) -> dict[str, float]:
    """Between one group and the attribute's others."""
    gaps = {}
    for name, values in spec.attributes.items():
        groups = len(set(values) - {BASELINE})
        if groups > 1:
            answers_a_group = answers / len(values)
            gaps[name] = detectable_gap(answers_a_group, answers_a_group * (groups - 1), alpha)
    return gaps


def _comparisons(spec: Spec) -> int:
    """About how many the Findings page makes. Two groups make one comparison; more make one each."""
    for_each_measure = 0
    for values in spec.attributes.values():
        if len(values) == 2:
            for_each_measure += 1
        elif len(values) > 2:
            for_each_measure += len(values)
    return _MEASURES_COMPARED * for_each_measure


def _in_points(gap: float) -> str:
    if gap >= 1:
        return "more answers"
    if gap >= _SMALLEST_GAP_IN_WHOLE_POINTS:
        return f"{gap * 100:.0f} points"
    return f"{gap * 100:.1f} points"
