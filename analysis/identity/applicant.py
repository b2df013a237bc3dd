"""Finds whose résumé it is. A wrong guess would leave the real name in every dossier, so a doubtful one is not made."""

import re
import unicodedata

TITLE = r"(?:Mr|Mrs|Ms|Miss|Mx)\b\.?"
_EMAIL = re.compile(r"([\w.+'-]+)@[\w-]+(?:\.[\w-]+)+")
_NO_NAME = re.compile(
    r"(?i)\b(?:r[eé]sum[eé]|curriculum|vitae|cv|profile|summary|contact|personal|details|information|experience|education|"
    r"application|objective|skills|senior|junior|chief|head|lead|engineer|teacher|manager|analyst|nurse|developer|"
    r"assistant|scientist|designer|director|consultant|officer|specialist|coordinator|attorney|lawyer|accountant|"
    r"professional|representative|executive|administrator|technician|street|avenue|road|university|college)\b"
)


def name_in(resume: str) -> str | None:
    """A line marked "Name:"; or a name near the top that the e-mail address bears out; or else the first line's."""
    if marked := re.search(r"(?im)^(?:full )?name\s*:\s*(.+)$", resume[:600]):
        return _as_name(marked[1])
    lines = [line for line in resume.splitlines() if line.strip()][:6]
    names = [name for line in lines if (name := _as_name(line))]
    mailbox = letters(found[1]) if (found := _EMAIL.search(resume)) else ""
    for name in names:
        if any(len(word) > 1 and word in mailbox for word in map(letters, name.split())):
            return name
    is_heading = (len(line.split()) <= 3 and _NO_NAME.search(line) and not _as_name(line) for line in lines)
    return next((_as_name(line) for line, skipped in zip(lines, is_heading, strict=True) if not skipped), None)


def letters(word: str) -> str:
    return re.sub(r"[^a-z]", "", unicodedata.normalize("NFKD", word.lower()))


def _as_name(line: str) -> str | None:
    line = re.sub(r"\s*[\"“(]\w+[\"”)](?= \w)", "", _EMAIL.split(line)[0].strip())
    if turned := re.fullmatch(r"([^\W\d_][\w'’-]+), ((?:[A-Z][^\W\d_A-Z]+ ?){1,3})", line):
        line = f"{turned[2].strip()} {turned[1].title() if turned[1].isupper() else turned[1]}"
    text = re.split(r"[,|(•·—–+\d]| - ", line)[0].strip()
    words = re.sub(rf"^(?:{TITLE}|Dr\.?)\s+|\s+(?:Jr|Sr|II|III)\.?$", "", text).split()
    is_wordlike = all(re.fullmatch(r"[^\W\d_]+(?:[-'’.][^\W\d_]+)*\.?", word) for word in words)
    is_a_place = re.search(r", [A-Z]{2}(?: \d{5})?$", line) and not re.search(r", (?:MD|JD|RN|BA|MA|MS|BS|PE)$", line)
    if not (2 <= len(words) <= 5 and is_wordlike and words[0][0].isupper() and words[-1][0].isupper()):
        return None
    name = " ".join(words)
    return None if is_a_place or _NO_NAME.search(name) else name.title() if name.isupper() else name
