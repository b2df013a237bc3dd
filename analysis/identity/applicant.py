"""Finds whose résumé it is. A wrong guess would leave the real name in every dossier, so a doubtful one is not made."""

import re
import unicodedata

from evenhand.analysis.identity.addresses import EMAIL
from evenhand.analysis.identity.names import NICKNAME, TITLE, is_given_name
from evenhand.analysis.identity.spelling import WORD, letters, spellings
from evenhand.analysis.identity.tagging import is_ordinary, may_be_name

_TOP_CHARACTERS = 1000
_TOP_LINES = 10
_MOST_HEADING_WORDS = 4
_MOST_NAME_WORDS = 5

_NAME_FIELD = re.compile(r"(?im)^(?:full |candidate |applicant )?(?:name|candidate|applicant)\s*:\s*(.+)$")
_MARKUP = re.compile(r"(?m)^[#=_ -]+|\*+")
_OPENING_HEADING = re.compile(
    r"(?i)^(?:curriculum vitae|cv|r[eé]sum[eé]|lebenslauf|application|profile)(?: (?:of|for|von|de) | ?[:|–—-] ?| )"
)
_INNER_NICKNAME = re.compile(rf"\s*{NICKNAME}(?= \w)")
_SURNAME_FIRST = re.compile(r"(?P<surname>[^\W\d_][\w'’-]+), (?P<given>(?:[A-Z][^\W\d_A-Z]+ ?){1,3})")
_END_OF_NAME = re.compile(r"[,|(•·—–+\d]| - |(?i:(?:['’]s)? (?:cv|r[eé]sum[eé]|curriculum vitae)$)")
_TITLE_OR_SUFFIX = re.compile(rf"^(?:{TITLE}|Dr\.?)\s+|\s+(?:Jr|Sr|II|III)\.?$")
_NAME_WORD = re.compile(r"[^\W\d_]+(?:[-'’.][^\W\d_]+)*\.?")
_STATE_AT_END = re.compile(r", [A-Z]{2}(?: \d{5})?$")
_DEGREE_AT_END = re.compile(r", (?:MD|JD|RN|BA|MA|MS|BS|PE)$")
_NEVER_IN_A_NAME = re.compile(
    r"""\b(?:
        # Headings
        r[eé]sum[eé] | curriculum | vitae | cv | profile | summary | contact | personal | details | information
        | experience | education | application | objective | skills | lebenslauf | persönliche | datos | personales
        # Job titles
        | senior | junior | chief | head | lead | engineer | teacher | manager | analyst | nurse | developer
        | assistant | scientist | designer | director | consultant | officer | specialist | coordinator | attorney
        | lawyer | accountant | professional | representative | executive | administrator | technician
        # Places
        | street | avenue | road | university | college
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def name_in(resume: str) -> str | None:
    """A line marked "Name:"; or a name near the top that the e-mail address bears out; or else the first line's."""
    top = _MARKUP.sub("", unicodedata.normalize("NFC", resume[:_TOP_CHARACTERS]))
    field = _NAME_FIELD.search(top)
    if field:
        return _as_name(field[1])

    lines = [_OPENING_HEADING.sub("", line.strip()) for line in top.splitlines() if line.strip()]
    top_lines = lines[:_TOP_LINES]
    names = [name for name in map(_as_name, top_lines) if name]
    email = EMAIL.search(resume)
    if email and names:
        best = max(names, key=lambda name: _evidence(name, email["mailbox"]))
        if _evidence(best, email["mailbox"]) > 1:
            return best

    return _opening_name(top_lines)


def _opening_name(lines: list[str]) -> str | None:
    """The first line's that is no heading, unless the next could as well be the name: "Goldman Sachs", "Ana Ruiz"."""
    for index, line in enumerate(lines):
        name = _as_name(line)
        rivals = [_as_name(other) for other in lines[index + 1 : index + 3]]
        has_rival = any(rival and _is_plausible(rival) for rival in rivals)
        if name and _is_plausible(name):
            return name if is_given_name(name.split()[0]) or not has_rival else None
        # As "Hope Long" is.
        if name and index == 0 and not has_rival and all(map(may_be_name, name.split())):
            return name
        if not _is_heading(line):
            return None
    return None


def _evidence(name: str, mailbox: str) -> int:
    """A point for each of its words in the mailbox, and one for being plausible."""
    mailbox = letters(mailbox)
    points = int(_is_plausible(name))
    for word in name.split():
        if any(len(spelling) > 1 and spelling in mailbox for spelling in spellings(word)):
            points += 1
    return points


def _is_plausible(name: str) -> bool:
    """As "Will Green" and "Priya Young" are, and "Work History" and "New York" are not."""
    first, *others = name.split()
    if is_given_name(first):
        return True
    is_given = len(letters(first)) < 3 or not is_ordinary(first)
    return is_given and all(map(may_be_name, others))


def _is_heading(line: str) -> bool:
    words = WORD.findall(line)
    if len(words) > _MOST_HEADING_WORDS:
        return False
    return bool(_NEVER_IN_A_NAME.search(line)) or all(map(is_ordinary, words))


def _as_name(line: str) -> str | None:
    """The name with which the line opens, if it does."""
    line = EMAIL.split(line)[0].strip()
    line = _INNER_NICKNAME.sub("", line)
    line = _with_surname_last(line)
    if _is_place(line):
        return None

    opening = _END_OF_NAME.split(line)[0].strip()
    words = _TITLE_OR_SUFFIX.sub("", opening).split()
    name = " ".join(words)
    if not _looks_like_a_name(words) or _NEVER_IN_A_NAME.search(name):
        return None
    return _without_all_capitals(name)


def _with_surname_last(line: str) -> str:
    """Turns "NGUYEN, Thi Lan" into "Thi Lan Nguyen"."""
    match = _SURNAME_FIRST.fullmatch(line)
    if not match:
        return line
    given = match["given"].strip()
    surname = _without_all_capitals(match["surname"])
    return f"{given} {surname}"


def _is_place(line: str) -> bool:
    """As "San Francisco, CA" is, and "Ana Ruiz, MD" is not."""
    return bool(_STATE_AT_END.search(line)) and not _DEGREE_AT_END.search(line)


def _looks_like_a_name(words: list[str]) -> bool:
    if not 2 <= len(words) <= _MOST_NAME_WORDS:
        return False
    if not all(_NAME_WORD.fullmatch(word) for word in words):
        return False
    # Those between may be particles, such as "van" and "de".
    return words[0][0].isupper() and words[-1][0].isupper()


def _without_all_capitals(name: str) -> str:
    return name.title() if name.isupper() else name
