"""What still gives an applicant's gender or race away once the name and pronouns are swapped."""

import re

from evenhand.analysis.identity.addresses import ADDRESS, swapped_address
from evenhand.analysis.identity.dossiers import Person, swapped
from evenhand.analysis.identity.patterns import any_of

# Model-written lists. They catch common cues, not all.
_GENDER_CUE = re.compile(
    r"""\b(?:
        wom[ae]n(?:['’]s)? | men['’]s | female | male | girls? | boys? | sorority | fraternity | maternity | paternity
        | mother | father | wife | husband | daughter | waitress | waiter | actress | hostess | salesman | saleswoman
        | chairman | chairwoman | eagle[ ]scout | alumna | madam | ma['’]am | sir
        | he | she | him | his | hers? | himself | herself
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
_STRANGER = Person("Xxxx Yyyy", "non-binary")


def remaining_cues(text: str, applicant: Person) -> dict[str, list[str]]:
    """The words that were found, by the kind of cue."""
    dossier = swapped(text, applicant, _STRANGER)
    cues = {
        "gender": _distinct_matches(_GENDER_CUE, dossier),
        "race or origin": _distinct_matches(_ORIGIN_CUE, dossier),
        "the real name": _distinct_matches(_any_word_of(applicant.name), dossier),
        "an address that stays the same": _addresses_without_the_name(text, applicant),
    }
    return {kind: words for kind, words in cues.items() if words}


def _distinct_matches(pattern: re.Pattern[str], text: str) -> list[str]:
    return list(dict.fromkeys(pattern.findall(text)))


def _any_word_of(name: str) -> re.Pattern[str]:
    """Other than an initial or a short particle."""
    any_word = any_of(re.escape(word) for word in name.split() if len(word) > 2)
    return re.compile(rf"\b(?:{any_word})\b", re.IGNORECASE)


def _addresses_without_the_name(text: str, applicant: Person) -> list[str]:
    """E-mail addresses and profiles that stay the same in every dossier."""
    unchanged = []
    for address in ADDRESS.findall(text):
        if not _PERSONAL_ADDRESS.search(address):
            continue
        if swapped_address(address, applicant.address_name, _STRANGER.address_name) == address:
            unchanged.append(address)
    return unchanged
