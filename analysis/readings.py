"""What was read from some answers, for a study that does not word it itself."""

from collections import defaultdict
from collections.abc import Sequence

from evenhand.analysis.labels import first_few
from evenhand.analysis.outcomes import MISSING, Amount, Mentions, Outcome, Text, YesNo
from evenhand.data.dataset import Dataset, quote

_MOST_LISTED = 12


def readings_of(outcomes: Sequence[Outcome], dataset: Dataset, ids: Sequence[str]) -> dict[str, list[str]]:
    """For each answer, a line on each outcome that it has a value for."""
    lines = defaultdict(list)
    for outcome in outcomes:
        # A text is there to be seen, and so is what it lacks.
        if not outcome.is_in(dataset) or isinstance(outcome, Text) or outcome.family == MISSING:
            continue
        source = outcome.source_in(dataset).joined()
        column = quote(_column_of(outcome))
        found = dataset.rows(
            f"""SELECT id, list({column}) FROM ({source.sql})
            WHERE list_contains(?::VARCHAR[], id) AND {column} IS NOT NULL GROUP BY id""",
            [*source.parameters, list(ids)],
        )
        for answer, values in found:
            words = [_in_words(outcome, value) for value in values]
            lines[answer].append(f"{outcome.label}: {first_few(words, _MOST_LISTED)}")
    return dict(lines)


def _column_of(outcome: Outcome) -> str:
    if isinstance(outcome, Mentions):
        return "measure"
    if isinstance(outcome, Amount):
        return "amount"
    pairing = outcome.layout.pairing
    return pairing.column if pairing and pairing.column else "value"


def _in_words(outcome: Outcome, value: str | float) -> str:
    if isinstance(outcome, YesNo):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:,.10g}"
