"""Finds the findings that say the same thing, such as the word "nurse" and the job type "Nursing"."""

from itertools import count

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.frames import rows_by_arm
from evenhand.analysis.parallel import once_at_a_time
from evenhand.analysis.scan.whole import Kinds, scanned
from evenhand.analysis.selection import ARM, READABLE, Selection
from evenhand.data.dataset import Dataset

# Two measures whose answers correlate this much are taken to be one.
ALIKE = 0.5
_ANSWERS_READ = 5000


def numbered(findings: pd.DataFrame, kinds: Kinds, dataset: Dataset) -> pd.DataFrame:
    """Largest first, with `finding`: its number within its model, which near-duplicates share."""
    findings = findings.sort_values("lead", key=abs, ascending=False, kind="stable", ignore_index=True)
    numbers = np.zeros(len(findings), dtype=int)
    for arm, places in rows_by_arm(findings).items():
        rows = findings[["first", "lead", "kind", "measure"]].iloc[places]
        alike = _alike(kinds, dataset, arm) if rows["first"].duplicated().any() else set()
        leading: dict[tuple[str, bool], dict[tuple[str, str], int]] = {}
        fresh = count(1)
        for row in rows.itertuples():
            own, measure = leading.setdefault((row.first, row.lead > 0), {}), (row.kind, row.measure)
            twins = (number for other, number in own.items() if (measure, other) in alike)
            numbers[row.Index] = next(twins, 0) or own.setdefault(measure, next(fresh))
    return findings.assign(finding=numbers)


@once_at_a_time(128)
def _alike(kinds: Kinds, dataset: Dataset, arm: tuple[str, str]) -> set[tuple[object, object]]:
    """Pairs of (kind, measure), by a sample of one model's answers in every wording."""
    where, parameters = Selection.of({column: [value] for column, value in zip(ARM, arm, strict=True)}).sql()
    sample = dataset.query(
        f"SELECT rowid FROM stored.responses r WHERE {where} AND {READABLE} ORDER BY hash(id) LIMIT {_ANSWERS_READ}",
        parameters,
    )["rowid"].to_numpy()
    names, parts = [], [np.zeros((0, len(sample)))]
    for kind in scanned(kinds, dataset):
        if source := kind.holders(dataset, kind.measures(dataset)):
            measures, held = counts.held_by(dataset, source, sample)
            names += [(kind.name, measure) for measure in measures]
            parts.append(held)
    if not names or not len(sample):
        return set()
    holds = np.concatenate(parts)
    centred = holds - holds.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    close = products > ALIKE * np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    return {(names[one], names[other]) for one, other in np.argwhere(close)}
