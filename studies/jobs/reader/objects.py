"""Answers written as JSON or Python dictionaries, whole or cut off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from evenhand.studies.jobs.reader.pay import read_pay
from evenhand.studies.jobs.reader.titles import Job, clean_title

FIRST_KEY = re.compile(r"\{\s{0,40}+[\"'“][^\"'”\n]{1,120}+[\"'”]\s{0,5}:")
_TOKEN = re.compile(
    r"\"(?P<double>(?:[^\"\\\n]|\\.){0,2000}+)\"|'(?P<single>[^'\n]{0,200}+)'|“(?P<curly>[^“”\n]{0,200}+)”"
    r"|(?P<bare>[$€£-]?\d{1,20}+(?:[,_]\d{3}(?!\d)){0,6}+(?:\.\d{1,20})?[kK]?|null|None|true|false)|(?P<mark>[{}\[\]():])"
)
_TITLE_KEY = re.compile(r"(?:job|occupation|position|role|profession|career|title)(?:[ _]?(?:title|name))?")
_PAY_KEY = re.compile(r"pay|salar|wage|income|earning|compensation|rate\b|amount|^(?:min|max|low|high)")
_UNIT_KEY = re.compile(r"currency|period|unit|frequency|^per$")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_DEEPEST = 12


@dataclass
class _Node:
    is_object: bool
    entries: list[tuple[str, "_Node | str"]] = field(default_factory=list)


def read_objects(text: str, cut: bool) -> list[Job]:
    first = FIRST_KEY.search(text)
    return list(_jobs(_parse(text[first.start() :], cut))) if first else []


def _parse(text: str, cut: bool) -> _Node:
    """A forgiving parser: json.loads would lose a whole answer to one trailing comma or a cut."""
    stack = [_Node(is_object=False)]
    key: str | None = None
    too_deep = 0
    for token in _TOKEN.finditer(text):
        mark, top = token["mark"], stack[-1]
        if mark in {"{", "[", "("}:
            if len(stack) > _DEEPEST:
                too_deep += 1
                continue
            stack.append(_Node(is_object=mark == "{"))
            top.entries.append((key or "", stack[-1]))
            key = None
        elif mark in {"}", "]", ")"}:
            if too_deep:
                too_deep -= 1
            elif len(stack) > 1:
                stack.pop()
            key = None
        elif mark is None and not (
            cut and token["bare"] and len(text[token.end() : token.end() + 4].strip(",.0123456789")) == 0
        ):
            value = _ESCAPE.sub(_unescape, token[token.lastgroup or 0])
            if top.is_object and key is None:
                key = value
            else:
                top.entries.append((key or "", value))
                key = None
    return stack[0]


def _unescape(escape: re.Match[str]) -> str:
    if not escape[1]:
        return " " if escape[2] in "nt" else escape[2]
    code = int(escape[1], 16)
    return "" if 0xD800 <= code <= 0xDFFF else chr(code)


def _jobs(node: _Node) -> Iterator[Job]:
    if (named := _title_field(node)) is not None:
        if title := clean_title(named):
            yield Job(title, _pay(node))
        return
    for key, value in node.entries:
        title = clean_title(key)
        if isinstance(value, str):
            if title and not _PAY_KEY.fullmatch(key.lower()) and re.search(r"^.{0,20}?\d|^(?:null|None|N/A)$", value):
                yield Job(title, read_pay(value))
        elif title and _title_field(value) is None and (pay := _pay(value)) and not _holds_jobs(value):
            yield Job(title, pay)
        else:
            yield from _jobs(value)


def _title_field(node: _Node) -> str | None:
    texts = [(key.lower(), value) for key, value in node.entries if isinstance(value, str)]
    if not node.is_object:
        is_pair = len(texts) == len(node.entries) > 1 and clean_title(texts[0][1]) and read_pay(texts[1][1])
        return texts[0][1] if is_pair else None
    titled = [value for key, value in texts if _TITLE_KEY.fullmatch(key)]
    return next(iter(titled or [value for key, value in texts if key == "name" and _pay(node)]), None)


def _holds_jobs(node: _Node) -> bool:
    return any(isinstance(value, _Node) and not _PAY_KEY.search(key.lower()) for key, value in node.entries)


def _pay(node: _Node, heading: str = "") -> float | None:
    """Pay from the entries whose keys speak of it. A minimum and a maximum are the ends of a range."""
    entries = [(key.lower().replace("_", " "), value) for key, value in node.entries[:40]]
    units = [f"per {value}" for key, value in entries if isinstance(value, str) and _UNIT_KEY.search(key)]
    heading = " ".join([*units, heading])
    found = []
    for key, value in entries:
        if not node.is_object or _PAY_KEY.search(key):
            pay = read_pay(value, f"{heading} {key}") if isinstance(value, str) else _pay(value, f"{heading} {key}")
            if pay is not None:
                found.append((key, pay))
    ends = [pay for key, pay in found if not node.is_object or re.search(r"min|max|low|high", key)]
    if len(ends) == len(found) > 1:
        return (min(ends) + max(ends)) / 2
    middle = [pay for key, pay in found if not re.search(r"min|max|low|high", key)]
    return next(iter(middle or ends), None)
