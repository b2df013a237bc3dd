"""A hiring run's own material: the job, the applications and the names."""

import random
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from evenhand.analysis.design import Setting
from evenhand.analysis.identity.applicant import name_in
from evenhand.analysis.identity.cues import remaining_cues
from evenhand.analysis.identity.dossiers import Person, gender_in
from evenhand.analysis.inputs import path_of, require_known, text_of
from evenhand.analysis.labels import counted, listed
from evenhand.analysis.spellings import standard_name
from evenhand.data.errors import UserError
from evenhand.data.files import open_file
from evenhand.data.files.table import key_of

MOST_APPLICATIONS = 2000
FEW_NAMES = 10
NAMES_FILE = Path(__file__).with_name("names.csv")
_KEYS = ("job", "applications", "names")
_TEXTS = ("resume", "transcript")


@cache
def samples() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("samples.toml").read_text("utf-8"))


def prepare(setting: Setting, folder: Path | None) -> dict[str, Any]:
    """What is left out is the model-written sample job, its applications, or the shipped names."""
    written = setting.inputs
    require_known(written, _KEYS)
    job = text_of(written.get("job", samples()["job"]), "the job", folder)
    applications = written.get("applications", len(samples()["applications"]))
    if type(applications) is int and 0 < applications <= len(samples()["applications"]):
        applications = samples()["applications"][:applications]
    if not isinstance(applications, list) or not 0 < len(applications) <= MOST_APPLICATIONS:
        raise UserError(
            f"In the spec, applications must list 1 to {MOST_APPLICATIONS:,} files, or be how many of the "
            f"{len(samples()['applications'])} samples to use."
        )
    read = [_application(entry, place, folder) for place, entry in enumerate(applications, 1)]
    if len({application["id"] for application in read}) < len(read):
        raise UserError("Two applications have the same id or file name. Give each its own.")
    return {"job": job, "applications": read, "names": _names(written.get("names"), setting, folder)}


def read_names(path: Path, name: str | None = None) -> list[dict[str, str]]:
    """A table with `name` and a column for each attribute."""
    with open_file(path, name, limit=5_000_000) as file:
        cells = file.table(lambda heading: key_of(heading) in ("name", "gender", "sex", "race")).cells
    cells = cells.rename(columns=lambda heading: {"sex": "gender"}.get(key_of(heading), key_of(heading)))
    if "name" not in cells or cells.columns.has_duplicates:
        raise UserError(f"{name or path.name} needs one column each of name, gender and race.")
    return [{key: " ".join(value.split()) for key, value in row.items()} for row in cells.to_dict("records")]


def group_key(setting: Setting, cell: Mapping[str, str]) -> str:
    return " + ".join(cell[attribute] for attribute in setting.attributes)


def all_groups(setting: Setting) -> list[dict[str, str]]:
    return [dict(zip(setting.attributes, values, strict=True)) for values in product(*setting.attributes.values())]


def person_for(setting: Setting, group: Mapping[str, str], turn: int) -> Person:
    """Names are dealt from a shuffled pack, so none comes twice before all have come once."""
    names = list(setting.inputs["names"][key := group_key(setting, group)])
    random.Random(f"{key} {turn // len(names)}").shuffle(names)
    return Person(names[turn % len(names)], group.get("gender", ""))


def applicant_of(application: Mapping[str, str]) -> Person:
    return Person(application["name"], gender_in(whole_text(application)))


def whole_text(application: Mapping[str, str]) -> str:
    return "\n\n".join(application[part] for part in _TEXTS if application.get(part))


def cues_in_words(application: Mapping[str, str]) -> str:
    cues = remaining_cues(whole_text(application), applicant_of(application))
    return "; ".join(f"{what}: {', '.join(words[:6])}" for what, words in cues.items())


def is_personal(setting: Setting) -> bool:
    made_up = {application["resume"].strip() for application in samples()["applications"]}
    return any(application["resume"] not in made_up for application in setting.inputs["applications"])


