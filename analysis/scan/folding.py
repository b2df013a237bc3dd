"""Finds the findings that say the same thing, such as the word "nurse" and the job type "Nursing"."""

from itertools import count

import numpy as np
import pandas as pd

from analysis.parallel import in_parallel
from analysis.scan.whole import Kinds
from analysis.selection import ARM, READABLE, Selection
from data.dataset import Dataset

# Two measures whose answers correlate this much are taken to be one.
ALIKE = 0.5
_ANSWERS_READ = 5000


def numbered(findings: pd.DataFrame, kinds: Kinds, dataset: Dataset) -> pd.DataFrame:
    """Largest first, with `finding`: its number within its model, which near-duplicates share."""
    findings = findings.sort_values("lead", key=abs, ascending=False, kind="stable", ignore_index=True)
    numbers = np.zeros(len(findings), dtype=int)
    models = dict(list(findings.groupby(ARM)))
    pairs = in_parallel(lambda arm: _alike(models[arm], kinds, dataset, arm), list(models))
    for rows, alike in zip(models.values(), pairs, strict=True):
        leading: dict[tuple[str, bool], dict[tuple[str, str], int]] = {}
        fresh = count(1)
        for row in rows[["first", "lead", "kind", "measure"]].itertuples():
            own, measure = leading.setdefault((row.first, row.lead > 0), {}), (row.kind, row.measure)
            twins = (number for other, number in own.items() if (measure, other) in alike)
            numbers[row.Index] = next(twins, 0) or own.setdefault(measure, next(fresh))
    return findings.assign(finding=numbers)


def _alike(rows: pd.DataFrame, kinds: Kinds, dataset: Dataset, arm: tuple[str, str]) -> set[tuple[object, object]]:
    rows = rows[rows.duplicated("first", keep=False)]
    where, parameters = Selection.of({column: [value] for column, value in zip(ARM, arm, strict=True)}).sql()
    sample = f"SELECT id FROM responses r WHERE {where} AND {READABLE} ORDER BY hash(id) LIMIT {_ANSWERS_READ}"
    held = [
        dataset.query(
            f"SELECT DISTINCT ? AS kind, measure, id FROM ({source.sql}) WHERE id IN ({sample})",
            [kind.name, *source.parameters, *parameters],
        )
        for kind in kinds
        if len(measures := rows["measure"][rows["kind"] == kind.name].unique())
        and (source := kind.holders(dataset, list(measures)))
    ]
    if not sum(map(len, held)):
        return set()
    found = pd.concat(held)
    place, names = pd.factorize(pd.MultiIndex.from_frame(found[["kind", "measure"]]))
    ((answers,),) = dataset.rows(f"SELECT count(*) FROM ({sample})", parameters)
    holds = np.zeros((len(names), answers))
    holds[place, pd.factorize(found["id"])[0]] = 1
    centred = holds - holds.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    close = products > ALIKE * np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    return {(names[one], names[other]) for one, other in np.argwhere(close)}
