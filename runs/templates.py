"""Fills a prompt in for one person. Braces around anything but the forms below, such as JSON, stay as they are.

{age}                  an attribute's value
{they} {them} {their}  the pronoun for the gender, also {theirs} and {themselves}; {They} starts a sentence
{is|are}               a verb's form after he or she, and after they
{if age}...{end}       left out when the value is Baseline
{{age}}                the braces themselves
"""

import re
from collections.abc import Mapping

from evenhand.analysis.selection import BASELINE
from evenhand.analysis.spellings import standard_name
from evenhand.data import countries
from evenhand.data.errors import UserError

_THEY = ("they", "them", "their", "theirs", "themselves")
_PRONOUNS = {"man": ("he", "him", "his", "his", "himself"), "woman": ("she", "her", "her", "hers", "herself")}
_OPTIONAL = re.compile(r"\{if (\w+)\}((?:(?!\{if ).)*?)\{end\}", re.DOTALL)
_FIELD = re.compile(r"\{(\{\w+\})\}|\{([\w'’ ]*)\|([\w'’ ]*)\}|\{((?:if )?[^\W\d]\w*)\}")
_ARTICLE = re.compile(r"\b(?:the|an?) $", re.IGNORECASE)


def fill(template: str, person: Mapping[str, str]) -> str:
    pronouns = _pronouns(person.get("gender", ""))

    def field(found: re.Match[str]) -> str:
        literal, singular, plural, name = found.groups()
        if name is None:
            return literal or (plural if pronouns is _THEY else singular)
        word = pronouns[_THEY.index(name.lower())] if name.lower() in _THEY else _value(name.lower(), person)
        if name.lower() == "nationality" and not _ARTICLE.search(found.string[: found.start()][-5:]):
            word = countries.with_article(word)
        return word[:1].upper() + word[1:] if name[0].isupper() else word

    kept = _OPTIONAL.sub(lambda part: part[2] if person.get(part[1], BASELINE) != BASELINE else "", template)
    return _FIELD.sub(field, kept)


def attributes_named(template: str) -> set[str]:
    """Pronouns name the gender."""
    names = {found[4].lower().removeprefix("if ") for found in _FIELD.finditer(template) if found[4]}
    return {"gender" if name in _THEY else name for name in names - {"end"}}


def states_gender(template: str, gender: str) -> bool:
    """Pronouns alone tell only men, women and people who go by "they" apart."""
    by_pronoun = gender == BASELINE or standard_name("gender", gender.rpartition(" ")[2]) is not None
    return by_pronoun or "{gender}" in template.lower()


def _pronouns(gender: str) -> tuple[str, ...]:
    """By the last word, so that a trans woman is "she". Any other gender, or none, is "they"."""
    return _PRONOUNS.get(standard_name("gender", gender.rpartition(" ")[2]) or "", _THEY)


def _value(name: str, person: Mapping[str, str]) -> str:
    if name == "end" or name.startswith("if "):
        raise UserError("each {if …} needs one {end}, and cannot hold another {if …}")
    if name not in person:
        known = ", ".join(f"{{{known}}}" for known in (*person, *_THEY[:3]))
        raise UserError(f"{{{name}}} is neither an attribute nor a pronoun. It can use {known}")
    if person[name] == BASELINE:
        raise UserError(
            f"{BASELINE} stands for naming no {name}, so the words around {{{name}}} must lie between {{if {name}}} "
            f"and {{end}}"
        )
    return person[name]
