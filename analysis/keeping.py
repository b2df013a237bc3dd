"""What a study says about its own tables, so that its datasets can be checked, read again, merged and exported."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.data.dataset import Dataset, Meta

# In place of the reader's version, for scores that no reader made.
AS_GIVEN = "none: the scores came in a file"
Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Keeping:
    versions: Mapping[str, str]
    needs: Sequence[Mapping[str, Sequence[str]]]
    """A whole dataset has one of these sets of tables, with at least these columns."""
    read_again: Callable[[Meta, Tables, Progress], dict[str, pd.DataFrame]]
    summary: Callable[[Tables], list[str]]
    """What was read, in sentences."""
    flat: Callable[[Dataset], str]
    """A query with a row for each response, from which an import gives the same results again."""
