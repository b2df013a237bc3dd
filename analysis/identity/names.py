"""A person, the parts of their name, and the other names that they go by."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

from nicknames import NickNamer

from evenhand.analysis.identity.spelling import WORD, letters, spellings, spellings_of_all

TITLE = r"(?:Mr|Mrs|Ms|Miss|Mx|MR|MRS)\b\.?"
NICKNAME = r"[\"“‘'(][^\W\d_]+[\"”’')]"

_TITLE_OR_SUFFIX = re.compile(rf"^(?:{TITLE}|Dr\.?|Prof\.?)\s+|,?\s+(?:Jr|Sr|II|III|IV|PhD|MD|MBA|Esq)\.?$")
_SET_APART_NICKNAME = re.compile(rf"(?<!\S){NICKNAME}(?!\S)")
_PARTICLES = frozenset("al el bin bint ibn da de del della der den di do dos du la le ten ter van von y zu".split())


@dataclass(frozen=True)
class Person:
    name: str
    """It may hold other names in quotes, as in: Thomas "Tom" Berg."""
    gender: str = ""

    @cached_property
    def words(self) -> list[str]:
        name = _SET_APART_NICKNAME.sub("", self.name).strip()
        words = _TITLE_OR_SUFFIX.sub("", name).split()
        if len(words) > 1 and words[0].endswith(","):
            return [*words[1:], words[0].removesuffix(",")]
        return words

    @cached_property
    def first(self) -> str:
        """The first given name that is more than an initial, if there is one."""
        given = self.words[:-1] or self.words or [""]
        for word in given:
            if len(letters(word)) > 1:
                return word
        return given[0]

    @property
    def nicknames(self) -> list[str]:
        return _SET_APART_NICKNAME.findall(self.name)

    @property
    def last(self) -> str:
        return self.words[-1] if self.words else ""

    @cached_property
    def given_names(self) -> set[str]:
        """These and the sets below hold `spellings`."""
        middle = {name for name in self.middle_names if is_given_name(name)} - _PARTICLES
        return _parts(self.first) | middle | spellings_of_all(self.nicknames)

    @cached_property
    def middle_names(self) -> set[str]:
        """With initials and particles."""
        others = [word for word in self.words[:-1] if word != self.first]
        return set().union(*map(_parts, others))

    @cached_property
    def surnames(self) -> set[str]:
        """A word in the middle may be the first of two surnames."""
        middle = {name for name in self.middle_names if len(name) > 1 and name not in _PARTICLES}
        particles = [word for word in self.words[1:-1] if word.lower() in _PARTICLES]
        with_particles = spellings("".join([*particles, self.last]))
        return _parts(self.last) | with_particles | (middle - self.given_names)

    @cached_property
    def usual_nicknames(self) -> set[str]:
        """Those that English has for the given names, and the names that they may be short for."""
        found = set()
        for name in self.given_names:
            found |= _nicknamer().nicknames_of(name) | _nicknamer().canonicals_of(name)
        return spellings_of_all(found) - self.given_names - self.surnames

    @cached_property
    def run_together(self) -> set[str]:
        """Such as "anaruiz" and "ruizana"."""
        if len(self.words) < 2:
            return set()
        found = set(spellings("".join(self.words)))
        for given, surname in product(self.given_names | self.usual_nicknames, self.surnames):
            found |= {given + surname, surname + given}
        return found

    @cached_property
    def with_an_initial(self) -> set[str]:
        """Such as "aruiz", "anar" and, for Ana Luisa Ruiz, "alruiz"."""
        given_words = WORD.findall(" ".join(self.words[:-1]))
        initials = "".join(letters(word)[:1] for word in given_words)
        found = set()
        for given, surname in product(self.given_names, self.surnames):
            found |= {given[0] + surname, surname + given[0], given + surname[0], initials + surname}
        return found


def is_given_name(word: str) -> bool:
    """Whether it is a common one in English."""
    return bool(_nicknamer().nicknames_of(word) or _nicknamer().canonicals_of(word))


def _parts(word: str) -> set[str]:
    """Smith-Jones is also Smith, and Jones."""
    return spellings_of_all([word, *WORD.findall(word)])


@cache
def _nicknamer() -> NickNamer:
    return NickNamer()
