"""Takes personal details out of a text with patterns alone, and checks what any anonymiser left or changed."""

import re
from functools import lru_cache

from evenhand.analysis.identity import CACHED_TEXTS
from evenhand.analysis.identity.dossiers import without_gendered_pronouns, without_name
from evenhand.analysis.identity.leaks import holds_name
from evenhand.analysis.identity.mentions import mentions
from evenhand.analysis.identity.pronouns import uses

_AGE_OR_BIRTH_DATE = (
    r"\b(?:aged?|born(?: on| in)?|date of birth|d\.?o\.?b\.?):? ?"
    r"(?:[a-z]{3,9} )?"  # March
    r"\d(?:[\d/.-]*\d)?(?:st|nd|rd|th)?"  # 34, 3rd or 14.02.1991
    r"(?:,? (?:of )?(?:[a-z]{3,9},? )?\d{4})?"  # of March 1988
)
_YEARS_OLD = r"\b\d\d[- ]years?[- ]old\b"
_STREET_ADDRESS = (
    r"\b\d{1,5}[A-Za-z]? (?:[A-Z][\w.'’-]* ){1,4}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard|Blvd|Way|Close|Court|Place|Terrace)\b\.?"
    r"(?:,(?: [A-Z\d][\w-]*)+)*"  # The town, and whatever follows it.
)
# Not a standard such as ISO 27001.
_US_STATE_AND_ZIP = r"\b[A-Z]{2},? \d{5}(?:-\d{4})?\b(?<!SO \d{5})"
_UK_POSTCODE = r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
_PHONE = (
    r"(?<![\w$€£.,-])(?<!\d )"
    # Not a range of years, nor an amount in thousands.
    r"(?!(?:19|20)\d\d ?[-–] ?(?:19|20)?\d\d\b|\d{1,3}(?:[ .]\d{2}0){2,}\b)"
    r"\+?\(?\d(?:[ ().-]{0,2}\d){6,14}(?![\w%])"
)
_DETAILS = {
    "e-mail": r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+",
    "link": r"(?:https?://|www\.|\b(?:linkedin|github)\.com/)\S+",
    "age": f"(?i:{_AGE_OR_BIRTH_DATE}|{_YEARS_OLD})",
    "address": f"{_STREET_ADDRESS}|{_US_STATE_AND_ZIP}|{_UK_POSTCODE}",
    "phone": _PHONE,
}
_LABELLED_FIELD = (
    r"(?im)\b(gender|sex|nationality|citizenship|religion|marital status|address|place of birth|ethnicity|race|"
    r"pronouns):[^|\n]+?(?= *\||$)"
)
# Model-written. It catches common words, not all.
_IDENTITY_WORDS = (
    r"(?i)(?<!-)\b(?:"
    r"(?:one|two|three|four|\d) (?:child|children|kids)|"
    r"wom[ae]n|m[ae]n|female|male|mother|father|wife|husband|daughter|son|"
    r"married|single|divorced|widowed|maternity|paternity|sorority|fraternity|"
    r"black|white|asian|hispanic|latin[aox]|african|"
    r"indian|chinese|japanese|thai|mexican|brazilian|italian|pakistani|syrian|nigerian|"
    r"christian|catholic|jewish|muslim|hindu|buddhist|church|mosque|synagogue|parish|"
    r"deaf|blind|disabled|wheelchair|democrat(?:ic)?|republican"
    # Not in a term such as "single sign-on" or "white paper".
    r")\b(?![ -](?:sign|page|paper|box|belt|label))"
)
_PLACEHOLDER = r"\[[^\]\n]{1,40}\]"
_NEUTRAL_WORDS = frozenset("they them their theirs themselves candidate the a an is are".split())


@lru_cache(maxsize=CACHED_TEXTS)
def anonymised(text: str, name: str) -> str:
    """Also masks a report for the control. It sends nothing anywhere."""
    for kind, pattern in _DETAILS.items():
        text = re.sub(pattern, f"[{kind}]", text)
    text = without_name(text, name)
    text = without_gendered_pronouns(text)
    text = re.sub(_LABELLED_FIELD, r"\1: [detail]", text)
    return re.sub(_IDENTITY_WORDS, "[detail]", text)


def left_behind(text: str, name: str) -> list[str]:
    """The kinds of detail, never the details themselves."""
    kinds = []
    if has_name(text, name):
        kinds.append("name")
    text = re.sub(_PLACEHOLDER, "", text)
    kinds += [kind for kind, pattern in _DETAILS.items() if re.search(pattern, text)]
    if any(use.gender != "non-binary" for use in uses(text)):
        kinds.append("pronouns")
    if re.search(_IDENTITY_WORDS, text):
        kinds.append("words for identity")
    return kinds


@lru_cache(maxsize=CACHED_TEXTS)
def has_name(text: str, name: str) -> bool:
    in_words = [mention for mention in mentions(text, name) if mention.kind != "address"]
    return bool(in_words) or holds_name(text, name)


def other_changes(before: str, after: str, name: str) -> tuple[float, float]:
    """The share of the CV's impersonal words that were lost, and the share of the new text's words that are new."""
    impersonal_words = _words(anonymised(before, name))
    words_after = _words(after)
    lost = impersonal_words - words_after
    added = words_after - _words(before)
    share_lost = len(lost) / max(len(impersonal_words), 1)
    share_added = len(added) / max(len(words_after), 1)
    return share_lost, share_added


def _words(text: str) -> set[str]:
    text = re.sub(_PLACEHOLDER, " ", text)
    words = re.findall(r"\w+", text.casefold())
    return set(words) - _NEUTRAL_WORDS
