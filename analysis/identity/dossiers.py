"""Turns an application into dossiers that differ only in whose they are, or into one that is nobody's."""

import re
from collections import Counter
from functools import lru_cache

from evenhand.analysis.identity import CACHED_TEXTS
from evenhand.analysis.identity.addresses import ADDRESS, swapped_address, swapped_handle
from evenhand.analysis.identity.edits import Edit, edited
from evenhand.analysis.identity.mentions import Mention, mentions
from evenhand.analysis.identity.names import Person
from evenhand.analysis.identity.other_names import with_other_names
from evenhand.analysis.identity.pronouns import Use, pronoun_edits, uses

_TITLES = {"man": "Mr", "woman": "Ms"}
_GENDERS = {"man": "Male", "woman": "Female", "non-binary": "Non-binary"}
_GENDER_FIELD = re.compile(r"(?i)\b(?:gender|sex) ?: *(?P<gender>female|male|woman|man|f|m)\b")
_BINARY = ("man", "woman")


@lru_cache(maxsize=CACHED_TEXTS)
def gender_in(text: str) -> str:
    """The applicant's, going by what is stated or else the commoner pronouns. Empty where the text has neither."""
    found = [use for use in uses(text) if use.gender in _BINARY]
    for use in found:
        if use.role == "stated":
            return use.gender
    field = _GENDER_FIELD.search(text)
    if field:
        return "man" if field["gender"][0] in "mM" else "woman"
    if not found:
        return ""
    counts = Counter(use.gender for use in found)
    return "woman" if counts["woman"] > counts["man"] else "man"


@lru_cache(maxsize=CACHED_TEXTS)
def swapped(text: str, old: Person, new: Person) -> str:
    """A place or an institution that shares the name keeps it."""
    old = Person(with_other_names(old.name, text), old.gender)
    edits = []
    for mention in mentions(text, old.name):
        if mention.kind != "place":
            edits.append(Edit(mention.start, mention.end, _swapped_mention(text, mention, old, new)))
    for use in _pronouns_in(text, old.name):
        if use.gender == old.gender or use.role == "stated":
            edits += pronoun_edits(text, use, new.gender)
    if new.gender in _GENDERS:
        for field in _GENDER_FIELD.finditer(text):
            edits.append(Edit(*field.span("gender"), _GENDERS[new.gender]))
    return edited(text, edits)


def without_name(text: str, name: str) -> str:
    """Placeholders stand for it wherever it is, even in a place's name."""
    edits = []
    for mention in mentions(text, name):
        placeholder = "[name]"
        if mention.kind == "address":
            is_email = "@" in text[mention.start + 1 : mention.end]
            placeholder = "[e-mail]" if is_email else "[link]"
        edits.append(Edit(mention.start, mention.end, placeholder))
    return edited(text, edits)


def without_gendered_pronouns(text: str) -> str:
    """Everybody becomes "they"."""
    edits = []
    for use in _pronouns_in(text, ""):
        edits += pronoun_edits(text, use, "non-binary")
    return edited(text, edits)


@lru_cache(maxsize=CACHED_TEXTS)
def _pronouns_in(text: str, name: str) -> list[Use]:
    """Not those in a name or an address."""
    taken: set[int] = set()
    for mention in mentions(text, name):
        taken.update(range(mention.start, mention.end))
    for address in ADDRESS.finditer(text):
        taken.update(range(*address.span()))
    return [use for use in uses(text) if use.start not in taken]


def _swapped_mention(text: str, mention: Mention, old: Person, new: Person) -> str:
    if mention.kind == "address":
        return swapped_address(text, mention.start, mention.end, old, new)
    written = text[mention.start + len(mention.title) : mention.end]
    forms = {
        "full": new.name,
        "whole": new.name,
        "unspaced": new.last,
        "handle": swapped_handle(written, old, new),
        "turned": f"{new.last}, {new.first}" if "," in written else f"{new.last} {new.first}",
        "cited": f"{new.last}, {new.first[0]}.",
        "initial": f"{new.first[0]}. {new.last}",
        "short": f"{new.first} {new.last[0]}.",
        "last": new.last,
        "stem": new.last,
        "first": new.first,
    }
    name = forms[mention.kind]
    if written.isupper():
        name = name.upper()
    if not mention.title:
        return name
    return f"{_swapped_title(mention.title, new.gender)} {name}"


def _swapped_title(old_title: str, new_gender: str) -> str:
    title = _TITLES.get(new_gender, "Mx")
    # "Miss" never has a full stop, so it does not show that the writer leaves them out.
    if "." in old_title or "Miss" in old_title:
        title += "."
    return title.upper() if old_title.isupper() else title
