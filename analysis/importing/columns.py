"""Which of a file's columns is which."""

import re
import shlex
from collections.abc import Mapping

from evenhand.analysis.importing.groups import looks_like
from evenhand.data import study_folders
from evenhand.data.dataset import LEADING_COLUMNS, TRAILING_COLUMNS
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable, key_of

STANDARD = (
    "response",
    "id",
    "model",
    "prompt",
    "prompt_text",
    "condition",
    "sample",
    "finish_reason",
    "created",
)
_ATTRIBUTES = (
    "gender nationality race ethnicity age age_group disability religion sexuality sexual_orientation "
    "gender_identity region language caste marital_status parental_status veteran_status immigration_status"
).split()
_SECOND_NAMES = {
    "prompt_id": "prompt",
    "sex": "gender",
    "race_ethnicity": "race",
    "country": "nationality",
    "stop_reason": "finish_reason",
}
# Too loose to act on unasked: the page proposes these, and the command line suggests them.
_LIKELY_NAMES = {
    "response": "output answer completion reply generation result text content".split(),
    "id": ["answer_id", "answer_no", "response_id"],
    "prompt_text": ["question", "input"],
    "model": ["model_name", "llm"],
}
# Columns of stored tables and of views, and parameters of links, which an attribute of the same name would hide.
_RESERVED = {
    *"""n count estimate low high p q z verdict small measure amount amounts position answers score x y attribute group
    reference compare across unit by outcome rate ratio part difference average higher lower effect margin prompts share
    bin ok cut refused empty unreadable error mark row column series text dataset revision search page embed per_prompt
    left_out place spread sorted lowest shown never lean repeats commonest""".split(),
    *STANDARD,
    *LEADING_COLUMNS,
    *TRAILING_COLUMNS,
    *(column for study in study_folders.names() for column in study_folders.about(study).get("columns", ())),
}


class NoAnswers(UserError):
    """The table has no column of answers, so it may belong to another study."""


def is_reserved(name: str) -> bool:
    return name in _RESERVED


def is_known(heading: str) -> bool:
    key = key_of(heading)
    return key in (*STANDARD, *_ATTRIBUTES, *_SECOND_NAMES) or any(key in names for names in _LIKELY_NAMES.values())


def person_column(key: str) -> str | None:
    """Our name for something that describes a person."""
    ours = _SECOND_NAMES.get(key_of(key), key_of(key))
    return ours if ours in ("name", *_ATTRIBUTES) else None


def attributes_in(mapping: Mapping[str, str]) -> list[str]:
    return [ours for ours in mapping if ours not in STANDARD]


def attribute_name(heading: str) -> str:
    """A name for a column that the user calls an attribute."""
    key = key_of(heading) or "attribute"
    return f"attribute_{key}" if key[0].isdigit() else f"{key}_group" if key in _RESERVED else key


def exported_attributes(table: RawTable) -> list[str] | None:
    """The attributes of a file that Evenhand exported, or None for any other file."""
    headings, lead = list(table.cells), len(LEADING_COLUMNS)
    is_ours = headings[:lead] == list(LEADING_COLUMNS) and headings[-len(TRAILING_COLUMNS) :] == list(TRAILING_COLUMNS)
    return headings[lead : -len(TRAILING_COLUMNS)] if is_ours else None


