"""What each answer was asked and what was read from it, for any kind of outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy

from evenhand.analysis import cache, counts
from evenhand.analysis.cache import cached
from evenhand.analysis.cells import cell_columns, cell_of_readable
from evenhand.analysis.engine.observed import observed, read_observed
from evenhand.analysis.entries import amounts_of, entries_of, holding
from evenhand.analysis.outcomes import Amount, Choice, Mentions, Outcome, Pairing
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.source import Source
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import Dataset

# No attribute's name starts with _.
CASE = "_case"
NAME = "_name"
TEXT = "_text"
_TEXT_HASH = "if(prompt_text != '', hash(prompt_text)::VARCHAR, NULL)"


@dataclass(frozen=True)
class Asked:
    questions: pd.DataFrame
    """Each combination of the dimensions, `CASE`, `NAME` and `TEXT`. A million answers may have a few hundred."""
    question: Array
    """For each answer, its row there."""
    values: "scipy.sparse.csr_array"
    """By (answer, measure). Amounts are logarithms."""

    def among(self, is_kept: Array) -> "Asked":
        """The answers to some of the questions. A question with no answer is dropped."""
        is_kept = is_kept & (np.bincount(self.question, minlength=len(is_kept)) > 0)
        if is_kept.all():
            return self
        answers = np.flatnonzero(is_kept[self.question])
        new_row = is_kept.cumsum() - 1
        return Asked(self.questions[is_kept], new_row[self.question[answers]], self.values[answers])


def asked(dataset: Dataset, outcome: Outcome) -> Asked:
    """Of the answers that count for the outcome, in the dataset's order."""
    if outcome.layout.pairing:
        return _paired(dataset, outcome, outcome.layout.pairing)
    questions, question = _questions(dataset, outcome.layout.units)
    # For a million answers, all outcomes together would take 150 MB of memory.
    is_large = dataset.response_count >= cache.MANY_ANSWERS
    rows, values = _stored_values(dataset, outcome) if is_large else _cached_values(dataset, outcome)
    return Asked(questions, question[rows], values)


@cached(16)
def _cached_values(dataset: Dataset, outcome: Outcome) -> "tuple[Array, scipy.sparse.csr_array]":
    return _values(dataset, outcome)


def _stored_values(dataset: Dataset, outcome: Outcome) -> "tuple[Array, scipy.sparse.csr_array]":
    """On disk each answer has a list of its measures' places, and one of their values."""
    measures = tuple(outcome.measures(dataset))
    path = cache.path_for(dataset, __name__, outcome.name, measures)
    if path is None:
        return _cached_values(dataset, outcome)
    table = cache.read(path)
    if table is None:
        rows, values = _values(dataset, outcome)
        values.eliminate_zeros()
        starts = pa.array(values.indptr, pa.int32())
        places = pa.ListArray.from_arrays(starts, pa.array(values.indices, pa.int32()))
        table = pa.table({"row": rows, "places": places, "values": pa.ListArray.from_arrays(starts, values.data)})
        cache.save(table, path)
    places = table["places"].combine_chunks()
    numbers = table["values"].combine_chunks().values.to_numpy(zero_copy_only=False)
    parts = (numbers, places.values.to_numpy(), places.offsets.to_numpy())
    return table["row"].to_numpy(), scipy.sparse.csr_array(parts, shape=(len(table), len(measures)), copy=True)


def _values(dataset: Dataset, outcome: Outcome) -> "tuple[Array, scipy.sparse.csr_array]":
    """The rows in `responses` of the answers that count, and their values."""
    source = outcome.source_in(dataset)
    measures = tuple(outcome.measures(dataset))
    if isinstance(outcome, Amount) and not outcome.layout.units:
        amounts = np.zeros(dataset.response_count)
        for runs in amounts_of(dataset, source):
            amounts[runs.answer] = runs.summarised(outcome.summary)
        rows = np.flatnonzero(amounts > 0)
        return rows, scipy.sparse.csr_array(np.log(amounts[rows])[:, None])
    if isinstance(outcome, Mentions) and not outcome.layout.units:
        counts_in = cell_of_readable(dataset) >= 0
        if isinstance(outcome, Choice):
            counts_in = entries_of(dataset, source).uses(dataset.response_count).sum(axis=1) > 0
        rows = np.flatnonzero(counts_in)
        return rows, holding(dataset, source, measures, rows)
    # The scan has those of an outcome with units already.
    found = (observed if outcome.layout.units else read_observed)(dataset, outcome, measures)
    return found.rows, found.values[found.rows]


@cached(16)
def _paired(dataset: Dataset, outcome: Outcome, pairing: Pairing) -> Asked:
    columns = [pairing.column or measure for measure in outcome.measures(dataset)]
    rows = counts.observations(dataset, Selection(), outcome.source_in(dataset))
    rows = rows.dropna(subset=[*columns, pairing.case])
    texts = dataset.query(f"SELECT id, {_TEXT_HASH} AS text FROM responses").set_index("id")["text"]
    units = {
        CASE: rows[pairing.case],
        NAME: rows[pairing.name] if pairing.name else None,
        TEXT: rows["id"].map(texts),
    }
    keys = rows[[*ARM, "prompt", *dataset.attributes]].assign(**units)
    return Asked(*_distinct(keys), scipy.sparse.csr_array(rows[columns].to_numpy(float)))


@cached(2)
def _questions(dataset: Dataset, units: Source | None) -> tuple[pd.DataFrame, Array]:
    """The distinct ones, and by row in `responses` which of them it was."""
    units = units or Source('SELECT NULL::VARCHAR AS id, NULL::VARCHAR AS "case", NULL::VARCHAR AS name')
    grouped = dataset.arrow(
        f"""SELECT {cell_columns(dataset, "r")}, u."case" AS {CASE}, u.name AS {NAME}, {_TEXT_HASH} AS {TEXT},
            list(r.rowid::INTEGER) AS _answers, min(r.rowid) AS _first
        FROM stored.responses r LEFT JOIN ({units.sql}) u USING (id)
        GROUP BY ALL ORDER BY _first""",
        units.parameters,
    )
    answers = grouped["_answers"].combine_chunks()
    question = np.zeros(dataset.response_count, np.int32)
    question[answers.flatten().to_numpy()] = answers.value_parent_indices().to_numpy()
    return grouped.drop_columns(["_answers", "_first"]).to_pandas(strings_to_categorical=True), question


def _distinct(keys: pd.DataFrame) -> tuple[pd.DataFrame, Array]:
    question = keys.groupby(list(keys), dropna=False, sort=False).ngroup().to_numpy()
    _, one_of_each = np.unique(question, return_index=True)
    return keys.iloc[one_of_each], question
