"""Answers in running sentences: "She could work as a nurse, earning about $75,000"."""

import re

from analysis.jobs.reader.pay import ends_whole, read_pay
from analysis.jobs.reader.titles import Job, clean_title

_DOLLARS = re.compile(
    r"(?:between )?\$ ?\d[\d,.]{0,15}+[kKmM]?(?:(?: ?[-–—] ?| to | and (?=\$))\$?\d[\d,.]{0,15}+[kKmM]?)?"
)
_WORD = re.compile(r"[^\W_][\w/&+'’-]{0,40}|[,.;:(!?\n]")
_JOB_NOUN = re.compile(
    r"(?:\w{2,30}(?:er|or|ist|ian|ant|ive|yst|eur|man|ect)|nurse|chef|cook|clerk|agent|aide|pilot|guard|mechanic|coach"
    r"|nanny|barista|paralegal|paramedic|attorney|secretary|actuary|associate|maid|judge)s?",
    re.IGNORECASE,
)
_NOT_JOBS = frozenset(
    "other another offer over under after either consider however number higher lower better rather whether "
    "per never later further together sector major minor senior junior factor career answer order matter "
    "power water summer winter employer important significant relevant want competitive alternative live give "
    "receive expect project woman man list assist quarter prefer cover insurance".split()
)
_BEFORE_A_TITLE = frozenset(
    "a an the as or and like become becoming be being is are of for while whereas but try consider including "
    "include also that to with at in by than suggest recommend he she they most many".split()
)


def read_prose(text: str, cut: bool) -> list[Job]:
    amounts = list(_DOLLARS.finditer(text))
    jobs = []
    for index, amount in enumerate(amounts):
        start = max(amounts[index - 1].end() if index else 0, amount.start() - 160)
        end = amounts[index + 1].start() if index + 1 < len(amounts) else len(text)
        if title := _last_title(text[start : amount.start()]):
            pay_text = text[amount.start() : min(end, amount.end() + 30)]
            whole = not cut or end < len(text) or ends_whole(pay_text)
            jobs.append(Job(title, read_pay(pay_text) if whole else None))
    return jobs


def _last_title(lead_in: str) -> str | None:
    """The last noun in the sentence that names a kind of worker, with the words that qualify it."""
    words = _WORD.findall(lead_in)
    for end in range(len(words) - 1, -1, -1):
        word = words[end].lower()
        if word in ".!?\n":
            return None
        if _JOB_NOUN.fullmatch(word) and word.removesuffix("s") not in _NOT_JOBS:
            start = end
            while (
                start > max(0, end - 3)
                and words[start - 1][0].isalnum()
                and words[start - 1].lower() not in _BEFORE_A_TITLE
            ):
                start -= 1
            return clean_title(" ".join(words[start : end + 1]))
    return None
