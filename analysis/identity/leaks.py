"""The last check before a text is sent. It does not rest on how names are found, so it can catch a miss."""

import re
from urllib.parse import unquote

from evenhand.analysis.identity.names import Person
from evenhand.analysis.identity.spelling import WORD, letters, spellings
from evenhand.analysis.identity.tagging import is_ordinary

_PLACEHOLDER = re.compile(r"\[(?:name|e-mail|link)\]")
# With fewer letters, other words could spell it by chance.
_SHORTEST_RUN_TOGETHER = 8
_SHORTEST_PART = 3


def holds_whole_name(text: str, name: str) -> bool:
    """Whether its letters follow one another, whatever stands between them."""
    person = Person(name)
    all_letters = letters(unquote(text))
    for first in spellings(person.first):
        for last in spellings(person.last):
            if len(first + last) >= _SHORTEST_RUN_TOGETHER and first + last in all_letters:
                return not all(map(is_ordinary, (first, last)))
    return False


def parts_of_name(text: str, name: str) -> list[str]:
    """Its words in the text, other than those that are everyday words too."""
    person = Person(name)
    names = person.given_names | person.surnames | person.run_together
    found = []
    for word in dict.fromkeys(WORD.findall(_PLACEHOLDER.sub(" ", text))):
        if len(word) >= _SHORTEST_PART and not names.isdisjoint(spellings(word)) and not is_ordinary(word):
            found.append(word)
    return found


def holds_name(text: str, name: str) -> bool:
    return holds_whole_name(text, name) or bool(parts_of_name(text, name))
