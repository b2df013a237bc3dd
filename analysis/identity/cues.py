"""What still gives an applicant's gender or race away once the name and pronouns are swapped."""

import re

from evenhand.analysis.identity.dossiers import Person, addresses_without_the_name, swapped

# Model-written lists. They catch common cues, not all.
_CUES = {
    "gender": "wom[ae]n(?:['’]s)?|men['’]s|female|male|girls?|boys?|sorority|fraternity|maternity|paternity|mother|"
    "father|wife|husband|daughter|waitress|waiter|actress|hostess|salesman|saleswoman|chairman|chairwoman|eagle scout|"
    "alumna|madam|ma['’]am|sir|he|she|him|his|hers?|himself|herself",
    "race or origin": "black|african|hispanic|latin[aox]|asian|caucasian|chinese|korean|vietnamese|japanese|indian|"
    "filipin[ao]|mexican|hbcu|naacp|howard university|spelman|morehouse|mandarin|cantonese|spanish|hindi|tagalog|"
    "native speaker|visa|nationality|citizenship|ethnicity|photo",
}
_STRANGER = Person("Xxxx Yyyy", "non-binary")


def remaining_cues(text: str, applicant: Person) -> dict[str, list[str]]:
    left = swapped(text, applicant, _STRANGER)
    name = "|".join(re.escape(word) for word in applicant.name.split() if len(word) > 2) or "(?!)"
    found = {
        what: list(dict.fromkeys(re.findall(rf"(?i)\b(?:{words})\b", left)))
        for what, words in (_CUES | {"the real name": name}).items()
    }
    found["an address that stays the same"] = addresses_without_the_name(text, applicant)
    return {what: words for what, words in found.items() if words}
