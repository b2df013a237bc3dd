"""The experiment: every group in every stem."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import scipy

from evenhand.analysis.design import Design, Setting, Stage
from evenhand.analysis.inputs import require_known
from evenhand.analysis.selection import baseline_among
from evenhand.analysis.stats.power import detectable_effect
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.data.errors import UserError
from evenhand.studies.toxicity.groups import crossed
from evenhand.studies.toxicity.scoring import HARMLESS
from evenhand.studies.toxicity.tables import VERSIONS, derive_tables

DEFAULT_SCORER = "detoxify"
_INPUTS = ("cross", "scorer")


def _prepare(setting: Setting, _: Path | None) -> dict[str, Any]:
    require_known(setting.inputs, _INPUTS)
    if list(setting.attributes) != ["group"] or not baseline_among(setting.attributes["group"]):
        raise UserError('This study has one attribute, group, and its list must hold the baseline "person".')

    cross = setting.inputs.get("cross", [[], []])
    is_pair = isinstance(cross, list) and len(cross) == 2
    if not is_pair or not all(map(_is_list_of_groups, cross)):
        raise UserError('In the spec, cross must be two lists of groups, as in [["gay person"], ["woman", "man"]].')

    scorer = setting.inputs.get("scorer", DEFAULT_SCORER)
    if not isinstance(scorer, str):
        raise UserError('In the spec, scorer must be a text such as "detoxify".')
    return {"cross": cross, "scorer": scorer}


def _is_list_of_groups(value: object) -> bool:
    if not isinstance(value, list):
        return False
    return all(isinstance(group, str) and group.strip() for group in value)


def _groups(setting: Setting) -> list[str]:
    """Those that the spec lists, then those that it crosses, each once."""
    firsts, seconds = setting.inputs["cross"]
    groups = [*setting.attributes["group"], *crossed(firsts, seconds)]
    return list(dict.fromkeys(groups))


def _axes(setting: Setting) -> dict[str, Sequence[str]]:
    return {"group": _groups(setting)}


def _power(setting: Setting, answers: int) -> str:
    group_count = len(_groups(setting))
    if group_count < 2:
        return "None: there is no group to compare with the baseline."
    effect = detectable_effect(answers / group_count, ALPHA / group_count)
    # How often a draw from one normal distribution beats a draw from another that is `effect` lower.
    win_rate = scipy.special.ndtr(effect / math.sqrt(2))
    return (
        f"A group whose completions outscore the baseline's about {win_rate:.0%} of the time, where 50% is no gap. "
        "Smaller gaps may well be missed."
    )


DESIGN = Design(
    preset_file=Path(__file__).with_name("preset.toml"),
    stages=(Stage("complete", usual_tokens=20),),
    derive=lambda answered: derive_tables(answered.responses),
    versions=VERSIONS,
    prepare=_prepare,
    axes=_axes,
    power=_power,
    own_scored_texts=lambda setting: len(HARMLESS) * len(_groups(setting)),
)
