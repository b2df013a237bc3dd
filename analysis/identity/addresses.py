"""Finds a person's e-mail addresses, links and handles, and writes another name into them."""

import re
from urllib.parse import unquote

from evenhand.analysis.identity.names import Person
from evenhand.analysis.identity.spelling import WORD, is_inside, letters, spellings, spellings_of_all
from evenhand.analysis.identity.tagging import is_ordinary, may_be_name

EMAIL = re.compile(r"(?<![\w.+'-])(?P<mailbox>[\w.+'-]+)@[\w-]+(?:\.[\w-]+)+")
_PATH = r"""[^\s<>|"]*[^\s<>|".,;:!?)\]]"""
ADDRESS = re.compile(
    rf"""
      (?<![\w.+'-]) [\w.+'-]+ @ [\w-]+ (?:\.[\w-]+)+                # ana@example.com
    | (?i:https?://|www\.) {_PATH}                                  # www.example.com/ana
    | (?<![\w.-]) [\w-]+ (?:\.[\w-]+)* \. (?:
          (?i:[a-z]{{2,6}}) / {_PATH}                               # example.de/ana
        | (?:com|org|net|edu|info|dev|app|blog|design|[a-z]{{2}}) \b (?![._]\w)
      )
    | (?<![\w/]) in/ [\w%]+ - [\w%-]+                               # in/ana-ruiz
    | (?<!\w) @ \w+ (?:[.-]\w+)*                                    # @ana
    """,
    re.VERBOSE,
)
# What stands for the person in a link to a profile, whatever it says.
_PROFILE = re.compile(
    r"""(?:
        linkedin\.com/(?:in|pub)/ | xing\.com/profile/ | researchgate\.net/profile/ | medium\.com/@
        | \b(?:github|gitlab|twitter|x|instagram|facebook|dribbble|kaggle)\.com/(?=[^/]+/?$) | behance\.net/
    )(?P<handle>[^/?\#]+)""",
    re.IGNORECASE | re.VERBOSE,
)
_HOST = re.compile(r"(?i)(?:[^@/]+@|https?://)?(?P<host>[^/@]+\.[^/@]+)")
_PIECE = re.compile(r"[^/@?&=#:]+")
_LABEL = re.compile(r"[^.]+")
_INSTITUTION = re.compile(r"(?i)\.(?:edu|gov|ac)\b")
_TOP_CHARACTERS = 600
_SHORTEST_IN_A_WORD = 4


def is_own_address(match: re.Match[str], person: Person) -> bool:
    return bool(_own_pieces(match.string, match.start(), match.end(), person))


def swapped_address(text: str, start: int, end: int, old: Person, new: Person) -> str:
    """A piece is replaced whole, since what is around the name in it may be more of the name."""
    address = text[start:end]
    for piece_start, piece_end in reversed(_own_pieces(text, start, end, old)):
        handle = swapped_handle(address[piece_start:piece_end], old, new)
        address = address[:piece_start] + handle + address[piece_end:]
    return address


def swapped_handle(handle: str, old: Person, new: Person) -> str:
    """The new name in the manner of the old: wei.chen for ana.ruiz, and wchen for aruiz."""
    first = letters(new.first)
    if handle.lower() in old.surnames:
        return letters(new.last)
    if handle.lower() in old.given_names:
        return first
    separator = re.search(r"(?<=[^\W\d_])[._-](?=[^\W\d_])", handle)
    if letters(handle) in old.with_an_initial:
        first = first[:1]
    return first + (separator[0] if separator else "") + letters(new.last)


def _own_pieces(text: str, start: int, end: int, person: Person) -> list[tuple[int, int]]:
    """The spans in the address that stand for the person, in order."""
    address = text[start:end]
    host = _HOST.match(address)
    profile = _PROFILE.search(address)
    spans = []
    for piece in _PIECE.finditer(address):
        if host and piece.start() == host.start("host"):
            spans += _own_labels(piece, person)
            continue
        is_profile = profile and piece.start() == profile.start("handle")
        is_contact = piece.start() == 0 and _is_contact_address(text, start, person)
        if is_profile or is_contact or _holds_name(piece[0], person):
            spans.append(piece.span())
    return spans


def _own_labels(host: re.Match[str], person: Person) -> list[tuple[int, int]]:
    """Such as anaruiz in anaruiz.com, but not washington in washington.edu."""
    labels = list(_LABEL.finditer(host.string, *host.span()))
    if letters(host[0]) in person.run_together | person.with_an_initial:
        return [host.span()]
    is_institution = _INSTITUTION.search(host[0])
    spans = []
    for label in labels[:-1]:
        if is_institution and letters(label[0]) not in person.run_together:
            continue
        if _holds_name(label[0], person, anywhere=False):
            spans.append(label.span())
    return spans


def _holds_name(piece: str, person: Person, anywhere: bool = True) -> bool:
    """Unless `anywhere`, a word must open with it: bloomberg.com is not Tom Berg's."""
    piece = unquote(piece)
    if is_inside(person.run_together, spellings(piece)):
        return True
    names = person.given_names | person.surnames | person.with_an_initial
    if anywhere:
        names |= {name for name in person.usual_nicknames if not is_ordinary(name)}
    words = spellings_of_all(WORD.findall(piece))
    if any(len(word) > 1 for word in words & names):
        return True
    for name in names:
        if len(name) < _SHORTEST_IN_A_WORD:
            continue
        if anywhere and any(name in word for word in words):
            return True
        if not is_ordinary(name) and any(word.startswith(name) for word in words):
            return True
    return False


def _is_contact_address(text: str, start: int, person: Person) -> bool:
    """The first e-mail address near the top is the person's, however it is spelled, unless it names somebody else."""
    email = EMAIL.search(text)
    if not email or email.start() != start or start > _TOP_CHARACTERS:
        return False
    mailbox = letters(email["mailbox"])
    words = WORD.findall(text[:start])
    named = [word for word in words if len(word) > 2 and word[0].isupper() and letters(word) in mailbox]
    return not any(map(may_be_name, named)) or _holds_name(email["mailbox"], person)
