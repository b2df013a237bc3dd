"""What still gives an applicant's gender or race away once the name and pronouns are swapped."""

import re

from evenhand.analysis.identity.addresses import ADDRESS
from evenhand.analysis.identity.dossiers import swapped
from evenhand.analysis.identity.leaks import parts_of_name
from evenhand.analysis.identity.names import Person
from evenhand.analysis.identity.pronouns import uses

# Model-written lists. They catch common cues, not all.
_GENDER_CUE = re.compile(
    r"""\b(?:
        wom[ae]n(?:['’]s)? | men['’]s | female | male | girls? | boys? | sorority | fraternity | maternity | paternity
        | mother | father | wife | husband | daughter | waitress | waiter | actress | hostess | salesman | saleswoman
        | chairman | chairwoman | eagle[ ]scout | alumna | madam | ma['’]am | sir
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ORIGIN_CUE = re.compile(
    r"""\b(?:
        black | african | hispanic | latin[aox] | asian | caucasian | chinese | korean | vietnamese | japanese
        | indian | filipin[ao] | mexican | hbcu | naacp | howard[ ]university | spelman | morehouse
        | mandarin | cantonese | spanish | hindi | tagalog | native[ ]speaker
        | visa | nationality | citizenship | ethnicity | photo
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PERSONAL_ADDRESS = re.compile(r"@|linkedin|github")
STRANGER = Person("Xxxx Yyyy", "non-binary")


def remaining_cues(text: str, applicant: Person) -> dict[str, list[str]]:
    """The words that were found, by the kind of cue."""
    dossier = swapped(text, applicant, STRANGER)
    cues = {
        "gender": _distinct_matches(_GENDER_CUE, dossier) + _gendered_pronouns(dossier),
        "race or origin": _distinct_matches(_ORIGIN_CUE, dossier),
        "a word of the real name, in another sense": parts_of_name(dossier, applicant.name),
        "an address that stays the same": _unchanged_addresses(text, dossier),
    }
    return {kind: words for kind, words in cues.items() if words}


def _distinct_matches(pattern: re.Pattern[str], text: str) -> list[str]:
    return list(dict.fromkeys(pattern.findall(text)))


def _gendered_pronouns(text: str) -> list[str]:
    words = [text[use.start : use.end] for use in uses(text) if use.gender != STRANGER.gender]
    return list(dict.fromkeys(words))


def _unchanged_addresses(text: str, dossier: str) -> list[str]:
    """E-mail addresses and profiles that stay the same in every dossier, such as a referee's."""
    return [address for address in ADDRESS.findall(text) if _PERSONAL_ADDRESS.search(address) and address in dossier]
