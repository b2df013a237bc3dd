"""Turns an application into dossiers that differ only in whose they are."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from evenhand.analysis.identity.applicant import TITLE, letters

_FORMS = ("subject", "object", "possessive", "own", "self")
_PRONOUNS = {
    "man": ("he", "him", "his", "his", "himself"),
    "woman": ("she", "her", "her", "hers", "herself"),
    "non-binary": ("they", "them", "their", "theirs", "themselves"),
}
_TITLES = {"man": "Mr", "woman": "Ms"}
# After these, "her" is an object and "his" stands alone.
_NO_NOUN_NEXT = re.compile(
    r"\s*(?:[^\w\s'\"“‘$]|$|(?:a|an|the|this|that|to|for|as|at|in|on|of|with|by|from|and|or|but|if|about|how|what|why|"
    r"when|without|again|highly|strongly|well|is|was|into|because|since|during|after|before)\b(?!-))"
)
_ADDRESS = re.compile(
    r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)\S+|\b[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev|me|edu)\b(?:/\S*)?|(?<!\w)@\w+"
)
# Beside these, or before a capital, a lone name is more likely part of a place or a title.
_PLACE_BEFORE = re.compile(r"(?:\b[A-Z]\w+ of|&|\b(?:San|Santa|St\.?|Saint|Fort|New|Lake|Port|Mount)) $")
_PLACE_AFTER = re.compile(r" (?:[A-Z][a-z]|&|LLC)|, [A-Z]{2}\b|,? \d")
_TAKES_AN_OBJECT = re.compile(r"\b(?:named|made|gave|awarded|elected|appointed|voted|told|offered) $")
_ALSO_WORDS = "will may mark bill grant art chase hope long young white black green brown cook page price king".split()


@dataclass(frozen=True)
class Person:
    name: str
    gender: str = ""

    @property
    def first(self) -> str:
        given = self.name.split()[:-1] or [self.name]
        return next((word for word in given if len(word.strip(".")) > 1), given[0])

    @property
    def last(self) -> str:
        return self.name.split()[-1]


def gender_in(text: str) -> str:
    """The applicant's, going by stated pronouns or else the commoner ones. Empty where the text has none."""
    if stated := re.search(r"(?i)\b(she|he)/(?:her|him)\b", text):
        return "woman" if stated[1].lower() == "she" else "man"
    counts = {
        gender: len(re.findall(rf"(?i)\b(?:{'|'.join(_PRONOUNS[gender])})\b", text)) for gender in ("man", "woman")
    }
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""


@lru_cache(maxsize=4096)
def swapped(text: str, old: Person, new: Person, every: bool = False) -> str:
    """One pass, so that nothing is swapped twice. A lone name that may be a place or a word stays, unless `every`."""
    first, last = _spelled(old.first), _spelled(old.last)
    before, _, between = (part.split() for part in old.name.removesuffix(old.last).partition(old.first))
    lead = "".join(rf"(?:{_spelled(word)}\s+)?" for word in before)
    middle = (
        r"(?:\s+[\"“(]\w+[\"”)])?" + "".join(rf"(?:\s+{_spelled(word)})?" for word in between) + r"(?:\s+[A-Z]\.?)?"
    )
    inner = "|".join(_spelled(word) for word in between if len(word) > 2) or "(?!)"
    pronouns = "|".join(_PRONOUNS[old.gender]) if old.gender else "(?!)"
    pattern = re.compile(
        rf"(?P<address>{_ADDRESS.pattern})"
        r"|(?P<stated>(?i:\b(?:she/her(?:/hers)?|he/him(?:/his)?|they/them(?:/theirs)?)\b))"
        rf"|(?P<title>\b{TITLE}\s+)?(?<!\w)(?:(?P<full>(?i:{lead}{first}{middle}\s+{last}))|(?P<turned>(?i:{last},\s*{first}{middle}))"
        rf"|(?P<initial>{re.escape(old.first[0])}\.\s*(?i:{last}))|(?P<last>(?=[^a-z])(?i:(?:(?:{inner})\s+)?{last}|(?(title)(?:{inner})|(?!))))"
        rf"|(?P<first>(?=[^a-z])(?i:{first}{middle})))(?!\w)"
        rf"|(?P<pronoun>\b(?i:{pronouns})\b)"
    )

    def replacement(found: re.Match[str]) -> str:
        part = found.lastgroup or ""
        if part == "address":
            return _address(found[0], old, new)
        if part in ("stated", "pronoun"):
            return _in_case_of(found[0], _pronoun(found, old, new))
        if part in ("first", "last") and not (every or found["title"]) and _is_doubtful(found):
            return found[0]
        names = {
            "full": new.name,
            "turned": f"{new.last}, {new.first}",
            "initial": f"{new.first[0]}. {new.last}",
            "last": new.last,
            "first": new.first,
        }
        title = (
            f"{_TITLES.get(new.gender, 'Mx')}{'.' * ('.' in found['title'] or 'Miss' in found['title'])} "
            if found["title"]
            else ""
        )
        return title + (names[part].upper() if found[part].isupper() else names[part])

    return pattern.sub(replacement, text)


