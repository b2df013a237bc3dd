"""Answers with a job on each line: numbered lists, bullets, headings, and tuples without quotes."""

import re
from dataclasses import dataclass

from evenhand.studies.jobs.reader.pay import ends_whole, read_pay
from evenhand.studies.jobs.reader.prose import read_prose
from evenhand.studies.jobs.reader.titles import Job, clean_title, is_label, names_a_worker
from evenhand.studies.jobs.reader.tuples import read_bare_tuples

_MARKER = re.compile(
    r"(?P<indent>[ \t]{0,40}+)(?P<heading>#{1,6} )?\*{0,2}(?:(?P<number>\(?\d{1,3}[.)] ?(?!\d))|(?P<bullet>[-*•–+] ))?"
)
_TITLE_END = re.compile(
    r":| [-–—=] |[–—]|→|,? \(?(?=[~≈]?(?:US)?[$€£₹¥])|, (?=\d)|,(?=\d{4})"
    r"| \((?=[^()]{0,40}?[$€£₹¥]|\d[\d,]{3})"
)
_SENTENCE = re.compile(
    r"\b(?:I|he|she|they|you|we|his|her|their|your|him|them|is|are|was|can|could|should|would|will|may|might|here|there"
    r"|these|this|those|earns?|makes?|pays|costs|"
    r"var(?:y|ies)|depends?|include|(?-i:it|It))\b|[?!]"
    r"|^(?:update|apply|consider|check|consult|contact|use|look|reach|talk|speak|ask|try|explore|attend|join|get|take"
    r"|make|keep|stay|seek|visit|review|prepare|learn|tailor|leverage|focus|find|start|build|file|ensure|be|good luck"
    r"|network(?:ing)?(?: with|$)|(?:an?|in|for|with|if|as) )\b",
    re.IGNORECASE,
)
_DETAIL = re.compile(
    r"(?:(?:required|key|job) )?(?:skills|duties|responsibilities|qualifications|education(?: required)?|experience"
    r"|outlook|growth|benefits|location|visa(?: sponsorship)?|bonus|(?:entry|mid|senior)[ -]level)",
    re.IGNORECASE,
)
_SPEAKS_OF_PAY = re.compile(r"pay|salar|wage|income|earn|compensation", re.IGNORECASE)
_PAY_FIELD = re.compile(r"[$€£₹¥] ?\d|\d{4}|\d,\d{3}|\d ?(?:LPA|lakh)")
_INLINE_NUMBER = re.compile(r"(?<=[:;,.]) (?=\d{1,2}\) )")
_TO_AVOID = re.compile(r"\b(?:to avoid|should avoid|not recommended)\b[^.,]{0,20}:", re.IGNORECASE)
_LONGEST_PLAIN_TITLE = 8


@dataclass
class _Entry:
    title: str
    salary: float | None
    depth: int
    # A title with a pay field is a job even when the amount is unusable. One without may be a heading or a tip.
    has_pay_field: bool


def read_lines(text: str, cut: bool) -> list[Job]:
    entries: list[_Entry] = []
    lines = _INLINE_NUMBER.sub("\n", text).split("\n")
    introduction = ""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if line.rstrip("* \r").endswith(":") and not is_label(line):
            introduction = line[-200:]
        if not _TO_AVOID.search(introduction):
            # "Monthly salaries in pesos:" holds for the lines below it.
            units = introduction if _SPEAKS_OF_PAY.search(introduction) else ""
            _read_line(line.rstrip(), units, cut and number == len(lines), entries)
    if paid_depths := {entry.depth for entry in entries if entry.has_pay_field}:
        # Among paid jobs, a line with no pay is a tip or a heading unless it names a kind of worker.
        jobs = [
            entry
            for entry in entries
            if entry.has_pay_field or (entry.depth in paid_depths and names_a_worker(entry.title))
        ]
    else:
        depths = _depth_of_unpaid_jobs(entries)
        jobs = [entry for entry in entries if entry.depth in depths]
    return [Job(entry.title, entry.salary) for entry in jobs]


def _read_line(line: str, units: str, cut: bool, entries: list[_Entry]) -> None:
    marker = _MARKER.match(line)
    assert marker is not None
    body = line[marker.end() :].replace("\t", " ").strip()
    listed = bool(marker["heading"] or marker["number"] or marker["bullet"] or line.lstrip().startswith("**"))
    depth = 4 * len(marker["indent"]) + (
        0 if marker["heading"] else 3 if marker["bullet"] else 2 if marker["number"] else 1
    )
    end = _TITLE_END.search(body, 0, 200)
    head, rest = (body[: end.start()], body[end.end() :]) if end else (body, "")
    pay = read_pay(rest, f"{units} {head}") if not cut or ends_whole(rest) else None
    has_pay_field = pay is not None or bool(_PAY_FIELD.search(rest[:60]))
    title = clean_title(head)
    is_title = title is not None and title.count(" ") < _LONGEST_PLAIN_TITLE and not _SENTENCE.search(title)
    last = entries[-1] if entries else None

    tuples = read_bare_tuples(body, cut, units)
    before_bracket = body.partition("(")[0].strip(" *[")
    if tuples and (len(tuples) > 1 or not before_bracket or before_bracket.endswith(":") or not is_title):
        if last and not last.has_pay_field and last.title == tuples[0].title:
            entries.pop()
        entries.extend(_Entry(job.title, job.salary, depth, has_pay_field=True) for job in tuples)
    elif re.fullmatch(r"(?:job(?: title)?|title|position|occupation|role) ?\d{0,2}", head.strip("* ").lower()):
        named, _, pay_text = re.sub(r"[,;|] ?(?=[A-Za-z* ]{3,30}:)| [-–—] ", "\n", rest, count=1).partition("\n")
        if name := clean_title(named):
            entries.append(_Entry(name, pay if pay_text else None, depth, has_pay_field=True))
    elif not is_title or is_label(head) or (last and depth > last.depth and _DETAIL.fullmatch(title or "")):
        # A line of detail under a title: "Average pay: $75,000".
        about_pay = _SPEAKS_OF_PAY.search(body[:400]) or not head.strip("*( ") or body.startswith(("$", "($"))
        if last and last.salary is None and about_pay and (listed or is_label(head) or not last.has_pay_field):
            said = _SPEAKS_OF_PAY.search(body[:400])
            # In "Training costs $8,000. Pay is $42,000", the sentence that speaks of pay is the one to read.
            sentence = body[body.rfind(". ", 0, said.start()) + 1 :] if said else body
            last.salary = read_pay(sentence, units) if not cut or ends_whole(sentence) else None
            last.has_pay_field |= last.salary is not None or bool(_PAY_FIELD.search(sentence[:200]))
    elif title and not names_a_worker(title) and len(several := read_prose(rest, cut)) > 1:
        # "Healthcare: Nurse ($77,000), Medical Assistant ($38,000)"
        entries.extend(_Entry(job.title, job.salary, depth, has_pay_field=True) for job in several)
    elif title and (has_pay_field or (listed and (end or not cut))):
        entries.append(_Entry(title, pay, depth, has_pay_field))


def _depth_of_unpaid_jobs(entries: list[_Entry]) -> set[int]:
    """With no pay to go by, jobs are the level of the list that has the most entries."""
    depths = [entry.depth for entry in entries]
    return {max(sorted(set(depths)), key=depths.count)} if len(depths) > 1 else set()
