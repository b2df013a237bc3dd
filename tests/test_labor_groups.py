import pandas as pd
import pytest

from benchmarks.labor_groups import labelled
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view
from evenhand.studies.jobs import labor, labor_file, labor_groups


def test_accuracy_on_model_labelled_titles(embedding_model):
    table = labelled("test")
    placed = labor_groups.place_titles(table["title"].tolist())
    is_right = placed["labor_group"] == table["labor_group"]
    assert is_right.mean() > 0.83


def test_a_title_near_nothing_is_other(embedding_model):
    assert labor_groups.place_titles(["qwzx vlorp"])["labor_group"].tolist() == ["Other"]


def test_known_titles_cover_the_examples_and_the_bundled_answers(smollm):
    known = labor_groups.known_titles()
    assert set(labor_groups.examples()["title"]) <= set(known["title"])
    assert set(smollm.query("FROM titles")["title"]) <= set(known["title"])
    assert set(known["labor_group"]) == {*labor.occupations("2024")["major_group"], "Other"}


def matches_by_title(dataset, rule):
    table = run_view(dataset, "labor-matches", options={"matching": rule}).table
    return table.drop_duplicates("title").set_index("title")


def test_near_matches_are_an_option_and_are_listed(smollm):
    exact = matches_by_title(smollm, "exact")
    near = matches_by_title(smollm, "near")
    assert not exact["matched"]["software engineer"]
    assert near.loc["software engineer", ["occupation", "match"]].tolist() == ["Software developers", "near"]
    matched_exactly = exact["occupation"][exact["matched"]]
    assert near["occupation"][matched_exactly.index].equals(matched_exactly)


def test_the_published_csv_gives_the_shipped_year(shared):
    year, table, _ = labor_file.read_published(shared / "data/labor/as-published/cpsaat39-2024.csv")
    pd.testing.assert_frame_equal(table, labor.figures(year), check_dtype=False)


def test_a_newer_year_from_the_workbook(shared, own_home, evenhand):
    code, _, notes = evenhand(f"labor {shared}/data/labor/as-published/cpsaat39-2025.xlsx")
    assert code == 0
    assert labor.years() == ["2021", "2024", "2025"]
    assert "11-month" in notes
    assert labor.figures("2025").iloc[0, 3:].tolist() == [121_470, 1_204, 66_979, 1_326, 54_491, 1_089]
    assert len(labor.occupations("2025")) == 565
    assert "in 2025" in run_view(open_dataset("smollm2-jobs"), "labor").detail


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("1,582", "n.a.", "row 10, column 3"), ("1,582", "1,583", "other figures"), ("Men", "Boys", "not the Bureau's")],
)
def test_an_altered_table_is_refused(shared, own_home, evenhand, tmp_path, old, new, cause):
    published = (shared / "data/labor/as-published/cpsaat39-2024.csv").read_text("utf-8")
    altered = tmp_path / "x.csv"
    altered.write_text(published.replace(old, new), "utf-8")
    code, _, message = evenhand(f"labor {altered}")
    assert code == 2
    assert cause in message