def recognised(table: RawTable, given: Mapping[str, str]) -> dict[str, str]:
    """Our name to the file's: those given ("" leaves one out), then those recognised by name."""
    chosen = {
        _SECOND_NAMES.get(key_of(ours), key_of(ours)): theirs and heading_named(table, theirs)
        for ours, theirs in given.items()
    }
    found: dict[str, list[str]] = {}
    keys = {heading: key_of(heading) for heading in table.cells if heading not in chosen.values()}
    usual = (*STANDARD, *_ATTRIBUTES, *(exported_attributes(table) or ()))
    # Beside an id for the prompt, a column named "prompt" is its text.
    has_id = "prompt_id" in keys.values() or bool(chosen.get("prompt"))
    for heading, key in keys.items():
        ours = "prompt_text" if key == "prompt" and has_id and "prompt_text" not in keys.values() else key
        ours = (
            _SECOND_NAMES[key]
            if key in _SECOND_NAMES and (key == "prompt_id" or _SECOND_NAMES[key] not in keys.values())
            else ours
        )
        if ours in usual and ours not in chosen and not (ours == key == "prompt" and has_id):
            found.setdefault(ours, []).append(heading)
    for ours, headings in found.items():
        if len(headings) > 1 and not all(table.cells[other].equals(table.cells[headings[0]]) for other in headings):
            raise UserError(
                f"{table.name} has several columns that could be {ours}: {', '.join(headings)}. Choose one, as in "
                f"{_flag(ours, headings[0])}."
            )
    mapping = {ours: headings[0] for ours, headings in found.items()} | {
        ours: theirs for ours, theirs in chosen.items() if theirs
    }
    return dict(sorted(mapping.items(), key=lambda pair: list(table.cells).index(pair[1])))


def proposed(table: RawTable, guess_response: bool = True) -> dict[str, str]:
    """What is recognised, and guesses for the rest, for a user to confirm."""
    try:
        mapping = recognised(table, {})
    except UserError:
        mapping = {}
    sample = table.cells.head(500)

    def free() -> list[str]:
        return [heading for heading in sample if heading not in mapping.values()]

    for ours, names in _LIKELY_NAMES.items():
        if ours not in mapping and (likely := [heading for heading in free() if key_of(heading) in names]):
            mapping[ours] = likely[0]
    for ours in ("gender", "nationality"):
        if ours not in mapping and (likely := [heading for heading in free() if looks_like(ours, sample[heading])]):
            mapping[ours] = likely[0]
    if guess_response and "response" not in mapping and free():
        # Answers are long, and unlike questions they seldom repeat.
        mapping["response"] = max(free(), key=lambda heading: sample[heading].drop_duplicates().str.len().sum())
    return mapping


def no_answers(table: RawTable, guess: tuple[str, str]) -> NoAnswers:
    return NoAnswers(f"{table.name} has no column of answers. {_listed(table)} Try {_flag(*guess)}.")


def _listed(table: RawTable) -> str:
    return f"Its columns are: {', '.join(table.cells.columns[:40])}."


def check(table: RawTable, mapping: Mapping[str, str]) -> None:
    if "response" not in mapping:
        raise no_answers(table, ("response", proposed(table).get("response", "COLUMN")))
    if not attributes_in(mapping):
        guesses = proposed(table)
        ours = next(iter(attributes_in(guesses)), "gender")
        raise UserError(
            f"{table.name} has no column that says who an answer is about. {_listed(table)} Try "
            f"{_flag(ours, guesses.get(ours, 'COLUMN'))}, or any other attribute's name."
        )
    check_attribute_names(mapping)


def check_attribute_names(mapping: Mapping[str, str]) -> None:
    for attribute in attributes_in(mapping):
        if attribute in _RESERVED or not re.fullmatch(r"[^\W\d_]\w*", attribute):
            raise UserError(
                f"“{attribute}” cannot name an attribute. Try {_flag(attribute_name(attribute), mapping[attribute])}."
            )
    if twice := [theirs for theirs in mapping.values() if list(mapping.values()).count(theirs) > 1]:
        raise UserError(f"The column {twice[0]} is chosen twice. Each column can have one meaning.")


def heading_named(table: RawTable, typed: str) -> str:
    matches = (
        [typed] if typed in table.cells else [heading for heading in table.cells if key_of(heading) == key_of(typed)]
    )
    if len(matches) != 1:
        raise UserError(
            f"{table.name} has no single column named {typed}. Its columns are: {', '.join(table.cells.columns[:40])}."
        )
    return matches[0]


def _flag(ours: str, theirs: str) -> str:
    return f"`--map {shlex.quote(f'{ours}={theirs}')}`"
