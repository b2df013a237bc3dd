"""Every view of every bundled dataset beyond the jobs study."""

import pytest

from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.selection import Selection
from evenhand.data import bundled
from tests.test_charts import check_everything


@pytest.mark.parametrize("name", [name for name in bundled.NAMES if bundled.read_meta(name).study != "jobs"])
def test_each_view_draws_or_says_why_not(name):
    dataset = open_dataset(name)
    check_everything(
        dataset, Selection.of({column: dataset.values.get(column, [])[-1:] for column in ("model", "condition")})
    )