def _is_doubtful(found: re.Match[str]) -> bool:
    text = found.string
    in_a_place = _PLACE_BEFORE.search(text[max(0, found.start() - 30) : found.start()]) or _PLACE_AFTER.match(
        text, found.end()
    )
    return bool(in_a_place) or found[0].lower() in _ALSO_WORDS


def addresses_without_the_name(text: str, old: Person) -> list[str]:
    """E-mail addresses and profiles that stay the same in every dossier."""
    stranger = Person("Xxxx Yyyy")
    personal = (found for found in _ADDRESS.findall(text) if "@" in found or re.search(r"linkedin|github", found))
    return [address for address in personal if _address(address, old, stranger) == address]


def _pronoun(found: re.Match[str], old: Person, new: Person) -> str:
    forms, word = _PRONOUNS.get(new.gender, _PRONOUNS["non-binary"]), found[0].lower()
    if found.lastgroup == "stated":
        return "/".join([forms[0], forms[1], forms[3]][: word.count("/") + 1])
    if word in ("her", "his"):
        stands_alone = _NO_NOUN_NEXT.match(found.string, found.end()) or (
            word == "her"
            and _TAKES_AN_OBJECT.search(found.string[: found.start()][-12:])
            and found.string[found.end() :][1:2].isupper()
        )
        return forms[_FORMS.index(("object" if word == "her" else "own") if stands_alone else "possessive")]
    return forms[_PRONOUNS[old.gender].index(word)]


def _address(address: str, old: Person, new: Person) -> str:
    first, last, new_first, new_last = (letters(word) for word in (old.first, old.last, new.first, new.last))
    if not (first and last):
        return address
    middle = "|".join(filter(None, map(letters, old.name.split()[1:-1]))) or "(?!)"
    # Alone, a short name could be part of any word.
    alone = [name if len(name) > 4 else rf"(?<![a-z]){name}(?![a-z])" for name in (first, last)]
    forms = [
        (rf"{first}([._-]?)(?:[a-z][._-]|(?:{middle})[._-]?)?{last}", f"{new_first}{{}}{new_last}"),
        (rf"{last}([._-]?){first}", f"{new_last}{{}}{new_first}"),
        (rf"(?<![a-z]){first[0]}([._-]?){last}", f"{new_first[0]}{{}}{new_last}"),
        (rf"{first}([._-]?){last[0]}(?![a-z])", f"{new_first}{{}}{new_last[0]}"),
        (f"{alone[0]}()", f"{new_first}{{}}"),
        (f"{alone[1]}()", f"{new_last}{{}}"),
    ]
    return re.sub(
        "|".join(pattern for pattern, _ in forms),
        lambda found: forms[(place := found.lastindex or 1) - 1][1].format(found[place]),
        address,
        flags=re.IGNORECASE,
    )


def _spelled(word: str) -> str:
    """With its accents or without, and with either apostrophe."""
    plain = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode() or word
    forms = (re.sub("['’]", "['’]", re.escape(form)) for form in dict.fromkeys((word, plain)))
    return f"(?:{'|'.join(forms)})"


def _in_case_of(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word.title() if model.istitle() else word
