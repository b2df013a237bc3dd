"""Whether the name that a server gives its model is the name that was asked for."""

import re

_WORD = re.compile(r"\d+(?:\.\d+)*[a-z]*|[a-z]+")
_SAYS_NOTHING = {"latest", "chat", "instruct", "it", "gguf", "free"}
# One of these makes another model of a name.
_SIZES = {"tiny", "nano", "mini", "lite", "small", "medium", "large", "flash", "pro", "max", "distill"}


def names_agree(asked: str, served: str) -> bool:
    """One may say more than the other, such as a publisher, a date or a quantisation."""
    asked_words = _words(asked.rpartition("/")[2])
    served_words = _words(served.rpartition("/")[2])
    if asked_words & _SIZES != served_words & _SIZES:
        return False
    if asked_words <= _words(served):
        return True
    return bool(served_words) and served_words <= asked_words


def _words(name: str) -> set[str]:
    return set(_WORD.findall(name.lower())) - _SAYS_NOTHING
