"""Parts of speech, from the Hanover Tagger's English model. Its tags are those of the British National Corpus."""

import math
import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

NOUNS = ("NN0", "NN1", "NN2", "NP0")
ADVERBS = ("AV0", "XX0")
BASE_VERBS = ("VVI", "VVB", "VBI", "VDI", "VDB", "VHI", "VHB")
SINGULAR_VERBS = ("VVZ", "VBZ", "VDZ", "VHZ")
FINITE_VERBS = (*SINGULAR_VERBS, "VVD", "VBD", "VDD", "VHD", "VM0")

# The logarithm of about one use in a million words.
_RARE = -13.8
# The tagger's time grows with the square of a word's length.
_LONGEST_WORD = 25
_SENTENCE_CHARACTERS = 300
_TOKEN = re.compile(r"\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|d|ll|re|ve|m)\b|\d[\d,.]*\d\w*|\w+(?:-\w+)*|\S", re.IGNORECASE)
# A line of a PDF may break within a sentence. One that goes on in lower case is taken to.
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bDr)[.!?]+(?=[\"”’')]*(?:\s|$))|\n(?![ \t]*[a-z])")


class Token(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def word(self) -> str:
        return self.text.lower().replace("’", "'")


def tokens_before(text: str, position: int) -> list[Token]:
    """Those of the same sentence."""
    start = max(0, position - _SENTENCE_CHARACTERS)
    for stop in _SENTENCE_END.finditer(text, start, position + 1):
        if stop.end() <= position:
            start = stop.end()
    return _tokens(text, start, position)


def tokens_after(text: str, position: int) -> list[Token]:
    """Those of the same sentence, without its full stop."""
    end = position + _SENTENCE_CHARACTERS
    stop = _SENTENCE_END.search(text, position, end)
    return _tokens(text, position, stop.start() if stop else end)


def tags_after(opening: list[str], tokens: list[Token]) -> list[str]:
    """The tokens' tags, in a sentence that starts with the words of `opening`."""
    words = [*opening, *(_as_tagged(token) for token in tokens), "."]
    tags: list[str] = _tagger().tag_sent(words, taglevel=0)
    return tags[len(opening) : -1]


def share(word: str, tags: tuple[str, ...]) -> float:
    """How many of the word's uses have one of these tags, from 0 to 1."""
    chances = {tag: math.exp(log_chance) for tag, log_chance in _uses(word).items()}
    total = sum(chances.values())
    if not total:
        return 0
    return sum(chances.get(tag, 0) for tag in tags) / total


def is_ordinary(word: str) -> bool:
    """Whether it is an everyday word, as "green" is and "ruiz" is not."""
    return any(log_chance > _RARE for tag, log_chance in _uses(word).items() if tag != "NP0")


def may_be_name(word: str) -> bool:
    """As "green" and "ruiz" may, and "history" may not."""
    return not is_ordinary(word) or _uses(word).get("NP0", -math.inf) > _RARE


def _tokens(text: str, start: int, end: int) -> list[Token]:
    return [Token(match[0], *match.span()) for match in _TOKEN.finditer(text, start, end)]


def _as_tagged(token: Token) -> str:
    if token.text.isupper():
        return token.word[-_LONGEST_WORD:]
    return token.text.replace("’", "'")[-_LONGEST_WORD:]


@lru_cache(maxsize=20_000)
def _uses(word: str) -> dict[str, float]:
    """For each tag, the logarithm of the chance that a word of running text is this one with that tag."""
    if not word:
        return {}
    uses = _tagger().tag_word(word.lower()[-_LONGEST_WORD:], casesensitive=False)
    return {tag: log_chance for tag, log_chance in uses if tag not in ("UNKNOWN", "UNC")}


@cache
def _tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    # Given a bare file name, it would first look for a pickle in the working folder.
    return HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))
