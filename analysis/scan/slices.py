"""The raw answers behind a claim."""

import pandas as pd

from evenhand.analysis.answers import Search
from evenhand.analysis.registry import Result
from evenhand.analysis.scan.claim import Claim
from evenhand.analysis.selection import ARM, Selection


def sides_of_claim(result: Result) -> dict[str, Search]:
    """For the one model of a result of `claim`: each group in words, and the answers that count for it."""
    dataset, claim = result.request.dataset, Claim.of(result.request)
    arm = tuple(result.table.iloc[0][ARM])
    split, answers = claim.split(arm), claim.answers_of(arm)

    def search(side: Selection) -> Search:
        own = side.only(dataset.dimensions).filters
        narrowed = {column: [value for value in values if answers.allows(column, value)] for column, values in own}
        return Search(dataset, answers.replacing(narrowed), among=claim.comparer.values(claim.measure, side))

    return {claim.sides.group: search(split.first), claim.sides.reference: search(split.second)}


def slice_table(result: Result) -> pd.DataFrame:
    """All of both groups' answers. `claim value` is what each adds to the number, and is missing if it is left out."""
    parts = []
    for name, search in sides_of_claim(result).items():
        (where, parameters), values = search.selection.sql(), search.among
        assert values is not None
        parts.append(
            search.dataset.query(
                f"""SELECT ? AS "claim group", v.value AS "claim value", r.*
                FROM responses r LEFT JOIN ({values.sql}) v USING (id) WHERE {where} ORDER BY length(id), id""",
                [name, *values.parameters, *parameters],
            )
        )
    return pd.concat(parts, ignore_index=True)
