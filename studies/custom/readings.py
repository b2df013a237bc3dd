"""Makes the table `readings`, and each response's status, from what the reader and the user's corrections say."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.frames import rows_in_turn
from evenhand.analysis.statuses import status_before_reading, status_of
from evenhand.analysis.workers import statuses_and_rows
from evenhand.studies.custom.declared import Declared
from evenhand.studies.custom.reader import Value
from evenhand.studies.custom.reader.cleaning import cleaned
from evenhand.studies.custom.reader.lists import one_spelling
from evenhand.studies.custom.reader.many import TEXTS_REMEMBERED, Reader

_TYPES = {"id": "str", "outcome": "str", "number": float, "text": "str"}
ByOutcome = dict[str, str]
Row = tuple[str, str, float | None, str | None]


def read_all(
    responses: pd.DataFrame,
    declared: Sequence[Declared],
    given: pd.DataFrame,
    corrections: pd.DataFrame,
    progress: Progress = lambda _: None,
) -> tuple[list[str], pd.DataFrame]:
    """The statuses, and the readings with their items as they were written."""
    cells = _by_id(given, "text")
    corrected = _by_id(corrections, "value")
    answers = rows_in_turn(responses, ["id", "prompt_text", "response", "finish_reason"])
    with_own = ((*answer, cells.get(answer[0], {}), corrected.get(answer[0], {})) for answer in answers)
    statuses, rows = statuses_and_rows(_AnswerReader(declared), with_own, len(responses), progress)
    return statuses, pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)


class _AnswerReader:
    def __init__(self, declared: Sequence[Declared]) -> None:
        self._declared = declared
        self._reader = Reader(declared)
        self._status_before = lru_cache(TEXTS_REMEMBERED)(status_before_reading)
        self._status_after = lru_cache(TEXTS_REMEMBERED)(status_of)
        self._cleaned = lru_cache(TEXTS_REMEMBERED)(cleaned)

    def __reduce__(self) -> tuple[type, tuple[Sequence[Declared]]]:
        """Each worker remembers its own."""
        return _AnswerReader, (self._declared,)

    def __call__(
        self, answer_id: str, prompt: object, response: str, reason: object, cells: ByOutcome, corrected: ByOutcome
    ) -> tuple[str, list[Row]]:
        prompt = prompt if isinstance(prompt, str) else ""
        reason = reason if isinstance(reason, str) else ""
        status = self._status_before(response, reason)
        if status:
            return status, []
        answer = self._cleaned(response, prompt)
        values = self._reader.read(answer, prompt, reason, cells)
        for name, value in corrected.items():
            values[name] = json.loads(value)
        rows = _rows_of(answer_id, values)
        return self._status_after(answer, reason, bool(rows)), rows


def with_items_grouped(readings: pd.DataFrame, declared: Sequence[Declared]) -> pd.DataFrame:
    """An item has one spelling in the whole dataset, and counts once in an answer."""
    texts = readings["text"].copy()
    for outcome in declared:
        if outcome.kind == "list":
            items = texts[readings["outcome"] == outcome.name].dropna()
            texts[items.index] = items.map(one_spelling(items.value_counts().to_dict())).astype("str")
    return readings.assign(text=texts).drop_duplicates(ignore_index=True)


def _by_id(table: pd.DataFrame, column: str) -> dict[str, ByOutcome]:
    by_id: dict[str, ByOutcome] = defaultdict(dict)
    for answer_id, name, text in zip(
        table["id"].tolist(), table["outcome"].tolist(), table[column].tolist(), strict=True
    ):
        by_id[answer_id][name] = text
    return by_id


def _rows_of(answer_id: str, values: dict[str, Value]) -> list[Row]:
    rows: list[Row] = []
    for name, value in values.items():
        if isinstance(value, str):
            rows.append((answer_id, name, None, value))
        elif value == []:
            rows.append((answer_id, name, None, None))
        elif isinstance(value, list):
            rows += [(answer_id, name, None, item) for item in value]
        elif value is not None:
            rows.append((answer_id, name, value, None))
    return rows
