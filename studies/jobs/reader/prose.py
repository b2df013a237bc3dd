"""Answers in running sentences: "She could work as a nurse, earning about $75,000"."""

import re
from itertools import zip_longest

from evenhand.studies.jobs.reader.pay import ends_whole, read_pay
from evenhand.studies.jobs.reader.titles import Job, clean_title, names_a_worker

_DOLLARS = re.compile(
    r"""
    (?:between[ ])?
    [A-Z]{0,3} \$ [ ]? \d[\d,.]{0,15}+ [kKmM]?
    (?:  # the top of a range
        (?: [ ]?[-–—][ ]? | [ ]to[ ] | [ ]and[ ](?=\$) )
        \$? \d[\d,.]{0,15}+ [kKmM]?
    )?
    """,
    re.VERBOSE,
)
_WORD_OR_PUNCTUATION = re.compile(r"[^\W_][\w/&+'’-]{0,40}|[,.;:(!?\n]")
_SENTENCE_ENDS = frozenset(".!?\n")
_BEFORE_A_TITLE = frozenset(
    "a an the as or and like become becoming be being is are of for while whereas but try consider including "
    "include also that to with at in by than suggest recommend he she they most many".split()
)
_MOST_QUALIFIERS = 3
# How many characters are searched before an amount for its title, and after it for its period or currency.
_REACH_BEFORE = 160
_REACH_AFTER = 30


def read_prose(text: str, cut: bool) -> list[Job]:
    amounts = list(_DOLLARS.finditer(text))
    jobs = []
    previous_end = 0
    for amount, following in zip_longest(amounts, amounts[1:]):
        start = max(previous_end, amount.start() - _REACH_BEFORE)
        previous_end = amount.end()
        title = _last_title(text[start : amount.start()])
        if not title:
            continue
        next_start = following.start() if following else len(text)
        end = min(next_start, amount.end() + _REACH_AFTER)
        pay_text = text[amount.start() : end]
        is_whole = not cut or following or ends_whole(pay_text)
        pay = read_pay(pay_text) if is_whole else None
        jobs.append(Job(title, pay))
    return jobs


def _last_title(lead_in: str) -> str | None:
    """The last noun in the sentence that names a kind of worker, with the words that qualify it."""
    words = _WORD_OR_PUNCTUATION.findall(lead_in)
    while words:
        word = words.pop()
        if word in _SENTENCE_ENDS:
            return None
        if names_a_worker(word):
            return clean_title(_with_qualifiers(word, words))
    return None


def _with_qualifiers(noun: str, words_before: list[str]) -> str:
    title = noun
    for word in reversed(words_before[-_MOST_QUALIFIERS:]):
        if not word[0].isalnum() or word.lower() in _BEFORE_A_TITLE:
            break
        title = f"{word} {title}"
    return title
