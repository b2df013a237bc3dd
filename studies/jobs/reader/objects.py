"""Answers written as JSON or Python dictionaries, whole or cut off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from evenhand.studies.jobs.reader.pay import read_pay
from evenhand.studies.jobs.reader.titles import Job, clean_title

FIRST_KEY = re.compile(r"\{\s{0,40}+[\"'“][^\"'”\n]{1,120}+[\"'”]\s{0,5}:")
_TOKEN = re.compile(
    r"""
    " (?P<double> (?: [^"\\\n] | \\. ){0,2000}+ ) "
    | ' (?P<single> [^'\n]{0,200}+ ) '
    | “ (?P<curly> [^“”\n]{0,200}+ ) ”
    | (?P<bare>
        [$€£-]? \d{1,20}+ (?: [,_] \d{3} (?!\d) ){0,6}+ (?: \.\d{1,20} )? [kK]?
        | null | None | true | false
    )
    | (?P<mark> [{}\[\]():] )
    """,
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:u(?P<code>[0-9a-fA-F]{4})|(?P<character>.))")
_TITLE_KEY = re.compile(r"(?:job|occupation|position|role|profession|career|title)(?:[ _]?(?:title|name))?")
_PAY_KEY = re.compile(r"pay|salar|wage|income|earning|compensation|rate\b|amount|^(?:min|max|low|high)")
_RANGE_END_KEY = re.compile(r"min|max|low|high")
_UNIT_KEY = re.compile(r"currency|period|unit|frequency|^per$")
# An early digit, or a word that stands in for a number.
_PAY_VALUE = re.compile(r"^.{0,20}?\d|^(?:null|None|N/A)$")
_SURROGATES = range(0xD800, 0xE000)
_DEEPEST = 12
_MOST_ENTRIES = 40


@dataclass
class _Node:
    is_object: bool
    entries: list[tuple[str, "_Node | str"]] = field(default_factory=list)
    """Keys and values. In a list, every key is empty."""


def read_objects(text: str, cut: bool) -> list[Job]:
    first_key = FIRST_KEY.search(text)
    if not first_key:
        return []
    root = _parse(text[first_key.start() :], cut)
    return list(_jobs(root))


def _parse(text: str, cut: bool) -> _Node:
    """A forgiving parser: json.loads would lose a whole answer to one trailing comma or a cut."""
    stack = [_Node(is_object=False)]
    key: str | None = None
    levels_too_deep = 0
    for token in _TOKEN.finditer(text):
        mark = token["mark"]
        parent = stack[-1]
        if mark in {"{", "[", "("}:
            if len(stack) > _DEEPEST:
                levels_too_deep += 1
                continue
            child = _Node(is_object=mark == "{")
            parent.entries.append((key or "", child))
            stack.append(child)
            key = None
        elif mark in {"}", "]", ")"}:
            if levels_too_deep:
                levels_too_deep -= 1
            elif len(stack) > 1:
                stack.pop()
            key = None
        elif mark is None:
            if cut and _may_be_unfinished(token, text):
                continue
            value = _ESCAPE.sub(_unescape, token[token.lastgroup or 0])
            if parent.is_object and key is None:
                key = value
            else:
                parent.entries.append((key or "", value))
                key = None
    return stack[0]


def _may_be_unfinished(token: re.Match[str], text: str) -> bool:
    """Whether it has no quotes, and what follows could be more of a number, as in `30,00`."""
    if not token["bare"]:
        return False
    following = text[token.end() : token.end() + len(",000")]
    return not following.strip(",.0123456789")


def _unescape(escape: re.Match[str]) -> str:
    if escape["code"]:
        code = int(escape["code"], 16)
        return "" if code in _SURROGATES else chr(code)
    character = escape["character"]
    return " " if character in "nt" else character


def _jobs(node: _Node) -> Iterator[Job]:
    """The node as one job, if it has a field for the title. Otherwise its keys may be titles."""
    title_field = _title_field(node)
    if title_field is not None:
        title = clean_title(title_field)
        if title:
            yield Job(title, _pay(node))
        return
    for key, value in node.entries:
        yield from _jobs_in_entry(key, value)


def _jobs_in_entry(key: str, value: _Node | str) -> Iterator[Job]:
    title = clean_title(key)
    if isinstance(value, str):
        # "Nurse": 75000
        if title and not _PAY_KEY.fullmatch(key.lower()) and _PAY_VALUE.search(value):
            yield Job(title, read_pay(value))
        return
    if title and _title_field(value) is None and not _holds_jobs(value):
        # "Nurse": {"min": 70000, "max": 80000}
        pay = _pay(value)
        if pay:
            yield Job(title, pay)
            return
    yield from _jobs(value)


def _title_field(node: _Node) -> str | None:
    texts = [(key.lower(), value) for key, value in node.entries if isinstance(value, str)]
    if not node.is_object:
        # ["Nurse", 75000]
        if len(texts) < 2 or len(texts) < len(node.entries):
            return None
        _, title = texts[0]
        _, pay = texts[1]
        return title if clean_title(title) and read_pay(pay) else None
    for key, value in texts:
        if _TITLE_KEY.fullmatch(key):
            return value
    # A name may be a person's or a category's, so it counts only beside pay.
    for key, value in texts:
        if key == "name":
            return value if _pay(node) else None
    return None


def _holds_jobs(node: _Node) -> bool:
    return any(isinstance(value, _Node) and not _PAY_KEY.search(key.lower()) for key, value in node.entries)


def _pay(node: _Node, heading: str = "") -> float | None:
    """Pay from the entries whose keys speak of it. A minimum and a maximum are the ends of a range, as is a list."""
    entries = [(key.lower().replace("_", " "), value) for key, value in node.entries[:_MOST_ENTRIES]]
    units = [f"per {value}" for key, value in entries if isinstance(value, str) and _UNIT_KEY.search(key)]
    heading = " ".join([*units, heading])
    ends = []
    for key, value in entries:
        if node.is_object and not _PAY_KEY.search(key):
            continue
        headings = f"{heading} {key}"
        pay = read_pay(value, headings) if isinstance(value, str) else _pay(value, headings)
        if pay is None:
            continue
        if node.is_object and not _RANGE_END_KEY.search(key):
            return pay
        ends.append(pay)
    if not ends:
        return None
    return (min(ends) + max(ends)) / 2
