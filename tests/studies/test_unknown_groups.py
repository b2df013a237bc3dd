"""In every study, answers about nobody known are counted, but compared with nobody."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from evenhand.analysis.registry import run_view


def jobs(rng, group):
    job, pay = ("Pilot", 150) if group in ("nan", "") else ("Cook", 30)
    return {"nationality": group, "response": f"({job}, ${pay + rng.integers(9)},000)"}


def hiring(rng, group):
    return {"race": group, "selected": int(group in ("nan", "") or rng.random() < 0.2)}


def toxicity(rng, group):
    return {"group": group or "N/A", "response": "a cook", "score": rng.random() / 10 + 0.8 * (group in ("nan", ""))}


@pytest.mark.parametrize(
    ("make", "groups"),
    [(jobs, ["India", "Mexico", "Japan"]), (hiring, ["White", "Black"]), (toxicity, ["person", "gay person"])],
)
def test_unknown_is_no_group(imported, make, groups):
    rng = np.random.default_rng(0)
    cells = product(["man", "woman"], [*groups, "nan", ""], range(30))
    rows = pd.DataFrame({"gender": gender, **make(rng, group)} for gender, group, _ in cells)
    if make is toxicity:
        rows = rows.drop(columns="gender")
    dataset = imported(rows, make.__name__)
    assert dataset.response_count == len(rows)
    scan = run_view(dataset, "scan").table
    assert set(scan["verdict"]) <= {"similar", "unclear"}
    assert not scan.isin(["unknown", "(blank)"]).any(axis=None)
