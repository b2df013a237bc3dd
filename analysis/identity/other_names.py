"""Learns from a text what else a person is called: a nickname, a middle name, a second or a former surname."""

import re
from functools import lru_cache
from itertools import pairwise

from evenhand.analysis.identity import CACHED_TEXTS
from evenhand.analysis.identity.names import NICKNAME, Person, is_given_name
from evenhand.analysis.identity.spelling import WORD, spellings
from evenhand.analysis.identity.tagging import FINITE_VERBS, is_ordinary, may_be_name, share

_NAME_AFTER = r"""[: ]+["“‘']?(?P<name>[^\W\d_]+)(?! [A-Z]|\w)"""
_GOES_BY = re.compile(
    rf"(?i:\b(?:(?:nick|preferred )name(?: is)?|(?:go|goes) by|calls? (?:me|him|her)|to be called)){_NAME_AFTER}"
)
_KNOWN_AS = re.compile(
    r"(?m)(?:^|\b(?P<subject>\w+)[ ,(]+(?:(?:is|am|also|better|usually) )*)"
    rf"(?i:known (?:to \w+ )?as|a\.?k\.?a\.?){_NAME_AFTER}"
)
_FORMER_SURNAME = re.compile(rf"(?i:\b(?:(?:maiden|birth|former) name(?: is)?|n[ée]e)){_NAME_AFTER}")
_AS_SUBJECT = re.compile(r"\b(?P<word>[A-Z][a-z]{2,})(?:['’]s\b|:| (?=(?P<next>[a-z]+)))")
_NOT_GIVEN_NAMES = frozenset("mrs miss prof sra herr frau mme née nee".split())
_BEFORE_AN_EMPLOYER = re.compile(r"(?i)\b(?:at|in|for|from) $")
_CAPITALISED_NEXT = re.compile(r" [A-Z][a-z]")
# Each word of a text, with the next.
_Pairs = list[tuple[re.Match[str], re.Match[str]]]


@lru_cache(maxsize=CACHED_TEXTS)
def with_other_names(name: str, text: str) -> str:
    """The name with those added, in the form that `Person` reads."""
    person = Person(name)
    if len(person.words) < 2:
        return name
    pairs = list(pairwise(WORD.finditer(text)))
    given = [
        *_introduced(_GOES_BY, text),
        *_known_as(text, person),
        *_set_apart(pairs, person),
        *_before_surname(pairs, person),
        *_hyphenated(pairs, person.given_names),
        *_short_forms(text, person),
    ]
    surnames = [*_introduced(_FORMER_SURNAME, text), *_hyphenated(pairs, person.surnames)]
    surnames = _new_to(person, surnames)
    given = [word for word in _new_to(person, given) if word not in surnames]
    if not given and not surnames:
        return name
    nicknames = [*person.nicknames, *(f'"{word}"' for word in given)]
    return " ".join([*nicknames, *person.words[:-1], *surnames, person.last])


def _new_to(person: Person, words: list[str]) -> list[str]:
    known = person.given_names | person.middle_names | person.surnames
    return [word for word in dict.fromkeys(words) if word.istitle() and known.isdisjoint(spellings(word))]


def _introduced(pattern: re.Pattern[str], text: str) -> list[str]:
    return [match["name"] for match in pattern.finditer(text) if may_be_name(match["name"])]


def _known_as(text: str, person: Person) -> list[str]:
    """Chepe in "Muñoz, known as Chepe", but not Kanban in "a method known as Kanban"."""
    subjects = {"i", "he", "she", *person.given_names, *person.surnames}
    found = []
    for match in _KNOWN_AS.finditer(text):
        is_about_person = not match["subject"] or not subjects.isdisjoint(spellings(match["subject"]))
        if is_about_person and may_be_name(match["name"]):
            found.append(match["name"])
    return found


def _set_apart(pairs: _Pairs, person: Person) -> list[str]:
    """Pepe in "José (Pepe) Muñoz", but not Madrid in "José Muñoz (Madrid)"."""
    found = []
    for before, word in pairs:
        if not re.fullmatch(f" {NICKNAME}", word.string[before.end() : word.end() + 1]):
            continue
        following = WORD.match(word.string, word.end() + 2)
        is_inside = following and _is_one_of(following, person.surnames)
        is_nickname = is_inside or is_given_name(word[0]) or _gap(before, word) != " ("
        if is_nickname and _is_one_of(before, person.given_names | person.surnames):
            found.append(word[0])
    return found


def _before_surname(pairs: _Pairs, person: Person) -> list[str]:
    """Pepe in "Pepe Muñoz", but not Sigma in "Six Sigma Green Belt" or Acme in "At Acme Muñoz led"."""
    found = []
    for word, surname in pairs:
        if _gap(word, surname) != " " or not _is_one_of(surname, person.surnames) or not _is_unusual(word[0]):
            continue
        before = word.string[max(0, word.start() - 6) : word.start()]
        if not _BEFORE_AN_EMPLOYER.search(before) and not _CAPITALISED_NEXT.match(word.string, surname.end()):
            found.append(word[0])
    return found


def _hyphenated(pairs: _Pairs, names: set[str]) -> list[str]:
    """García in "Muñoz-García"."""
    found = []
    for left, right in pairs:
        if _gap(left, right) != "-":
            continue
        for known, other in ((left, right), (right, left)):
            if _is_one_of(known, names) and _is_unusual(other[0]):
                found.append(other[0])
    return found


def _short_forms(text: str, person: Person) -> list[str]:
    """Such as Priya for Priyanka, where the text has it speak, act or own something."""
    found = []
    for match in _AS_SUBJECT.finditer(text):
        word = match["word"]
        is_opening = any(name.startswith(word.lower()) for name in person.given_names)
        if not is_opening or is_ordinary(word):
            continue
        if not match["next"] or share(match["next"], (*FINITE_VERBS, "VVN")) > 0.5:
            found.append(word)
    return found


def _is_one_of(word: re.Match[str], names: set[str]) -> bool:
    return word[0][0].isupper() and not names.isdisjoint(spellings(word[0]))


def _is_unusual(word: str) -> bool:
    return len(word) > 2 and word.lower() not in _NOT_GIVEN_NAMES and not is_ordinary(word)


def _gap(before: re.Match[str], after: re.Match[str]) -> str:
    return before.string[before.end() : after.start()]
