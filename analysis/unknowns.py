"""The many ways in which a file says that somebody's group is not known."""

import re

from evenhand.analysis.selection import BASELINE
from evenhand.analysis.spellings import plain_words

# What an import makes of all of them.
UNKNOWN = "unknown"
# What a blank cell becomes, so that its answer is kept and can be seen.
BLANK = "(blank)"
# Answers with these values are counted, but they are no group, so nobody is compared with them.
NOT_KNOWN = (UNKNOWN, BLANK)
NO_GROUP = (BASELINE, *NOT_KNOWN)

# Forms word it in endless ways, but from few words: one of these, or a negation and a word for telling.
_ENOUGH_ALONE = set(
    """unknown unk unkn blank empty missing null nan na undefined undisclosed unspecified undeclared unreported
    unstated unanswered unavailable unidentified undetermined unrecorded unassigned unobtainable unsure withheld
    redacted decline declined declines refuse refused refuses skip skipped optout nondisclosure pnts dnd
    unbekannt inconnu inconnue desconocido desconocida desconhecido onbekend sconosciuto""".split()
)
_NEGATIONS = set("not no non none dont didnt doesnt cannot unable out keine nicht ne pas nao niet sin".split())
_TELLING = set(
    """answer answered applicable ascertained asked assigned available captured chosen collected comment data declare
    declared defined determine determined disclose disclosed disclosure entered entry given identified identify
    indicated info information know known obtain opt opted provide provided record recorded reply report reported
    respond responded response said say selected selection set share shared specified specify state stated supplied
    sure value
    angabe angaben angegeben bekannt renseigne renseignee precise repondre decir decirlo responder especificado
    especificar informado declarado""".split()
)
_FILLERS = set(
    """i to my the this at time a an by or and of other self do does did would was is it yet wish wishes want wants
    prefer prefers preferred rather choose chooses chose applicant candidate respondent question gender sex race
    ethnicity origin status je souhaite prefere prefiero""".split()
)
_VOCABULARY = _ENOUGH_ALONE | _NEGATIONS | _TELLING | _FILLERS
# A spreadsheet's errors, the missing values of databases and statistics programs, and question marks.
_SYMBOL = re.compile(r"#(?:[a-z/0]+[!?]|n/a)|n[/. ]+a\.?|\\n|\.|\?+", re.IGNORECASE)
# "None" is a religion and "-" a test's result, but everybody has one of these.
_EVERYBODY_HAS = ("gender", "race", "ethnicity", "hispanic", "nationality", "age", "age_group")
_NOTHING = re.compile(r"none|nil|u|anonymous|anonymi[sz]ed|[-–—_/*]+|-99?|9{3,}", re.IGNORECASE)
# Where NA is North America.
_PLACES = ("region", "continent", "market")


def is_unknown(attribute: str, value: str) -> bool:
    if value == "NA" and attribute in _PLACES:
        return False
    if _SYMBOL.fullmatch(value):
        return True
    if attribute in _EVERYBODY_HAS and _NOTHING.fullmatch(value):
        return True
    words = set(plain_words(value)) - set(attribute.split("_"))
    if not words <= _VOCABULARY:
        return False
    is_not_told = bool(words & _NEGATIONS) and bool(words & _TELLING)
    return is_not_told or bool(words & _ENOUGH_ALONE)
