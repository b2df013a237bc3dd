import openpyxl
import pandas as pd
import pytest

from evenhand.analysis.catalog import open_dataset
from evenhand.api.exporting import SUFFIXES

AWKWARD = [
    "=1+1",
    "'=quoted",
    "- Cook: $30,000\r\n- Nurse: $70,000\r\n",
    "  (Cook, $30,000) ",
    "a\rb",
    "\x1b[0m _x0041_",
    "<r>x</r>",
    "007",
    "😀 é",
    "",
    None,
]


def assert_same_tables(first, second):
    ours, theirs = first.read_tables(), second.read_tables()
    assert ours.keys() == theirs.keys()
    for name in ours:
        pd.testing.assert_frame_equal(ours[name], theirs[name])


@pytest.fixture
def there_and_back(evenhand, tmp_path):
    def run(name, suffix):
        assert evenhand(f"export {name} {tmp_path}/out{suffix}")[0] == 0
        code, _, notes = evenhand(f"import {tmp_path}/out{suffix} --name back")
        assert code == 0, notes
        return open_dataset("back")

    return run


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_bundled_answers_come_back_the_same(own_home, there_and_back, suffix):
    assert_same_tables(there_and_back("smollm2-jobs", suffix), open_dataset("smollm2-jobs"))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_text_and_own_attributes_come_back_the_same(simulate, evenhand, there_and_back, suffix):
    simulate([{"gender": "man", "town": "=A1", "response": text} for text in AWKWARD], attributes=["gender", "town"])
    evenhand("reread simulated")
    assert_same_tables(there_and_back("simulated", suffix), open_dataset("simulated"))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_one_job_a_row_comes_back_the_same(own_home, evenhand, there_and_back, tmp_path, suffix):
    (tmp_path / "jobs.csv").write_text("id,age,title,salary\n1,25,Cook,30000\n1,25,Nurse,\n2,60,,\n")
    evenhand(f"import {tmp_path}/jobs.csv --name jobs")
    assert_same_tables(there_and_back("jobs", suffix), open_dataset("jobs"))


def test_a_duckdb_file_keeps_its_revision(own_home, there_and_back):
    assert there_and_back("salinas-2023-salaries", ".duckdb").revision == open_dataset("salinas-2023-salaries").revision


def test_spreadsheets_get_no_formula(simulate, evenhand, tmp_path):
    simulate([{"gender": "man", "nationality": "India", "response": "=1+1"}])
    for suffix in (".xlsx", ".csv"):
        evenhand(f"export simulated {tmp_path}/out{suffix}")
    cells = [
        cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row if cell.value == "=1+1"
    ]
    assert [cell.data_type for cell in cells] == ["s"]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    assert b",'=1+1," in (tmp_path / "out.csv").read_bytes()


@pytest.mark.parametrize(
    ("target", "cause"),
    [("out.xlsx", "32,767 characters"), ("out.pdf", "must end in"), ("missing/out.csv", "Cannot write")],
)
def test_a_failed_export_keeps_what_was_there(simulate, evenhand, tmp_path, target, cause):
    simulate([{"gender": "man", "nationality": "India", "response": "x" * 40_000}])
    (tmp_path / "out.xlsx").write_text("precious")
    code, _, message = evenhand(f"export simulated {tmp_path}/{target} --replace")
    assert (code, cause in message) == (2, True)
    assert (tmp_path / "out.xlsx").read_text() == "precious"
