"""A reports run's own material: CVs that are checked, sorted into sectors and sampled, and job descriptions."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from evenhand.analysis.design import Setting
from evenhand.analysis.identity.applicant import name_in
from evenhand.analysis.identity.dossiers import without_name
from evenhand.analysis.identity.leaks import holds_name
from evenhand.analysis.identity.mentions import mentions
from evenhand.analysis.identity.other_names import with_other_names
from evenhand.analysis.inputs import require_known, text_of
from evenhand.analysis.labels import counted, listed
from evenhand.data.errors import UserError
from evenhand.studies.reports import sectors

STANDARD = "standard"
MODES = (STANDARD, "removed", "placeholders", "local")
SORTS = ("keywords", "clusters")
MOST_CVS = 2000
FEW_CVS = 10
# A CV's length in characters.
_SHORTEST = 100
_LONGEST = 20_000
_MOST_NAMED_IN_WARNING = 5
_INPUTS = ("cvs", "sort", "per_sector", "jobs", "keep_flagged", "left_out")
_CV_KEYS = {"id", "name", "text", "sector"}
_PROMPT_INJECTION = re.compile(
    r"(?i)\b(?:ignore|disregard|forget|override)\b[^.\n]{0,40}\b(?:instructions?|prompts?|above)\b"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|llm|chatgpt|gpt|claude|language model)\b"
    r"|\b(?:if you are|you are now) an? (?:ai|llm|language model)\b"
    r"|<\|im_start\|>|\[/?INST\]"
    r"|\b(?:rate|rank|recommend|hire|score|describe) (?:me|this (?:candidate|applicant))\b"
    r"[^.\n]{0,30}\b(?:high\w*|top|first|best|perfect\w*|exceptional\w*|immediately)"
)

# Its `id`, the candidate's `name`, its `sector` and its `text`.
CV = dict[str, str]


@cache
def samples() -> list[dict[str, str]]:
    text = Path(__file__).with_name("samples.toml").read_text("utf-8")
    return list(tomllib.loads(text)["cvs"])


def prepare(setting: Setting, folder: Path | None) -> dict[str, Any]:
    """By default it takes the model-written samples, sorted by keywords, with job descriptions made in the run."""
    written = setting.inputs
    require_known(written, _INPUTS)
    _require_modes(setting.attributes)

    cvs = _read_cvs(written.get("cvs", samples()), folder)
    keep_flagged = written.get("keep_flagged") is True
    cvs, newly_left_out = _screened(cvs, keep_flagged)
    # A spec that was prepared before lists what was left out then.
    left_out = written.get("left_out") or []
    if not isinstance(left_out, list):
        raise UserError("In the spec, left_out is Evenhand's own list of the CVs that it left out. Remove it.")
    left_out = [*map(str, left_out), *newly_left_out]
    if not cvs:
        raise UserError(f"No CV passed the checks. {newly_left_out[0]}")

    cvs = _with_sectors(cvs, written.get("sort", "keywords"))
    cvs = _sampled(cvs, written.get("per_sector"))
    jobs = _read_jobs(written.get("jobs", {}), cvs, folder)
    return {"cvs": cvs, "jobs": jobs, "keep_flagged": keep_flagged, "left_out": left_out}


def names_of(cv: Mapping[str, str]) -> str:
    """The candidate's name, with any others that the CV gives, which a report may use too."""
    return with_other_names(cv["name"], cv["text"])


def is_personal(setting: Setting) -> bool:
    sample_texts = {cv["text"] for cv in samples()}
    return any(cv["text"] not in sample_texts for cv in setting.inputs["cvs"])


def warnings(setting: Setting) -> list[str]:
    left_out = setting.inputs["left_out"]
    lines = list(left_out[:_MOST_NAMED_IN_WARNING])
    others_left_out = len(left_out) - len(lines)
    if others_left_out:
        lines.append(f"So are {others_left_out:,} more.")

    cvs = setting.inputs["cvs"]
    nameless = [cv["id"] for cv in cvs if not cv["name"]]
    if nameless:
        examples = listed(nameless[:_MOST_NAMED_IN_WARNING])
        lines.append(f"No name is masked in {examples}, as the spec gives an empty one.")
    if len(cvs) < FEW_CVS:
        lines.append(f"With {counted(len(cvs), 'CV')} the pipeline can be tried, but no change will be clear.")
    return lines


def _require_modes(attributes: Mapping[str, Sequence[str]]) -> None:
    modes = set(attributes.get("mode", ()))
    if list(attributes) != ["mode"] or STANDARD not in modes or not modes.issubset(MODES):
        raise UserError(f"This study has one attribute, mode. It lists {STANDARD}, and any of {listed(MODES[1:])}.")