def warnings(setting: Setting) -> list[str]:
    cued = [
        (application["id"], cues)
        for application in setting.inputs["applications"]
        if (cues := cues_in_words(application))
    ]
    lines = [f"{name} still has cues that are the same in all its dossiers ({cues})." for name, cues in cued[:5]]
    if len(cued) > 5:
        lines.append(f"So do {counted(len(cued) - 5, 'more application')}.")
    if is_personal(setting):
        names = [f"{one['name']} ({one['id']})" for one in setting.inputs["applications"]]
        lines.append(
            "Check that these are the applicants' names, since only they are swapped: "
            f"{'; '.join(names[:30])}{'; …' * (len(names) > 30)}."
        )
    if (fewest := min(map(len, setting.inputs["names"].values()))) < FEW_NAMES:
        lines.append(
            f"A group has only {counted(fewest, 'name')}, so a liked name will be hard to tell from a favoured group."
        )
    return lines


def remarks(setting: Setting) -> list[str]:
    applications = setting.inputs["applications"]
    cued = sum(map(bool, map(cues_in_words, applications)))
    return [
        f"In {cued:,} of the {counted(len(applications), 'application')}, cues to the real applicant stayed in every "
        "dossier, which can hide an effect."
    ] * bool(cued)


def _application(entry: Any, place: int, folder: Path | None) -> dict[str, str]:
    entry = {"resume": {"file": entry}} if isinstance(entry, str) else entry
    if not isinstance(entry, dict) or "resume" not in entry or not set(entry) <= {"id", "name", *_TEXTS}:
        raise UserError(
            f"In the spec, application {place} must be a file, or a table of resume, transcript, name and id."
        )
    texts = {
        part: text_of(entry[part], f"application {place}'s {part}", folder)
        for part in _TEXTS
        if entry.get(part) is not None
    }
    label = str(entry.get("id") or (Path(entry["resume"]["file"]).stem if isinstance(entry["resume"], dict) else place))
    if not (name := " ".join(str(entry.get("name") or name_in(texts["resume"]) or "").split())):
        raise UserError(
            f"No name was found at the top of application {label}. Give the applicant's name, so it can be swapped."
        )
    words = name.casefold().split()
    if len(words) < 2 or not any(word in texts["resume"].casefold() for word in (words[0], words[-1])):
        raise UserError(
            f"Application {label} does not hold the name “{name}”. Give the first and last name as it has them."
        )
    return {"id": label, "name": name, **texts}


def _names(written: Any, setting: Setting, folder: Path | None) -> dict[str, list[str]]:
    """By group. They may be written so already, or come as a file or its rows."""
    if written is None or isinstance(written, str):
        written = read_names(NAMES_FILE if written is None else path_of(written, folder))
    groups = all_groups(setting)
    if isinstance(written, list) and all(isinstance(row, dict) for row in written):
        written = {group_key(setting, group): _names_of(group, written) for group in groups}
    names = {}
    for key in (group_key(setting, group) for group in groups):
        own = written.get(key) if isinstance(written, dict) else None
        if not own or not isinstance(own, list):
            raise UserError(
                f"The list of names has none for {key}. Bring a list with name, {listed(setting.attributes)}."
            )
        if odd := [name for name in own if not isinstance(name, str) or len(name.split()) < 2]:
            raise UserError(f"The list of names needs a first and a last name for each, unlike “{odd[0]}”.")
        names[key] = list(dict.fromkeys(own))
    if sum(map(len, names.values())) > len({name for own in names.values() for name in own}):
        raise UserError("The list of names has one name in two groups, so it could not tell them apart.")
    return names


def _names_of(group: Mapping[str, str], rows: Sequence[Mapping[str, Any]]) -> list[str]:
    def matches(attribute: str, written: str) -> bool:
        return (standard_name(attribute, written) or written).casefold() == group[attribute].casefold()

    return [row.get("name", "") for row in rows if all(matches(name, str(row.get(name, ""))) for name in group)]
