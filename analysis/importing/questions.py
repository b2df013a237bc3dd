"""The column of whole questions. It may be over half of a large file, though it holds only a few hundred texts."""

import pandas as pd

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.responses import take_questions
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable, key_of
from evenhand.data.memory import release_unused

WORTH_COMPACTING_BYTES = 20_000_000
_ROWS_SAMPLED = 20_000


def compact_questions(table: RawTable, choices: Choices) -> None:
    """Makes categories of them, in place. The table then suits only these choices."""
    questions = _questions_alone(table, choices)
    if questions is None or questions.nbytes < WORTH_COMPACTING_BYTES:
        return
    if questions.head(_ROWS_SAMPLED).duplicated().mean() > 0.5:
        table.cells[questions.name] = questions.astype("category")
        del questions
        release_unused()


def _questions_alone(table: RawTable, choices: Choices) -> pd.Series | None:
    """None if nothing holds them, or if their column has another use too."""
    if columns.is_exported(table):
        return None
    try:
        mapping = columns.recognised(table, choices.mapping)
    except UserError:
        # The import itself says what is wrong, if anything is.
        return None
    take_questions(table, mapping)
    heading = mapping.pop("prompt_text", None)
    other_uses = list(mapping.values())
    other_uses += [rule.partition(":")[0] for rule in choices.extract.values()]
    other_uses += [*choices.where, *choices.drop]
    if heading is None or key_of(heading) in map(key_of, other_uses):
        return None
    return table.cells[heading]