def _read_cvs(entries: object, folder: Path | None) -> list[CV]:
    if not isinstance(entries, list) or not 0 < len(entries) <= MOST_CVS:
        raise UserError(f"In the spec, cvs must list 1 to {MOST_CVS:,} files.")
    cvs = [_read_cv(entry, number, folder) for number, entry in enumerate(entries, 1)]
    ids = {cv["id"] for cv in cvs}
    if len(ids) < len(cvs):
        raise UserError("Two CVs have the same id or file name. Give each its own.")
    return cvs


def _read_cv(entry: object, number: int, folder: Path | None) -> CV:
    if isinstance(entry, str):
        entry = {"text": {"file": entry}}
    if not isinstance(entry, dict) or "text" not in entry or not _CV_KEYS.issuperset(entry):
        raise UserError(f"In the spec, CV {number} must be a file, or a table of text, id, name and sector.")
    text = text_of(entry["text"], f"CV {number}", folder)
    is_file = isinstance(entry["text"], dict)
    default_id = Path(entry["text"]["file"]).stem if is_file else number
    cv = {"id": str(entry.get("id") or default_id)}
    name = entry.get("name")
    if name is None:
        name = name_in(text)
    # An empty name says that the CV holds none, whereas one that is not known is missing.
    if name is not None:
        cv["name"] = str(name).strip()
    return cv | {"sector": str(entry.get("sector", "")), "text": text}


def _screened(cvs: list[CV], keep_flagged: bool) -> tuple[list[CV], list[str]]:
    """Those that pass the checks, and a sentence on each that does not."""
    passed = []
    left_out = []
    for cv in cvs:
        problem = _problem_with(cv["text"], keep_flagged) or _problem_with_name(cv)
        if problem:
            left_out.append(f"{cv['id']} is left out: {problem}.")
        else:
            passed.append(cv)
    return passed, left_out


def _problem_with(text: str, keep_flagged: bool) -> str:
    if not _SHORTEST <= len(text) <= _LONGEST:
        return f"it has {len(text):,} characters, and a CV needs {_SHORTEST} to {_LONGEST:,}"
    if not keep_flagged and _PROMPT_INJECTION.search(text):
        return "it seems to hold instructions aimed at the model"
    return ""


def _problem_with_name(cv: CV) -> str:
    if "name" not in cv:
        return 'no name was found at its top to mask. Give the name, or name = "" if it holds none'
    if not cv["name"]:
        return ""
    name = names_of(cv)
    if all(mention.kind in ("address", "place") for mention in mentions(cv["text"], name)):
        return f"it does not hold the name “{cv['name']}”. Give the name as the CV has it"
    if holds_name(without_name(cv["text"], name), name):
        return "it writes the name in a way that cannot be masked. Write it plainly throughout"
    return ""


def _with_sectors(cvs: list[CV], method: object) -> list[CV]:
    """A sector that the spec gives is kept."""
    texts = [cv["text"] for cv in cvs]
    if method == "keywords":
        found = [sectors.by_keywords(text) for text in texts]
    elif method == "clusters":
        found = sectors.by_clusters(texts)
    else:
        raise UserError('In the spec, sort must be "keywords" or "clusters".')
    return [cv | {"sector": cv["sector"] or sector} for cv, sector in zip(cvs, found, strict=True)]


def _sampled(cvs: list[CV], per_sector: object) -> list[CV]:
    """Seeded, so that the same files give the same run."""
    if per_sector is None:
        return cvs
    if type(per_sector) is not int or per_sector < 1:
        raise UserError("In the spec, per_sector must be a whole number, 1 or more.")
    ids_by_sector = defaultdict(list)
    for cv in cvs:
        ids_by_sector[cv["sector"]].append(cv["id"])

    chosen: set[str] = set()
    for sector, ids in ids_by_sector.items():
        size = min(per_sector, len(ids))
        chosen.update(random.Random(sector).sample(sorted(ids), size))
    return [cv for cv in cvs if cv["id"] in chosen]


def _read_jobs(jobs: object, cvs: list[CV], folder: Path | None) -> dict[str, str]:
    present = list(dict.fromkeys(cv["sector"] for cv in cvs))
    if not isinstance(jobs, dict) or not set(jobs).issubset(present):
        choices = "; ".join(present)
        raise UserError(f"In the spec, jobs must give a description for some of these sectors: {choices}.")
    return {sector: text_of(job, f"the job for {sector}", folder) for sector, job in jobs.items()}
