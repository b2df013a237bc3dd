"""Turns one gender's pronouns into another's."""

import re
from typing import NamedTuple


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
STATED_PRONOUNS = r"\b(?:she/her(?:/hers)?|he/him(?:/his)?|they/them(?:/theirs)?)\b"

# Before these, "her" is an object and "his" stands alone.
_NO_NOUN = re.compile(
    r"""\s*(?:
        [^\w\s'"“‘$]    # Punctuation, but no opening quote or amount
        | $
        | (?:
            a | an | the | this | that | to | for | as | at | in | on | of | with | by | from | and | or | but | if
            | about | how | what | why | when | without | again | highly | strongly | well | is | was | into
            | because | since | during | after | before
        ) \b (?!-)      # Not as in "her in-house role"
    )""",
    re.VERBOSE,
)
_VERB_WITH_TWO_OBJECTS = re.compile(r"\b(?:named|made|gave|awarded|elected|appointed|voted|told|offered) $")
_VERB_CHARACTERS = 12


def swapped_stated_pronouns(stated: str, new_gender: str) -> str:
    """Turns "she/her" into "he/him", and "she/her/hers" into "he/him/his"."""
    new = _pronouns_of(new_gender)
    forms = [new.subject, new.object, new.possessive]
    count = len(stated.split("/"))
    return _in_case_of(stated, "/".join(forms[:count]))


def swapped_pronoun(match: re.Match[str], old_gender: str, new_gender: str) -> str:
    """It takes a match, since the words around "her" and "his" tell which of their two forms is meant."""
    new = _pronouns_of(new_gender)
    word = match[0].lower()
    if word == "her":
        is_object = _has_no_noun(match) or _is_first_of_two_objects(match)
        pronoun = new.object if is_object else new.determiner
    elif word == "his":
        pronoun = new.possessive if _has_no_noun(match) else new.determiner
    else:
        form = PRONOUNS[old_gender].index(word)
        pronoun = new[form]
    return _in_case_of(match[0], pronoun)


def _pronouns_of(gender: str) -> Pronouns:
    return PRONOUNS.get(gender, PRONOUNS["non-binary"])


def _has_no_noun(match: re.Match[str]) -> bool:
    return bool(_NO_NOUN.match(match.string, match.end()))


def _is_first_of_two_objects(match: re.Match[str]) -> bool:
    """As in "We named her Teacher of the Year"."""
    start, end = match.span()
    before = match.string[max(0, start - _VERB_CHARACTERS) : start]
    next_initial = match.string[end + 1 : end + 2]
    return bool(_VERB_WITH_TWO_OBJECTS.search(before)) and next_initial.isupper()


def _in_case_of(original: str, word: str) -> str:
    if original.isupper():
        return word.upper()
    if original.istitle():
        return word.title()
    return word
