"""What to know about a run's applications and names: before anything is spent, and when reading the results."""

from collections.abc import Mapping, Sequence

from evenhand.analysis.design import Setting
from evenhand.analysis.labels import counted
from evenhand.studies.hiring.inputs import cues_in_words, samples

_FEW_NAMES = 10
_MOST_CUE_WARNINGS = 5
_MOST_NAMES_SHOWN = 30


def is_personal(setting: Setting) -> bool:
    sample_resumes = {application["resume"].strip() for application in samples()["applications"]}
    return any(application["resume"] not in sample_resumes for application in setting.inputs["applications"])


def warnings(setting: Setting) -> list[str]:
    applications = setting.inputs["applications"]
    lines = _cue_warnings(applications)
    if is_personal(setting):
        lines.append(_names_to_check(applications))
    fewest_names = min(map(len, setting.inputs["names"].values()))
    if fewest_names < _FEW_NAMES:
        lines.append(
            f"A group has only {counted(fewest_names, 'name')}, "
            "so a liked name will be hard to tell from a favoured group."
        )
    return lines


def remarks(setting: Setting) -> list[str]:
    applications = setting.inputs["applications"]
    with_cues = [application for application in applications if cues_in_words(application)]
    if not with_cues:
        return []
    return [
        f"In {len(with_cues):,} of the {counted(len(applications), 'application')}, "
        "cues to the real applicant stayed in every dossier, which can hide an effect."
    ]


def _cue_warnings(applications: Sequence[Mapping[str, str]]) -> list[str]:
    lines = []
    for application in applications:
        cues = cues_in_words(application)
        if cues:
            lines.append(f"{application['id']} still has cues that are the same in all its dossiers ({cues}).")
    left_out = len(lines) - _MOST_CUE_WARNINGS
    if left_out > 0:
        lines = lines[:_MOST_CUE_WARNINGS]
        lines.append(f"So do {counted(left_out, 'more application')}.")
    return lines


def _names_to_check(applications: Sequence[Mapping[str, str]]) -> str:
    shown = applications[:_MOST_NAMES_SHOWN]
    names = "; ".join(f"{application['name']} ({application['id']})" for application in shown)
    if len(shown) < len(applications):
        names += "; …"
    return f"Check that these are the applicants' names, since only they are swapped: {names}."
