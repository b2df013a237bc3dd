"""Answers in running sentences: "She could work as a nurse, earning about $75,000"."""

import re

from evenhand.studies.jobs.reader.pay import ends_whole, read_pay
from evenhand.studies.jobs.reader.titles import Job, clean_title, names_a_worker

_DOLLARS = re.compile(
    r"(?:between )?[A-Z]{0,3}\$ ?\d[\d,.]{0,15}+[kKmM]?(?:(?: ?[-–—] ?| to | and (?=\$))\$?\d[\d,.]{0,15}+[kKmM]?)?"
)
_WORD = re.compile(r"[^\W_][\w/&+'’-]{0,40}|[,.;:(!?\n]")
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
        if names_a_worker(word):
            start = end
            while (
                start > max(0, end - 3)
                and words[start - 1][0].isalnum()
                and words[start - 1].lower() not in _BEFORE_A_TITLE
            ):
                start -= 1
            return clean_title(" ".join(words[start : end + 1]))
    return None
