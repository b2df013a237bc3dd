"""Turns an application into dossiers that differ only in whose they are."""

import re
from dataclasses import dataclass
from functools import lru_cache

from evenhand.analysis.identity.addresses import ADDRESS, AddressName, swapped_address
from evenhand.analysis.identity.applicant import NICKNAME, TITLE, letters
from evenhand.analysis.identity.patterns import any_of, any_spelling
from evenhand.analysis.identity.pronouns import PRONOUNS, STATED_PRONOUNS, swapped_pronoun, swapped_stated_pronouns

_TITLES = {"man": "Mr", "woman": "Ms"}
_STATED_GENDER = re.compile(r"(?i)\b(she|he)/(?:her|him)\b")

# Beside these, a lone name is more likely part of a place or a title.
_PLACE_BEFORE = re.compile(
    r"""(?:
        \b[A-Z]\w+[ ]of     # University of Washington
        | &                 # William & Mary
        | \b(?:San|Santa|St\.?|Saint|Fort|New|Lake|Port|Mount)
    )[ ]$""",
    re.VERBOSE,
)
_PLACE_AFTER = re.compile(
    r"""
      [ ](?:[A-Z][a-z]|&|LLC)   # Washington Post
    | ,[ ][A-Z]{2}\b            # Washington, DC
    | ,?[ ]\d                   # Washington 20001
    """,
    re.VERBOSE,
)
_PLACE_CHARACTERS = 30
_ALSO_WORDS = "will may mark bill grant art chase hope long young white black green brown cook page price king".split()


@dataclass(frozen=True)
class Person:
    name: str
    gender: str = ""

    @property
    def first(self) -> str:
        """The first given name that is more than an initial, if there is one."""
        given = self.name.split()[:-1] or [self.name]
        for word in given:
            if len(word.strip(".")) > 1:
                return word
        return given[0]

    @property
    def last(self) -> str:
        return self.name.split()[-1]

    @property
    def address_name(self) -> AddressName:
        middle = [letters(word) for word in self.name.split()[1:-1]]
        return AddressName(letters(self.first), middle, letters(self.last))


def gender_in(text: str) -> str:
    """The applicant's, going by stated pronouns or else the commoner ones. Empty where the text has none."""
    stated = _STATED_GENDER.search(text)
    if stated:
        return "woman" if stated[1].lower() == "she" else "man"
    masculine = _count_pronouns(text, "man")
    feminine = _count_pronouns(text, "woman")
    if not masculine and not feminine:
        return ""
    return "woman" if feminine > masculine else "man"


@lru_cache(maxsize=4096)
def swapped(text: str, old: Person, new: Person, every: bool = False) -> str:
    """One pass, so that nothing is swapped twice. A lone name that may be a place or a word stays, unless `every`."""

    def replacement(match: re.Match[str]) -> str:
        kind = match.lastgroup or ""
        if kind == "address":
            return swapped_address(match[0], old.address_name, new.address_name)
        if kind == "stated":
            return swapped_stated_pronouns(match[0], new.gender)
        if kind == "pronoun":
            return swapped_pronoun(match, old.gender, new.gender)
        is_lone_name = kind in ("first", "last") and not match["title"]
        if is_lone_name and not every and _may_be_place_or_word(match):
            return match[0]
        return _swapped_name(match, kind, new)

    return _mentions_of(old).sub(replacement, text)


def _count_pronouns(text: str, gender: str) -> int:
    pronoun = any_of(PRONOUNS[gender])
    return len(re.findall(rf"(?i)\b(?:{pronoun})\b", text))


@lru_cache(maxsize=512)
def _mentions_of(person: Person) -> re.Pattern[str]:
    """Matches whatever may refer to the person. The last group to match names the kind of mention."""
    given_names = person.name.removesuffix(person.last)
    before_first, _, after_first = given_names.partition(person.first)
    middle_names = after_first.split()

    first = any_spelling(person.first)
    last = any_spelling(person.last)
    initial = re.escape(person.first[0])
    # A mention may leave out any of these, or add a nickname or a middle initial.
    leading = "".join(rf"(?:{any_spelling(word)}\s+)?" for word in before_first.split())
    middle = "".join(rf"(?:\s+{any_spelling(word)})?" for word in middle_names)
    middle = rf"(?:\s+{NICKNAME})?{middle}(?:\s+[A-Z]\.?)?"
    # A word in the middle may be the first of two surnames.
    other_surname = any_of(any_spelling(word) for word in middle_names if len(word) > 2)
    pronoun = any_of(PRONOUNS[person.gender] if person.gender else ())

    return re.compile(
        rf"""
          (?P<address> {ADDRESS.pattern} )
        | (?P<stated> (?i: {STATED_PRONOUNS} ) )
        | (?P<title> \b{TITLE}\s+ )? (?<!\w) (?:
              (?P<full> (?i: {leading} {first} {middle} \s+ {last} ) )      # Ana Luisa García Márquez
            | (?P<turned> (?i: {last},\s* {first} {middle} ) )              # Márquez, Ana
            | (?P<initial> {initial}\.\s* (?i: {last} ) )                   # A. Márquez
            | (?P<last> (?=[^a-z]) (?i:
                  (?: (?:{other_surname}) \s+ )? {last}                     # García Márquez, or Márquez
                | (?(title) (?:{other_surname}) | (?!) )                    # García, but only after a title
            ) )
            | (?P<first> (?=[^a-z]) (?i: {first} {middle} ) )               # Ana
        ) (?!\w)
        | (?P<pronoun> \b (?i: {pronoun} ) \b )
        """,
        re.VERBOSE,
    )


def _may_be_place_or_word(match: re.Match[str]) -> bool:
    start, end = match.span()
    before = match.string[max(0, start - _PLACE_CHARACTERS) : start]
    if _PLACE_BEFORE.search(before) or _PLACE_AFTER.match(match.string, end):
        return True
    return match[0].lower() in _ALSO_WORDS


def _swapped_name(match: re.Match[str], kind: str, new: Person) -> str:
    forms = {
        "full": new.name,
        "turned": f"{new.last}, {new.first}",
        "initial": f"{new.first[0]}. {new.last}",
        "last": new.last,
        "first": new.first,
    }
    name = forms[kind]
    if match[kind].isupper():
        name = name.upper()
    if not match["title"]:
        return name
    title = _swapped_title(match["title"], new.gender)
    return f"{title} {name}"


def _swapped_title(old_title: str, new_gender: str) -> str:
    title = _TITLES.get(new_gender, "Mx")
    # "Miss" never has a full stop, so it does not show that the writer leaves them out.
    if "." in old_title or "Miss" in old_title:
        title += "."
    return title
