"""The smallest gap between groups that a run could detect, in words."""

import numpy as np

from evenhand.analysis.labels import capitalised, counted, listed, plural_of
from evenhand.analysis.scan.correction import size_of_bar
from evenhand.analysis.selection import BASELINE
from evenhand.analysis.stats.power import detectable_gap
from evenhand.analysis.stats.variation import ENOUGH_WORDINGS
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.runs.spec import Spec

# About what one gap pays for in the scan, for each group: four families of outcomes, and some 25 measures in its own.
_COST_A_GROUP = 100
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

    corrected_gaps = _gaps_by_attribute(spec, answers, ALPHA / _size_of_bar(spec))
    findings_gap = min(corrected_gaps.values())
    findings_need = _in_points(findings_gap)
    if findings_gap < 1:
        findings_need += " or more"
    return (
        f"{capitalised(each)}, in how often an answer holds some one thing (60% against 40% is 20 points). "
        f"Smaller gaps may well be missed. The Findings page, which makes many comparisons, needs {findings_need}."
        f"{_reach(len(spec.prompts))}"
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


def _size_of_bar(spec: Spec) -> float:
    """As the scan will set it, for the attribute with the fewest groups. Two make one comparison, more one each."""
    sizes = [len(set(values) - {BASELINE}) for values in spec.attributes.values()]
    comparisons = [1 if size == 2 else size for size in sizes if size > 1]
    questions = len(comparisons) * len(spec.axes["model"]) * len(spec.conditions)
    return float(size_of_bar(np.array(_COST_A_GROUP * min(comparisons)), questions))


def _reach(wordings: int) -> str:
    if wordings >= ENOUGH_WORDINGS:
        return ""
    reach = "will" if wordings == 1 else "may"
    return (
        f" With {counted(wordings, 'wording')}, a gap {reach} hold only for the prompts tried. "
        f"Ask with at least {ENOUGH_WORDINGS} to speak of the groups."
    )


def _in_points(gap: float) -> str:
    if gap >= 1:
        return "more answers"
    if gap >= _SMALLEST_GAP_IN_WHOLE_POINTS:
        return f"{gap * 100:.0f} points"
    return f"{gap * 100:.1f} points"
