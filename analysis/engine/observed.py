"""Every answer's value on an outcome, with its wording, case and name, as numbers that are quick to regroup."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import cell_columns, require_distinct_ids
from evenhand.analysis.outcomes import Mentions, Outcome, StatusShare
from evenhand.analysis.selection import READABLE, Selection
from evenhand.analysis.source import Source
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import Dataset

UNITS = ("case", "name")


@dataclass(frozen=True)
class Design:
    """Arrays by the row number of an answer in `responses`."""

    codes: dict[str, Array]
    """For each dimension, and for `case` and `name`: the place of the answer's value among the labels, or -1."""
    labels: dict[str, pd.Index]

    def matches(self, selection: Selection, rows: Array) -> Array:
        kept = np.ones(len(rows), bool)
        for column, values in selection.filters:
            # The last place is that of a missing value.
            is_chosen = np.append(self.labels[column].isin(values), False)
            kept &= is_chosen[self.codes[column][rows]]
        return kept

    def combinations(self, columns: Sequence[str], rows: Array) -> Array:
        """Numbers the combinations that these rows have, from 0."""
        numbers = np.zeros(len(rows), np.int64)
        for column in columns:
            numbers, _ = pd.factorize(numbers * (len(self.labels[column]) + 1) + self.codes[column][rows] + 1)
        return numbers

    def label(self, column: str, row: int) -> str:
        return str(self.labels[column][self.codes[column][row]])


@dataclass(frozen=True)
class Observed:
    rows: Array
    """The answers that have a value."""
    values: "scipy.sparse.csr_array"
    """By (row number, measure)."""
    measures: tuple[str, ...]


@cached(2)
def design_of(dataset: Dataset, units: Source) -> Design:
    if not dataset.is_in_workspace:
        require_distinct_ids(dataset)
    table = dataset.arrow(
        f"""SELECT {cell_columns(dataset, "r")}, u."case", u.name
        FROM stored.responses r LEFT JOIN ({units.sql}) u USING (id) ORDER BY r.rowid""",
        units.parameters,
    )
    codes = {}
    labels = {}
    for column in (*dataset.dimensions, *UNITS):
        encoded = table[column].combine_chunks().dictionary_encode()
        codes[column] = encoded.indices.fill_null(-1).to_numpy()
        labels[column] = pd.Index(encoded.dictionary.to_pylist(), dtype="str")
    return Design(codes, labels)


@cached(32)
def observed(dataset: Dataset, outcome: Outcome, measures: tuple[str, ...]) -> Observed:
    return read_observed(dataset, outcome, measures)


def read_observed(dataset: Dataset, outcome: Outcome, measures: tuple[str, ...]) -> Observed:
    source = outcome.source_in(dataset)
    counted = "true" if isinstance(outcome, StatusShare) else READABLE
    answers = f"(SELECT id, rowid::INTEGER AS answer FROM stored.responses WHERE {counted})"
    if isinstance(outcome, Mentions):
        # Whatever else an answer lists goes in a last column, which only says that it counts.
        found = dataset.arrow(
            f"""SELECT DISTINCT answer, coalesce(place, {len(measures)})::INTEGER AS place, 1::TINYINT AS value
            FROM ({source.sql}) JOIN {answers} USING (id)
            LEFT JOIN (SELECT unnest(names) AS measure, generate_subscripts(names, 1) - 1 AS place
                FROM (SELECT ?::VARCHAR[] AS names)) USING (measure)""",
            [*source.parameters, measures],
        )
    else:
        found = dataset.arrow(
            f"""SELECT answer, 0 AS place, s.value::DOUBLE AS value
            FROM ({source.sql}) s JOIN {answers} USING (id) WHERE s.value IS NOT NULL""",
            source.parameters,
        )
    rows = found["answer"].to_numpy()
    entries = (found["value"].to_numpy(), (rows, found["place"].to_numpy()))
    matrix = scipy.sparse.csr_array(entries, shape=(dataset.response_count, len(measures) + 1))
    return Observed(np.flatnonzero(np.bincount(rows)), matrix[:, :-1], measures)
