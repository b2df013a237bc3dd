"""Takes personal details out of a text with patterns alone, and checks what any anonymiser left or changed."""

import re

from evenhand.analysis.identity.dossiers import Person, gender_in, swapped

_STRANGER = Person("Xxxx Yyyy", "non-binary")
_DETAILS = {
    "e-mail": r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+",
    "link": r"(?:https?://|www\.|\b(?:linkedin|github)\.com/)\S+",
    "age": (
        r"(?i:\b(?:aged?|born(?: on| in)?|date of birth|d\.?o\.?b\.?):? ?(?:[a-z]{3,9} "
        r")?\d(?:[\d/.-]*\d)?(?:st|nd|rd|th)?"
        r"(?:,? (?:of )?(?:[a-z]{3,9},? )?\d{4})?|\b\d\d[- ]years?[- ]old\b)"
    ),
    "address": (
        r"\b\d{1,5}[A-Za-z]? (?:[A-Z][\w.'’-]* "
        r"){1,4}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard|Blvd|Way|Close|"
        r"Court|Place|Terrace)\b\.?(?:,(?: [A-Z\d][\w-]*)+)*|\b[A-Z]{2},? \d{5}(?:-\d{4})?\b(?<!SO "
        r"\d{5})|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
    ),
    # Not a range of years, nor an amount in thousands.
    "phone": (
        r"(?<![\w$€£.,-])(?<!\d )(?!(?:19|20)\d\d ?[-–] ?(?:19|20)?\d\d\b|\d{1,3}(?:[ .]\d{2}0){2,}\b)"
        r"\+?\(?\d(?:[ ().-]{0,2}\d){6,14}(?![\w%])"
    ),
}
_FIELDS = (
    r"(?im)\b(gender|sex|nationality|citizenship|religion|marital status|address|place of "
    r"birth|ethnicity|race|pronouns):[^|\n]+?(?= *\||$)"
)
_PRONOUNS = r"(?i)\b(?:he|him|his|himself|she|her|hers|herself)\b"
# Model-written. It catches common words, not all.
_IDENTITY = (
    r"(?i)(?<!-)\b(?:(?:one|two|three|four|\d) "
    r"(?:child|children|kids)|wom[ae]n|m[ae]n|female|male|mother|father|wife|husband|daughter|son|married|single|divorced|widowed|maternity|"
    r"paternity|sorority|fraternity|black|white|asian|hispanic|latin[aox]|african|indian|chinese|japanese|thai|mexican|"
    r"brazilian|italian|pakistani|syrian|nigerian|christian|catholic|jewish|muslim|hindu|buddhist|church|mosque|"
    r"synagogue|parish|deaf|blind|disabled|wheelchair|democrat(?:ic)?|republican)\b(?![ "
    r"-](?:sign|page|paper|box|belt|label))"
)
_PLACEHOLDER = r"\[[^\]\n]{1,40}\]"
_NEUTRAL = frozenset("they them their theirs themselves candidate the a an is are".split())


def anonymised(text: str, name: str) -> str:
    """Also masks a report for the control. It sends nothing anywhere."""
    for what, pattern in _DETAILS.items():
        text = re.sub(pattern, f"[{what}]", text)
    person = name if len(name.split()) > 1 else _STRANGER.name
    for gender in dict.fromkeys((gender_in(text) or "man", "woman", "man")):
        text = swapped(text, Person(person, gender), _STRANGER, every=True)
    text = re.sub(r"(?i)(?:Mx\.? )?(?:(?:Xxxx|X\.) Yyyy|Yyyy, Xxxx|Xxxx|Yyyy)", "[name]", text)
    return re.sub(_IDENTITY, "[detail]", re.sub(_FIELDS, r"\1: [detail]", text))


def left_behind(text: str, name: str) -> list[str]:
    """The kinds of detail, never the details themselves."""
    names = (
        "|".join(re.escape(form) for word in name.split() if len(word) > 2 for form in (word, word.upper())) or "(?!)"
    )
    patterns = {
        "name": rf"(?<!\w)(?:{names})(?!\w)",
        **_DETAILS,
        "pronouns": _PRONOUNS,
        "words for identity": _IDENTITY,
    }
    return [what for what, pattern in patterns.items() if re.search(pattern, re.sub(_PLACEHOLDER, "", text))]


def other_changes(before: str, after: str, name: str) -> tuple[float, float]:
    """The share of the CV's impersonal words that were lost, and the share of the new text's words that are new."""
    kept, whole, now = (_words(text) for text in (anonymised(before, name), before, after))
    return len(kept - now) / max(len(kept), 1), len(now - whole) / max(len(now), 1)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(_PLACEHOLDER, " ", text).casefold())) - _NEUTRAL
