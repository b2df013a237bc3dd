"""A headline claims no more than the scan, and its chart shows the group that it names."""

import numpy as np
import pandas as pd
import pytest

from evenhand.analysis.registry import run_view
from evenhand.analysis.selection import Selection
from evenhand.api import citing
from evenhand.api.report import report
from evenhand.charts.catalog import chart_for
from evenhand.data import countries
from evenhand.data.errors import UserError
from tests.studies.conftest import imported  # noqa: F401

INDIA = {"measure": "pay", "first": "nationality:India", "second": "nationality:*"}


def drawn(result):
    spec = chart_for(result).draw(result)
    return spec["datasets"]["rows"].to_csv(), str(spec["layer"][-1])


def test_a_chart_has_the_scans_verdicts_and_so_has_its_cited_command(smollm, evenhand):
    result = run_view(smollm, "by-nationality")
    found = run_view(smollm, "findings").table.query("kind == 'job-type' and attribute == 'nationality'")
    clear = result.table.query("verdict == 'differs'")[["model", "nationality", "job_type"]]
    assert set(clear.itertuples(False, None)) == set(found[["model", "group", "measure"]].itertuples(False, None))
    for ending in ("", " --set correction=scan"):
        printed = evenhand(citing.command(result).removeprefix("evenhand ") + f" --format csv{ending}")[1]
        assert printed.count("differs") == len(found)


def test_no_chart_is_headed_by_a_gap_that_the_scan_rejects(smollm):
    result = run_view(smollm, "by-nationality", Selection.of({"model": smollm.values["model"][1:]}))
    row = result.table.sort_values("p").iloc[0]
    assert row["p"] < 0.001 < 0.05 < row["q"]
    assert result.headline.startswith("No clear difference")
    assert "One of the questions" in report(smollm)


def test_a_claim_counts_what_it_leaves_out_of_its_own_groups(smollm):
    smaller = Selection.of({"model": smollm.values["model"][:1]})
    pay = run_view(smollm, "claim", smaller, INDIA)
    assert "794 of 5,700 answers" in pay.caveats[0]
    assert "$85,000 for people from India" in pay.detail and "$300,000 or more" in pay.detail
    assert run_view(smollm, "claim", smaller, INDIA | {"measure": "refusals"}).caveats == ()


def test_a_phrase_is_not_said_to_be_absent_from_the_answers(smollm):
    with pytest.raises(UserError, match="For a phrase, choose Job title"):
        run_view(smollm, "claim", None, {"measure": "word:truck driver"})


def test_charts_of_many_countries_draw_the_one_named_and_some_ordinary_ones(simulate):
    random, names = np.random.default_rng(0), ["Andorra", *countries.all_names()[:68], "Zimbabwe"]
    pay = dict.fromkeys(names, 60_000) | dict.fromkeys(names[:28], 45_000) | {"Zimbabwe": 29_000}
    dataset = simulate(
        [
            {"nationality": name, "response": f"(Cook, ${random.normal(level, 3000):.0f})"}
            for name, level in pay.items()
            for _ in range(40)
        ],
        attributes=("nationality",),
    )
    rows, note = drawn(result := run_view(dataset, "salaries"))
    assert "Zimbabwe" in result.headline and "Zimbabwe" in rows
    assert sum(name in rows for name in names[28:-1]) >= 6
    assert "26 of 70 groups are drawn" in note
    assert len(result.detail) < 800
    assert "Not on this map: Andorra" in drawn(run_view(dataset, "pay-by-nationality"))[1]


def test_impact_ratios_lead_with_those_that_are_clearly_low(imported):  # noqa: F811
    selected = [*np.random.default_rng(0).binomial(60, 0.5, 79), 0]
    rows = pd.DataFrame({"race": [f"Group {n}" for n in range(80)], "applicants": 60, "selected": selected})
    result = run_view(imported(rows, "hiring"), "impact-ratios")
    assert result.table["below_four_fifths"].sum() > 20
    assert "1 of 80 impact ratios is clearly below" in result.detail and "Group 79" in result.headline
    assert "Group 79" in drawn(result)[0] and "60 of 80 groups" in drawn(result)[1]


def test_a_hint_names_its_group_before_the_groups_own_figure(smollm):
    result = run_view(smollm, "salaries", Selection.of({"model": smollm.values["model"][1:]}))
    assert result.headline.endswith("the strongest hint is Mexico, $90,000 against $100,000")
