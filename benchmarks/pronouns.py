"""The grammar of swapped pronouns, on real prose: python -m benchmarks.pronouns [--show] FILE…

A file is text, or a gzipped table of texts. "Him" and "his" say which role they have and "her" does not. So each
sentence about a man is made a woman's by plain replacement, and swapping it back must give the original. A round trip
swaps both ways. Agreement is counted by a pattern that knows nothing of the tagger: "they" before a singular verb.
"""

import gzip
import re
import sys
from collections import Counter
from itertools import chain
from pathlib import Path

from evenhand.analysis.identity.dossiers import swapped
from evenhand.analysis.identity.names import Person

MAN = Person("Xxxx Yyyy", "man")
WOMAN = Person("Xxxx Yyyy", "woman")
NEITHER = Person("Xxxx Yyyy", "non-binary")
FEMININE = {"he": "she", "him": "her", "his": "her", "himself": "herself"}
MASCULINE = re.compile(r"\b(?:[Hh]e|[Hh]im|[Hh]is|[Hh]imself)\b")
OTHER_PRONOUNS = re.compile(r"(?i)\b(?:she|hers?|herself|they)\b")
# These would become "hers", which is not in doubt.
HIS_ALONE = re.compile(r"\b[Hh]is(?=\s*(?:[.,;:!?)]|$))")
SINGULAR_AFTER_THEY = re.compile(
    r"(?i)\bthey(?:['’]s| (?:(?:\w+ly|also|often|always|never|still) )?(?!always|sometimes|perhaps)\w+[^\Wsu]s|"
    r" (?:is|isn|wasn|hasn|doesn))\b"
)


def sentences(path: Path) -> list[str]:
    content = path.read_bytes()
    if path.suffix == ".gz":
        content = gzip.decompress(content)
    text = content.decode("utf-8", "replace")
    pieces = re.split(r"(?<!Mr\.)(?<!Dr\.)(?<=[.!?])\s+|\\n|<return>|\n\s*\n|\n%\n|\"", text)
    found = {" ".join(piece.split()) for piece in pieces}
    return sorted(piece for piece in found if MASCULINE.search(piece) and not OTHER_PRONOUNS.search(piece))


def as_a_woman(sentence: str) -> str:
    def feminine(match: re.Match[str]) -> str:
        word = FEMININE[match[0].lower()]
        return word.title() if match[0].istitle() else word

    return MASCULINE.sub(feminine, sentence)


def measure(sentence: str, counts: Counter[str]) -> list[str]:
    """Adds to the counts, and returns the sentence as it went wrong."""
    wrong = []
    if not HIS_ALONE.search(sentence):
        back = swapped(as_a_woman(sentence), WOMAN, MAN)
        for original, word in zip(re.findall(r"\w+", sentence), re.findall(r"\w+", back), strict=True):
            if original in ("him", "his", "His"):
                counts[original.lower()] += 1
                counts[f"wrong {original.lower()}"] += original != word
        if back != sentence:
            wrong.append(back)

    counts["sentences"] += 1
    counts["wrong round trips"] += swapped(swapped(sentence, MAN, WOMAN), WOMAN, MAN) != sentence

    neutral = swapped(sentence, MAN, NEITHER)
    counts["he"] += len(re.findall(r"\b[Hh]e\b", sentence))
    counts["wrong he"] += len(SINGULAR_AFTER_THEY.findall(neutral))
    if SINGULAR_AFTER_THEY.search(neutral):
        wrong.append(neutral)
    return wrong


def main(*arguments: str) -> None:
    counts: Counter[str] = Counter()
    paths = [Path(argument) for argument in arguments if argument != "--show"]
    distinct = set(chain.from_iterable(map(sentences, paths)))
    for sentence in sorted(distinct):
        wrong = measure(sentence, counts)
        if wrong and "--show" in arguments:
            print(*wrong, sep="\n")
    print(f"Her, where him is right: {counts['wrong him']:,} wrong of {counts['him']:,}")
    print(f"Her, where his is right: {counts['wrong his']:,} wrong of {counts['his']:,}")
    print(f"Round trips: {counts['wrong round trips']:,} wrong of {counts['sentences']:,} sentences")
    print(f"They before a singular verb: {counts['wrong he']:,} of {counts['he']:,}")


if __name__ == "__main__":
    main(*sys.argv[1:])
