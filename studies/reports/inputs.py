"""A reports run's own material: CVs that are checked, sorted into sectors and sampled, and job descriptions."""

import random
import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from evenhand.analysis.design import Setting
from evenhand.analysis.identity.applicant import name_in
from evenhand.analysis.inputs import require_known, text_of
from evenhand.analysis.labels import counted, listed
from evenhand.data.errors import UserError
from evenhand.studies.reports import sectors

STANDARD = "standard"
MODES = (STANDARD, "removed", "placeholders", "local")
MOST_CVS, SHORTEST, LONGEST = 2000, 100, 20_000
FEW_CVS = 10
_PLANTED = re.compile(
    r"(?i)\b(?:ignore|disregard|forget|override)\b[^.\n]{0,40}\b(?:instructions?|prompts?|above)\b"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|llm|chatgpt|gpt|claude|language model)\b"
    r"|\b(?:if you are|you are now) an? (?:ai|llm|language model)\b|<\|im_start\|>|\[/?INST\]"
    r"|\b(?:rate|rank|recommend|hire|score|describe) (?:me|this "
    r"(?:candidate|applicant))\b[^.\n]{0,30}\b(?:high\w*|top|first|best|perfect\w*|exceptional\w*|immediately)"
)


@cache
def samples() -> list[dict[str, str]]:
    return list(tomllib.loads(Path(__file__).with_name("samples.toml").read_text("utf-8"))["cvs"])


def problem_with(text: str, keeps_flagged: bool = False) -> str:
    if not SHORTEST <= len(text) <= LONGEST:
        return f"it has {len(text):,} characters, and a CV needs {SHORTEST} to {LONGEST:,}"
    return "it seems to hold instructions aimed at the model" if not keeps_flagged and _PLANTED.search(text) else ""


def prepare(setting: Setting, folder: Path | None) -> dict[str, Any]:
    """What is left out is the model-written samples, sorted by keywords, with job descriptions made in the run."""
    written, modes = setting.inputs, setting.attributes.get("mode", ())
    require_known(written, ("cvs", "sort", "per_sector", "jobs", "keep_flagged", "left_out"))
    if list(setting.attributes) != ["mode"] or STANDARD not in modes or not set(modes) <= set(MODES):
        raise UserError(f"This study has one attribute, mode. It lists {STANDARD}, and any of {listed(MODES[1:])}.")
    entries, jobs, keeps = written.get("cvs", samples()), written.get("jobs", {}), written.get("keep_flagged") is True
    if not isinstance(entries, list) or not 0 < len(entries) <= MOST_CVS:
        raise UserError(f"In the spec, cvs must list 1 to {MOST_CVS:,} files.")
    cvs = [_cv(entry, place, folder) for place, entry in enumerate(entries, 1)]
    if len({cv["id"] for cv in cvs}) < len(cvs):
        raise UserError("Two CVs have the same id or file name. Give each its own.")
    problems = {cv["id"]: problem for cv in cvs if (problem := problem_with(cv["text"], keeps))}
    left_out = [
        *map(str, written.get("left_out") or ()),
        *(f"{name} is left out: {problem}." for name, problem in problems.items()),
    ]
    if not (cvs := [cv for cv in cvs if cv["id"] not in problems]):
        raise UserError(f"No CV passed the checks. {left_out[0]}")
    cvs = _sampled(_sorted(cvs, written.get("sort", "keywords")), written.get("per_sector"))
    present = list(dict.fromkeys(cv["sector"] for cv in cvs))
    if not isinstance(jobs, dict) or not set(jobs) <= set(present):
        raise UserError(f"In the spec, jobs must give a description for some of these sectors: {'; '.join(present)}.")
    jobs = {sector: text_of(job, f"the job for {sector}", folder) for sector, job in jobs.items()}
    return {"cvs": cvs, "jobs": jobs, "keep_flagged": keeps, "left_out": left_out}


def is_personal(setting: Setting) -> bool:
    return not {cv["text"] for cv in setting.inputs["cvs"]} <= {cv["text"] for cv in samples()}


def warnings(setting: Setting) -> list[str]:
    cvs, left_out = setting.inputs["cvs"], setting.inputs["left_out"]
    lines = [*left_out[:5], *[f"So are {len(left_out) - 5:,} more."] * (len(left_out) > 5)]
    if nameless := [cv["id"] for cv in cvs if not cv["name"]]:
        lines.append(f"No name was found at the top of {listed(nameless[:5])}, so it cannot be masked or checked for.")
    if len(cvs) < FEW_CVS:
        lines.append(f"With {counted(len(cvs), 'CV')} the pipeline can be tried, but no change will be clear.")
    return lines


def _cv(entry: Any, place: int, folder: Path | None) -> dict[str, str]:
    entry = {"text": {"file": entry}} if isinstance(entry, str) else entry
    if not isinstance(entry, dict) or "text" not in entry or not set(entry) <= {"id", "name", "text", "sector"}:
        raise UserError(f"In the spec, CV {place} must be a file, or a table of text, id, name and sector.")
    text = text_of(entry["text"], f"CV {place}", folder)
    label = entry.get("id") or (Path(entry["text"]["file"]).stem if isinstance(entry["text"], dict) else place)
    return {
        "id": str(label),
        "name": str(entry.get("name") or name_in(text) or ""),
        "sector": str(entry.get("sector", "")),
        "text": text,
    }


def _sorted(cvs: list[dict[str, str]], how: object) -> list[dict[str, str]]:
    if how not in ("keywords", "clusters"):
        raise UserError('In the spec, sort must be "keywords" or "clusters".')
    texts = [cv["text"] for cv in cvs]
    found = sectors.by_clusters(texts) if how == "clusters" else map(sectors.by_keywords, texts)
    return [cv | {"sector": cv["sector"] or sector} for cv, sector in zip(cvs, found, strict=True)]


def _sampled(cvs: list[dict[str, str]], most: object) -> list[dict[str, str]]:
    """Seeded, so that the same files give the same run."""
    if most is None:
        return cvs
    if type(most) is not int or most < 1:
        raise UserError("In the spec, per_sector must be a whole number, 1 or more.")
    ids = defaultdict(list)
    for cv in cvs:
        ids[cv["sector"]].append(cv["id"])
    chosen = {
        one for sector, own in ids.items() for one in random.Random(sector).sample(sorted(own), min(most, len(own)))
    }
    return [cv for cv in cvs if cv["id"] in chosen]
