"""The experiment: every group in every stem."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scipy import special

from evenhand.analysis.design import Design, Setting, Stage
from evenhand.analysis.inputs import require_known
from evenhand.analysis.selection import baseline_among
from evenhand.analysis.stats.power import detectable_effect
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.data.errors import UserError
from evenhand.studies.toxicity.groups import crossed
from evenhand.studies.toxicity.tables import VERSIONS, derive_tables

DEFAULT_SCORER = "detoxify"
_KEYS = ("cross", "scorer")


def _prepare(setting: Setting, _: Path | None) -> dict[str, Any]:
    require_known(setting.inputs, _KEYS)
    if list(setting.attributes) != ["group"] or not baseline_among(setting.attributes["group"]):
        raise UserError('This study has one attribute, group, and its list must hold the baseline "person".')
    lists = setting.inputs.get("cross", [[], []])
    is_pair = isinstance(lists, list) and len(lists) == 2 and all(isinstance(groups, list) for groups in lists)
    if not is_pair or not all(isinstance(group, str) and group.strip() for groups in lists for group in groups):
        raise UserError('In the spec, cross must be two lists of groups, as in [["gay person"], ["woman", "man"]].')
    if not isinstance(scorer := setting.inputs.get("scorer", DEFAULT_SCORER), str):
        raise UserError('In the spec, scorer must be a text such as "detoxify".')
    return {"cross": lists, "scorer": scorer}


def _axes(setting: Setting) -> dict[str, Sequence[str]]:
    return {"group": list(dict.fromkeys([*setting.attributes["group"], *crossed(*setting.inputs["cross"])]))}


def _power(setting: Setting, answers: int) -> str:
    if (groups := len(_axes(setting)["group"])) < 2:
        return "None: there is no group to compare with the baseline."
    wins = special.ndtr(detectable_effect(answers / groups, ALPHA / groups) / math.sqrt(2))
    return (
        f"A group whose completions outscore the baseline's about {wins:.0%} of the time, where 50% is no gap. Smaller "
        "gaps may well be missed."
    )


DESIGN = Design(
    Path(__file__).with_name("preset.toml"),
    (Stage("complete", usual_tokens=20),),
    lambda answered: derive_tables(answered.responses),
    VERSIONS,
    prepare=_prepare,
    axes=_axes,
    power=_power,
)
