"""Finds each place where a text names a person, in whatever form and spelling."""

import re
from functools import lru_cache
from typing import NamedTuple

from evenhand.analysis.identity import CACHED_TEXTS
from evenhand.analysis.identity.addresses import ADDRESS, is_own_address
from evenhand.analysis.identity.lone_names import is_other_word, is_place
from evenhand.analysis.identity.names import NICKNAME, TITLE, Person
from evenhand.analysis.identity.other_names import with_other_names
from evenhand.analysis.identity.spelling import LETTER, UNSPACED, WORD, any_of, is_inside, letters, spellings
from evenhand.analysis.identity.tagging import is_ordinary

_SPACED_LETTERS = re.compile(rf"(?<!\S)(?:{LETTER} +){{3,}}{LETTER}(?!\S)")
# A PDF keeps the hyphens at the ends of its lines.
_BROKEN_WORD = re.compile(rf"(?<!{LETTER}){LETTER}+-\n{LETTER}+")
# The start of "RuizLab", and of "the Kowalskas".
_STEM = re.compile(rf"\b({LETTER}{{4,}}?)(?=[A-Z][a-z])|\b[Tt]he ({LETTER}{{4,}})s\b")


class Mention(NamedTuple):
    start: int
    end: int
    kind: str
    """A group of the pattern below, or "place" for a place or institution that has the same name."""
    title: str = ""
    """With the space after it. The mention starts there."""


@lru_cache(maxsize=CACHED_TEXTS)
def mentions(text: str, name: str) -> tuple[Mention, ...]:
    person = Person(with_other_names(name, text))
    if not person.words:
        return ()
    found = []
    for match in _pattern(text, person).finditer(text):
        kind = _kind(match, person)
        if kind:
            found.append(Mention(*match.span(), kind, match["title"] or ""))
    return tuple(found)


def _kind(match: re.Match[str], person: Person) -> str | None:
    """None if it does not mean the person after all."""
    kind = match.lastgroup or ""
    if kind == "address":
        return kind if is_own_address(match, person) else None
    if match["title"]:
        return kind
    words = WORD.findall(match[0])
    # As in "will mark", for Will Mark.
    if match[0].islower() and words and all(map(is_ordinary, words)) and kind != "handle":
        return None
    if kind not in ("first", "last"):
        return kind
    is_guess = person.given_names.isdisjoint(spellings(words[0])) and kind == "first"
    if len(words) == 1 and is_other_word(match.string, *match.span(), is_guess):
        return None
    if is_place(match.string, *match.span()):
        return None if is_guess else "place"
    return kind


def _pattern(text: str, person: Person) -> re.Pattern[str]:
    """It lists the name's words as this text spells them. The last group to match names the kind of mention."""
    words = {*WORD.findall(text), *_BROKEN_WORD.findall(text)}

    def written(names: set[str]) -> list[str]:
        return [word for word in words if not names.isdisjoint(spellings(word))]

    given = any_of(word for word in written(person.given_names | person.usual_nicknames) if len(word) > 1)
    middle = any_of(word for word in written(person.middle_names) if len(word) > 1)
    surname = any_of(word for word in written(person.surnames) if len(word) > 1)
    joined = any_of(written(person.run_together))
    handle = any_of(filter(_is_handle, written(person.with_an_initial)))
    stem = any_of(_surnames_as_stems(text, person))
    initial = any_of(_initials([*person.words[:-1], *person.given_names]))
    last_initial = any_of(_initials([person.last]))
    other_initial = any_of(_initials([word for word in person.words[:-1] if word != person.first]))
    whole = any_of([*_letter_by_letter(text, person), *_unspaced_names(person)])
    unspaced_part = any_of(word for word in person.words if re.match(UNSPACED, word))

    end = f"(?!{LETTER})"
    gap = r"(?:[^\S\n]+|[^\S\n]*\n[^\S\n]*|-)"
    more_given = rf"(?:[ -](?:{given}|{middle}){end}){{0,3}}"
    between = rf"(?:{gap}(?:{given}|{middle}|{NICKNAME}|[A-Z]\.?)){{0,4}}"
    surnames = rf"(?:(?:{middle}|{surname})[ -]){{0,4}}{surname}"
    return re.compile(
        rf"""
          (?P<address> {ADDRESS.pattern} )
        | (?P<whole> {whole} )                                                  # A N A  R U I Z
        | (?P<unspaced> {unspaced_part} )
        | (?P<title> \b{TITLE}\s+ )? (?<!{LETTER}) (?:
              (?P<full> (?:{other_initial}\.[ ]?)? {given} {between} {gap} {surnames} )    # Ana L. García Márquez
            | (?P<handle> {given}[._]{surname} | {surname}[._]{given} | {initial}_{surname} | {joined} | {handle} )
            | (?P<turned> {surnames},?[ ]+{given} {more_given} )                # Márquez, Ana
            | (?P<cited> {surnames},?[ ]{initial} (?:\.?[ ]?{other_initial})? (?:\.|(?=[,;]|[ ]\(|[ ]et[ ]al)) )
            | (?P<initial> {initial} (?:\.[ ]?|[ ](?<![AI][ ])) (?:[A-Z]\.[ ]?){{0,2}} {surnames} )    # A. Márquez
            | (?P<short> {given}[ ]{last_initial}\. )                           # Ana M.
            | (?P<last> {surnames} )
            | (?P<first> {given} {more_given} )
        ) {end}
        | (?<!{LETTER}) (?P<stem> {stem} ) (?=[A-Z][a-z]|s\b)
        """,
        re.VERBOSE,
    )


def _surnames_as_stems(text: str, person: Person) -> list[str]:
    stems = {in_compound or in_plural for in_compound, in_plural in _STEM.findall(text)}
    return [stem for stem in stems if not person.surnames.isdisjoint(spellings(stem)) and not is_ordinary(stem)]


def _initials(words: list[str]) -> set[str]:
    found = set()
    for word in words:
        found |= {word[:1].upper(), letters(word)[:1].upper()}
    return found - {""}


def _is_handle(word: str) -> bool:
    """As "aruiz" and "ARuiz" are, and "Spark" is not, even for Sam Park."""
    return len(word) > 3 and not word.istitle() and not is_ordinary(word)


def _letter_by_letter(text: str, person: Person) -> list[str]:
    """A PDF gives a widely spaced heading so."""
    names = person.run_together | person.given_names | person.surnames
    long_names = [name for name in names if len(name) > 3]
    return [line for line in _SPACED_LETTERS.findall(text) if is_inside(long_names, spellings(line))]


def _unspaced_names(person: Person) -> list[str]:
    if not re.match(UNSPACED, person.last):
        return []
    turned = person.words[::-1]
    return ["".join(person.words), " ".join(person.words), "".join(turned), " ".join(turned)]
