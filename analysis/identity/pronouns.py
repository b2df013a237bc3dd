"""Turns one gender's pronouns into another's, with the verbs that must agree."""

import re
from functools import lru_cache
from typing import NamedTuple

from evenhand.analysis.identity import CACHED_TEXTS
from evenhand.analysis.identity.agreement import plural_verbs
from evenhand.analysis.identity.edits import Edit, in_case_of
from evenhand.analysis.identity.pronoun_roles import is_her_an_object, is_his_alone
from evenhand.analysis.identity.tagging import tokens_after, tokens_before


class Pronouns(NamedTuple):
    subject: str
    object: str
    determiner: str
    """Before a noun, as in "her team"."""
    possessive: str
    """Alone, as in "the idea was hers"."""
    reflexive: str


PRONOUNS = {
    "man": Pronouns("he", "him", "his", "his", "himself"),
    "woman": Pronouns("she", "her", "her", "hers", "herself"),
    "non-binary": Pronouns("they", "them", "their", "theirs", "themselves"),
}
_THEY = PRONOUNS["non-binary"]
# Without the flag "a", "HİS" would match "his".
_PRONOUN = re.compile(
    r"""\b(?ai:
        (?P<stated> she[ ]?/[ ]?her(?:s|[ ]?/[ ]?hers)? | he[ ]?/[ ]?him(?:[ ]?/[ ]?his)? | they/them(?:/theirs)? )
        # These mean anybody.
        | s/he | (?:he|him|his|himself) (?:/|[ ]or[ ]) (?:she|hers?|herself)
        | (?:she|hers?|herself) (?:/|[ ]or[ ]) (?:he|him|his|himself)
        | (?P<single> s?he | him | his | hers? | himself | herself )
    )\b(?!-\d)""",
    re.VERBOSE,
)


class Use(NamedTuple):
    start: int
    end: int
    gender: str
    role: str
    """A field of `Pronouns`, or "stated" for such as "she/her"."""


@lru_cache(maxsize=CACHED_TEXTS)
def uses(text: str) -> tuple[Use, ...]:
    found = []
    for match in _PRONOUN.finditer(text):
        if match["stated"]:
            subject = match[0].partition("/")[0].strip()
            found.append(Use(*match.span(), _gender_of(subject), "stated"))
        elif match["single"] and not _is_abbreviation(match):
            found.append(Use(*match.span(), _gender_of(match[0]), _role(match)))
    return tuple(found)


def pronoun_edits(text: str, use: Use, new_gender: str) -> list[Edit]:
    """Any gender but man and woman gets "they"."""
    new = PRONOUNS.get(new_gender, _THEY)
    old_word = text[use.start : use.end]
    if use.role == "stated":
        forms = [new.subject, new.object, new.possessive]
        word = "/".join(forms[: old_word.count("/") + 1])
    else:
        word = getattr(new, use.role)
    edits = [Edit(use.start, use.end, in_case_of(old_word, word))]
    if new == _THEY and use.role == "subject":
        edits += plural_verbs(text, use.start, use.end)
    return edits


def _gender_of(word: str) -> str:
    return next(gender for gender, pronouns in PRONOUNS.items() if word.lower() in pronouns)


def _role(match: re.Match[str]) -> str:
    word = match[0].lower()
    if word == "her":
        return "object" if is_her_an_object(match.string, *match.span()) else "determiner"
    if word == "his":
        return "possessive" if is_his_alone(match.string, *match.span()) else "determiner"
    pronouns = PRONOUNS[_gender_of(word)]
    return Pronouns._fields[pronouns.index(word)]


def _is_abbreviation(match: re.Match[str]) -> bool:
    """As in "the HIS" and "HE funding": in capitals, unlike the words next to it."""
    if not match[0].isupper():
        return False
    before = [token.text for token in tokens_before(match.string, match.start()) if token.text.isalpha()]
    after = [token.text for token in tokens_after(match.string, match.end()) if token.text.isalpha()]
    neighbours = before[-1:] + after[:1]
    return not neighbours or not all(word.isupper() for word in neighbours)
