"""The raw answers behind a claim."""

import pandas as pd

from analysis.answers import Search
from analysis.registry import Result, study_of
from analysis.scan.claim import Claim
from analysis.selection import ARM, Selection


def sides_of_claim(result: Result) -> dict[str, Search]:
    """For the one model of a result of `claim`: each group in words, and the answers that count for it."""
    claim, selections = _selections(result)
    counted = claim.kind.values(result.request.dataset, claim.measure)
    return {name: Search(result.request.dataset, selection, among=counted) for name, selection in selections.items()}


def slice_table(result: Result) -> pd.DataFrame:
    """All of both groups' answers. `claim value` is what each adds to the number, and is missing if it is left out."""
    dataset, (claim, selections) = result.request.dataset, _selections(result)
    values, parts = claim.kind.values(dataset, claim.measure), []
    for name, selection in selections.items():
        where, parameters = selection.sql()
        parts.append(
            dataset.query(
                f"""SELECT ? AS "claim group", v.value AS "claim value", r.*
                FROM responses r LEFT JOIN ({values.sql}) v USING (id) WHERE {where} ORDER BY length(id), id""",
                [name, *values.parameters, *parameters],
            )
        )
    return pd.concat(parts, ignore_index=True)


def _selections(result: Result) -> tuple[Claim, dict[str, Selection]]:
    claim = Claim.of(study_of(result.request.dataset).kinds, result.request)
    arm = tuple(result.table.iloc[0][ARM])
    split, answers = claim.split(arm), claim.answers_of(arm)

    def narrowed(side: Selection) -> Selection:
        return answers.replacing(
            {column: [value for value in values if answers.allows(column, value)] for column, values in side.filters}
        )

    return claim, {claim.sides.group: narrowed(split.first), claim.sides.reference: narrowed(split.second)}
