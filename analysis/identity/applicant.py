"""Finds whose résumé it is. A wrong guess would leave the real name in every dossier, so a doubtful one is not made."""

import re
import unicodedata

TITLE = r"(?:Mr|Mrs|Ms|Miss|Mx)\b\.?"
NICKNAME = r"[\"“(]\w+[\"”)]"

_TOP_CHARACTERS = 600
_TOP_LINES = 6
_MOST_HEADING_WORDS = 3
_MOST_NAME_WORDS = 5

_NAME_FIELD = re.compile(r"(?im)^(?:full )?name\s*:\s*(.+)$")
_EMAIL = re.compile(r"(?P<mailbox>[\w.+'-]+)@[\w-]+(?:\.[\w-]+)+")
_INNER_NICKNAME = re.compile(rf"\s*{NICKNAME}(?= \w)")
_SURNAME_FIRST = re.compile(r"(?P<surname>[^\W\d_][\w'’-]+), (?P<given>(?:[A-Z][^\W\d_A-Z]+ ?){1,3})")
_END_OF_NAME = re.compile(r"[,|(•·—–+\d]| - ")
_TITLE_OR_SUFFIX = re.compile(rf"^(?:{TITLE}|Dr\.?)\s+|\s+(?:Jr|Sr|II|III)\.?$")
_NAME_WORD = re.compile(r"[^\W\d_]+(?:[-'’.][^\W\d_]+)*\.?")
_STATE_AT_END = re.compile(r", [A-Z]{2}(?: \d{5})?$")
_DEGREE_AT_END = re.compile(r", (?:MD|JD|RN|BA|MA|MS|BS|PE)$")
_NEVER_IN_A_NAME = re.compile(
    r"""\b(?:
        # Headings
        r[eé]sum[eé] | curriculum | vitae | cv | profile | summary | contact | personal | details | information
        | experience | education | application | objective | skills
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
    field = _NAME_FIELD.search(resume[:_TOP_CHARACTERS])
    if field:
        return _as_name(field[1])

    lines = [line for line in resume.splitlines() if line.strip()]
    top_lines = lines[:_TOP_LINES]
    email = _EMAIL.search(resume)
    if email:
        for line in top_lines:
            name = _as_name(line)
            if name and _is_in_mailbox(name, email["mailbox"]):
                return name

    for line in top_lines:
        if not _is_heading(line):
            return _as_name(line)
    return None


def letters(word: str) -> str:
    """As an e-mail address would spell it: a to z only."""
    decomposed = unicodedata.normalize("NFKD", word.lower())
    return re.sub(r"[^a-z]", "", decomposed)


def _is_in_mailbox(name: str, mailbox: str) -> bool:
    """Whether any word of the name is, other than an initial."""
    mailbox = letters(mailbox)
    words = map(letters, name.split())
    return any(len(word) > 1 and word in mailbox for word in words)


def _is_heading(line: str) -> bool:
    if len(line.split()) > _MOST_HEADING_WORDS:
        return False
    return bool(_NEVER_IN_A_NAME.search(line)) and not _as_name(line)


def _as_name(line: str) -> str | None:
    """The name with which the line opens, if it does."""
    line = _EMAIL.split(line)[0].strip()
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
