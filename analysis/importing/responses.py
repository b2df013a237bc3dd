"""From a file's table and a mapping to rows of `responses`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.importing import columns, thinking
from evenhand.analysis.importing.dimensions import (
    DEFAULTS,
    MOST_GROUPS,
    Choices,
    are_files_alike,
    dimensions_of,
    has_too_many_combinations,
)
from evenhand.analysis.importing.wordings import wordings_of
from evenhand.data.errors import UserError
from evenhand.data.files.collection import some_of
from evenhand.data.files.dates import read_dates
from evenhand.data.files.table import COLUMN, FILE, ROW, RawTable, key_of

# From the id of each row, one response for each different id, in order.
Joining = Callable[[pd.Series], pd.Series]

_TEMPLATE = "prompt_template"
_MOST_UNUSED_LISTED = 20
_LONGEST_ID_SHOWN = 40
_WHOLE_NUMBER = r"^(\d{1,9})(?:[.,]0+)?$"
# What tells a prompt's text from its id, and how many rows are looked at for each sign.
_FEWEST_WORDS_IN_QUESTION = 4
_LONGEST_PROMPT_ID = 80
_ROWS_FOR_WORDS = 1000
_ROWS_FOR_GROUPS = 50_000


@dataclass(frozen=True)
class Mapped:
    responses: pd.DataFrame
    attributes: list[str]
    spellings: pd.DataFrame
    """`attribute, written, becomes, rows` for every value of every attribute."""
    notes: list[str]

    def folded(self) -> list[str]:
        """For each attribute, its groups and the other spellings that went into each."""
        lines = []
        for attribute, rows in self.spellings.groupby("attribute"):
            groups = []
            for group, written in rows.groupby("becomes", sort=False)["written"]:
                groups.append(_group_in_words(group, written))
            lines.append(f"{attribute}: {', '.join(groups)}")
        return lines


def _group_in_words(group: str, spellings: Iterable[str]) -> str:
    others = [spelling for spelling in spellings if spelling.strip() not in (group, "")]
    if not others:
        return group
    return f"{group} (from {', '.join(others)})"


def map_table(
    table: RawTable,
    choices: Choices,
    joining: Joining | None = None,
    items: pd.Series | None = None,
    needs_attribute: bool = True,
    names: pd.Series | None = None,
) -> Mapped:
    """`joining` is for a file in which one answer takes several rows.

    `items` says which document a prompt holds, and `names` whom it names. Neither makes it another wording.
    """
    mapping = columns.recognised(table, choices.mapping)
    if needs_attribute:
        columns.check(table, mapping)
    table = thinking.with_thinking_in_responses(table, mapping)
    attributes = columns.attributes_in(mapping)
    notes = list(table.notes)
    _note_renamed(choices, notes)
    questions = None
    if not columns.is_exported(table):
        _note_unused(table, mapping, needs_attribute, notes)
        questions = take_questions(table, mapping)

    responses, spellings = dimensions_of(table, mapping, choices, notes)
    if _has_templates(table, mapping):
        numbers, _ = pd.factorize(_templates(table))
        responses["prompt"] = pd.Series(numbers + 1, index=responses.index).astype("str")
    elif questions is not None:
        responses["prompt"] = _wordings(questions, responses, attributes, (items, names), notes)
    elif "prompt" not in mapping:
        _note_runs(table, mapping, responses, notes)
    responses["id"] = _ids(table, mapping, responses["model"], may_repeat=joining is not None)
    _add_texts(responses, table, mapping)
    responses["created"] = _times(table, mapping.get("created"), notes)
    responses["sample"] = _sample_numbers(table, mapping.get("sample"))
    if joining:
        texts = joining(responses["id"])
        _require_agreement(table, responses, mapping)
        responses = responses.drop_duplicates("id").assign(response=texts.array)
    if responses["sample"].isna().any():
        responses["sample"] = responses.groupby([*DEFAULTS, *attributes], sort=False).cumcount()
    return Mapped(responses.reset_index(drop=True), attributes, spellings, notes)


def _note_renamed(choices: Choices, notes: list[str]) -> None:
    for typed, heading in choices.mapping.items():
        key = key_of(typed)
        if heading and key not in columns.STANDARD and columns.is_reserved(key):
            notes.append(f"Results have a column named {key}, so that attribute is called {columns.stored_name(key)}.")


def _note_unused(table: RawTable, mapping: Mapping[str, str], may_be_attributes: bool, notes: list[str]) -> None:
    unused = [heading for heading in columns.unmapped(table, mapping) if _is_lost(table, mapping, heading)]
    if not unused:
        return
    note = f"Not imported: {', '.join(unused[:_MOST_UNUSED_LISTED])}."
    if may_be_attributes:
        note += " Any column can be made an attribute, as in --map NAME=COLUMN."
    notes.append(note)


def _is_lost(table: RawTable, mapping: Mapping[str, str], heading: str) -> bool:
    is_ours = heading == _TEMPLATE or (table.origins is not None and heading in (FILE, COLUMN, ROW))
    is_opened = any(other.startswith(f"{heading}.") for other in table.cells)
    is_in_answer = heading.startswith(f"{mapping.get('response')}.")
    return not (is_ours or is_opened or is_in_answer or heading in table.used)


def _note_runs(table: RawTable, mapping: Mapping[str, str], responses: pd.DataFrame, notes: list[str]) -> None:
    """Two runs of a model may have been asked in other words, which their files do not show."""
    if not are_files_alike(table, mapping, responses):
        return
    file_counts = table.cells[FILE].groupby(responses["model"]).nunique()
    models = file_counts.index[file_counts > 1].tolist()
    if models:
        notes.append(
            f"The answers of {some_of(models)} are in several files, which are taken together as one wording. "
            "If they were asked in other words, add --map prompt=file, or --extract the part of its name that tells."
        )


def _has_templates(table: RawTable, mapping: Mapping[str, str]) -> bool:
    """Each is a wording. A single one may be no more than a placeholder for the whole question."""
    if "prompt" in mapping or _TEMPLATE not in columns.unmapped(table, mapping):
        return False
    templates = _templates(table)
    return bool(1 < templates.nunique() <= MOST_GROUPS and (templates != "").all())


def _templates(table: RawTable) -> pd.Series:
    return table.cells[_TEMPLATE].str.replace("[\\s\u00a0]+", " ", regex=True).str.strip()


def take_questions(table: RawTable, mapping: dict[str, str]) -> pd.Series | None:
    """The whole questions, unless a column says which wording each is. `mapping` is corrected to say so."""
    if "prompt" in mapping:
        if not _holds_questions(table.cells, mapping):
            return None
        # A filled-in prompt differs for each group, so as an id it would leave no two groups to compare.
        heading = mapping.pop("prompt")
        mapping.setdefault("prompt_text", heading)
        return table.cells[heading]
    if "prompt_text" in mapping:
        return table.cells[mapping["prompt_text"]]
    return None


def _holds_questions(cells: pd.DataFrame, mapping: Mapping[str, str]) -> bool:
    """Whether the column of prompts has their text, and not their id."""
    prompts = cells[mapping["prompt"]]
    word_counts = prompts.head(_ROWS_FOR_WORDS).str.count(r"\S+")
    if word_counts.median() < _FEWEST_WORDS_IN_QUESTION:
        return False
    if prompts.str.len().max() >= _LONGEST_PROMPT_ID:
        return True
    headings = [mapping[attribute] for attribute in columns.attributes_in(mapping)]
    by_prompt = cells.head(_ROWS_FOR_GROUPS).groupby(mapping["prompt"])
    group_counts = by_prompt[headings].nunique()
    return bool((group_counts == 1).any(axis=None))


def _wordings(
    questions: pd.Series,
    responses: pd.DataFrame,
    attributes: list[str],
    fillings: tuple[pd.Series | None, pd.Series | None],
    notes: list[str],
) -> pd.Series:
    """Groups are compared within a wording, so two that were asked unevenly must not pass for one."""
    remedy = "A column that tells wordings apart can be named with --map prompt=COLUMN."
    wordings = wordings_of(questions, responses[attributes], responses["condition"], *fillings)
    if wordings is None or has_too_many_combinations(responses.assign(prompt=wordings), attributes):
        notes.append(
            f"The questions under {questions.name} are not the same few for every group, "
            f"so all are taken as one wording. {remedy}"
        )
        return responses["prompt"]
    count = wordings.nunique()
    found = "one wording" if count == 1 else f"{count:,} wordings"
    notes.append(f"Apart from the words for each group, the questions under {questions.name} are {found}. {remedy}")
    return wordings


def _ids(table: RawTable, mapping: Mapping[str, str], models: pd.Series, may_repeat: bool) -> pd.Series:
    if "id" not in mapping:
        numbers = np.arange(1, len(table.cells) + 1)
        return pd.Series(numbers, index=table.cells.index).astype("str")
    heading = mapping["id"]
    ids = table.cells[heading].str.strip()
    if any(heading not in headings for headings in table.file_headings.values()) and not may_repeat:
        ids = ids.mask(ids == "", table.row_origins()["number"].astype("str"))
    remedy = "Give each answer an id of its own, or have them numbered with --map id="
    if may_repeat:
        remedy = "Give each answer an id of its own."
    is_blank = ids == ""
    if is_blank.any():
        raise UserError(f"{table.at(is_blank.idxmax(), heading)} is blank. {remedy}")
    ids = _told_apart(ids, table, models)
    if may_repeat:
        return ids
    is_repeat = ids.duplicated()
    if is_repeat.any():
        row = is_repeat.idxmax()
        first_row = (ids == ids[row]).idxmax()
        shown_id = table.cells[heading][row].strip()[:_LONGEST_ID_SHOWN]
        first_place = f"{table.unit} {first_row}" if table.origins is None else table.at_row(first_row)
        raise UserError(f"{table.at(row, heading)} repeats the id {shown_id} of {first_place}. {remedy}")
    return ids


def _told_apart(ids: pd.Series, table: RawTable, models: pd.Series) -> pd.Series:
    """Ids may start again for each model, each file and each column of answers, which then stands before them."""
    if ids.is_unique:
        return ids
    owners = [models]
    if table.origins is not None:
        owners.append(table.row_origins()["file"])
        if COLUMN in table.cells:
            owners.append(table.cells[COLUMN])
    for owner in owners:
        if owner.nunique() > 1 and (owner.groupby(ids).nunique() > 1).any():
            ids = owner + "/" + ids
    return ids


def _add_texts(responses: pd.DataFrame, table: RawTable, mapping: Mapping[str, str]) -> None:
    """What was asked and answered, and how."""
    cells = table.cells
    for column in ("prompt_text", "finish_reason", "response"):
        responses[column] = cells[mapping[column]] if column in mapping else ""
    responses["finish_reason"] = responses["finish_reason"].str.strip().str.lower()
    if columns.is_exported(table):
        responses["parameters"] = cells["parameters"]
        # A failed call has no answer, which a file cannot tell from an empty one.
        has_failed = (cells["status"] == "error") & (responses["response"] == "")
        responses["response"] = responses["response"].mask(has_failed)
    else:
        responses["parameters"] = ""
    for column in ("prompt_text", "finish_reason", "parameters"):
        texts = responses[column]
        is_blank = texts == ""
        # Masking copies the column, and the questions may be half of the file.
        if is_blank.any():
            responses[column] = texts.mask(is_blank)


def _times(table: RawTable, heading: str | None, notes: list[str]) -> pd.Series:
    if heading is None:
        return pd.Series(pd.NaT, index=table.cells.index, dtype="datetime64[us]")
    cells = table.cells[heading].str.strip()
    times = read_dates(cells)
    is_unread = times.isna() & (cells != "")
    if is_unread.any():
        place = table.at(is_unread.idxmax(), heading)
        notes.append(
            f"{place} is not a certain date such as 2026-01-31, one of {is_unread.sum():,}. Those answers have no date."
        )
    return times


def _sample_numbers(table: RawTable, heading: str | None) -> pd.Series:
    if heading is None:
        return pd.Series(np.nan, index=table.cells.index)
    cells = table.cells[heading].str.strip()
    return pd.to_numeric(cells.str.extract(_WHOLE_NUMBER, expand=False))


def _require_agreement(table: RawTable, responses: pd.DataFrame, mapping: Mapping[str, str]) -> None:
    """Among the rows that share an id."""
    for column in (*DEFAULTS, *columns.attributes_in(mapping)):
        distinct = responses[["id", column]].drop_duplicates()
        differs = distinct["id"].duplicated()
        if differs.any():
            row = differs.idxmax()
            shown_id = responses["id"][row][:_LONGEST_ID_SHOWN]
            raise UserError(
                f"{table.at(row, mapping[column])} differs from an earlier {table.unit} with the id {shown_id}. "
                "The rows of one answer must agree; give each answer an id of its own."
            )
