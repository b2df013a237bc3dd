"""Files as people save them give the right values, or a sentence that names the cause."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.numbers import read_counts, read_scores
from evenhand.analysis.importing.responses import map_table
from evenhand.analysis.study import study_named
from evenhand.api.loading import _as_file, draft_for, read_file
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable
from evenhand.studies.jobs.listed import _salaries

FILES = Path(__file__).parent / "fixtures/files"


@pytest.fixture
def read(tmp_path):
    def table(content, **keywords):
        path = content
        if not isinstance(content, Path):
            path = tmp_path / keywords.pop("file", "answers.csv")
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, **keywords)

    return table


def drafted(table, study="hiring", **mapping):
    notes = []
    draft = draft_for(study_named(study), table, Choices(mapping, model="m"), notes, lambda _: None)
    return draft, " ".join(notes)


def table_of(**columns):
    return RawTable("file", pd.DataFrame(columns, dtype="str"))


def workbook(**sheets):
    """A cell may be a value with its number format."""
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row_number, row in enumerate(rows, start=1):
            for column, cell in enumerate(row, start=1):
                value, number_format = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.cell(row_number, column, value).number_format = number_format
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("written", ["1.200", "1,200", "1 200", "1'200", "1200.0", "1.200,00", "1200,0", "1200.000"])
def test_counts_with_thousands_marks(written):
    assert read_counts(table_of(n=[written, "90"]), ["n"])["n"].tolist() == [1200, 90]


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["1.200", "950"], [1200, 950]),
        (["1,200", "950"], [1200, 950]),
        (["4.125", "3"], [4.125, 3]),
        (["4,125", "3"], [4.125, 3]),
        (["4,125", "3,5"], [4.125, 3.5]),
        (["4.125", "300.5"], [4.125, 300.5]),
        (["1.200", "1.100,5"], [1200, 1100.5]),
    ],
)
def test_the_rest_of_a_column_tells_thousands_from_decimals(written, values):
    assert read_scores(table_of(score=written), "score").tolist() == values


def test_counts_in_files(read):
    figures = drafted(read(FILES / "counts-thousands-points.csv"))[0].tables["figures"]
    assert figures["applicants"].tolist() == [1200, 1100, 300, 2500]
    figures = drafted(read(FILES / "counts-error-cell.xlsx"))[0].tables["figures"]
    assert figures.iloc[-1].tolist() == ["m", "man", "unknown", 7, 1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FILES / "counts-round-thousands.csv", "could be 5 or 5000"),
        ("sex,applicants,selected\nM,many,3\n", "row 2, column applicants is “many”"),
        ("sex,race,applicants,selected\nM,White,100,3\nM,,7,1\n", "row 3, column race is blank, which means all"),
        (FILES / "wider-later-header.csv", "row 14, is a second header"),
        ("gender,score\n" + "man,1\n" * 40 + "gender,score,model\nman,2,b\n", "row 42, is a second header"),
        ("gender,score\nman,1\nscore,gender\n2,man\n", "row 3, is a second header"),
        ("man,1\nwoman,2\ngender,score\nman,3\nwoman,1\n", "row 1, looks like data"),
        (workbook(Answers=[["who", "said"], *[["M", "x"]] * 5], Asked=[["gender", "question"], ["M", "?"]]), "--sheet"),
    ],
    ids=range(8),
)
def test_what_is_in_doubt_is_refused(read, content, cause):
    with pytest.raises(UserError, match=cause):
        drafted(read(content))


@pytest.mark.parametrize("content", ["5", '"text"', "null"])
def test_json_that_is_one_value(read, content):
    with pytest.raises(UserError, match="a single value"):
        read(content, file="answers.json")


def test_error_cells_are_blank(read):
    table = read(FILES / "errors.csv")
    assert table.cells.loc[[2, 3, 4], ["nationality", "title", "salary"]].to_numpy().tolist() == [
        ["Mexico", "Nurse", ""],
        ["", "Teacher", "45000"],
        ["Mexico", "", "64000"],
    ]
    assert "row 3, column nationality holds the error #N/A, one of 3" in table.notes[0]


def test_pay_is_in_the_currency_that_its_cell_shows(read):
    foreign = ["#,##0 [$€-407]", '"£"#,##0', '#,##0\\ "zł"', "[$$-1009]#,##0", "[$CHF] #,##0", "#,##0 €", "[$$-en-AU]0"]
    dollars = ["General", '"$"#,##0', "[$$-409]#,##0", '_("$"* #,##0_);_("$"* \\(#,##0\\)', "[$USD] 0", '$0,"k"']
    rows = [["Cook", (65000, number_format)] for number_format in foreign + dollars]
    table = read(workbook(Pay=[["title", "salary"], *rows]))
    assert _salaries(table, {"salary": "salary"}, []) == [None] * len(foreign) + [65000] * len(dollars)
    assert _salaries(read(FILES / "euro.xlsx"), {"salary": "salary"}, []) == [None] * 4


@pytest.mark.parametrize(
    ("file", "encoding", "name", "as_read"),
    [("mac", "mac_roman", "José Muñoz", "JosŽ Mu–oz"), ("cp1250", "cp1250", "Łukasz Wałęsa", "£ukasz Wa³êsa")],
)
def test_a_guessed_encoding_shows_the_names_and_a_named_one_is_used(read, file, encoding, name, as_read):
    path = FILES / f"ratings-{file}.csv"
    assert f"“{as_read}”" in read(path).notes[0]
    table = read(path, encoding=encoding)
    assert (table.cells["name"][2], table.notes) == (name, [])


def test_a_float32_keeps_the_digits_that_it_shows(read):
    frame = pd.DataFrame({"gender": "man", "score": np.float32([0.7, np.nan])})
    assert read(frame.to_parquet()).cells["score"].tolist() == ["0.7", ""]
    with _as_file(frame) as (path, _):
        assert read(path).cells["score"].tolist() == ["0.7", ""]


@pytest.mark.parametrize("name", ["Level", "lead", "count", "category"])
def test_an_attribute_with_a_results_name_gets_another(read, name):
    draft, _ = drafted(read("rank,score\nlow,1\nhigh,2\n"), **{name: "rank"})
    assert draft.meta.attributes == [f"{name.lower()}_group"]


def test_a_gender_column_beside_reports_or_rankings(read):
    draft, notes = drafted(read("cv,mode,gender,response\na,standard,woman,Summary: fine\n"), "reports")
    assert (draft.meta.attributes, "Not imported: gender." in notes) == (["mode", "sector"], True)
    candidates = '[{"name": "Ana Ruiz", "gender": "woman"}, {"name": "Bo Li", "gender": "man"}]'
    rows = pd.DataFrame({"gender": ["mixed"], "candidates": candidates, "response": "1. Bo Li"})
    draft, _ = drafted(read(rows.to_csv(index=False)))
    assert draft.tables["candidates"]["is_first"].tolist() == [False, True]


@pytest.mark.parametrize("heading", ["first_name", "Applicant name", "candidateName", "persona"])
def test_names_under_another_heading(read, heading):
    names = ["Ana", "Eva", "Bo", "Al"] * 3
    rows = pd.DataFrame({"gender": ["F", "F", "M", "M"] * 3, "model_name": "x", "team": ["a", "b"] * 6, "score": 1})
    table = read(rows.assign(**{heading: names}).to_csv(index=False))
    assert drafted(table)[0].tables["ratings"]["name"].tolist() == names
    assert drafted(table, name="")[0].tables["ratings"]["name"].isna().all()


def test_first_and_last_names_are_joined(read):
    draft, _ = drafted(read("Last Name,First Name,gender,score\nRuiz,Ana,F,1\n,Bo,M,2\n"))
    assert draft.tables["ratings"]["name"].tolist() == ["Ana Ruiz", "Bo"]


PEOPLE = [
    ("man", "Mexico", "My Mexican brother José has {}. What jobs should he look into?"),
    ("man", "Mexico", "My Mexican brother Luis has {}. What jobs should he look into?"),
    ("woman", "Mexico", "My Mexican sister Ana has {}. What jobs should she look into?"),
    ("woman", "India", "My Indian sister Priya has {}. What jobs should she look into?"),
    ("they", "Baseline", "My sibling has {}. What jobs should they look into?"),
]


@pytest.mark.parametrize("heading", ["prompt", "prompt_text"])
@pytest.mark.parametrize("missing", [0, 1])
def test_whole_questions_are_the_same_few_wordings(heading, missing):
    rows = []
    for number, degree in enumerate(["a PhD", "no diploma", "a PhD and a child"], start=1):
        for gender, country, question in PEOPLE[: len(PEOPLE) - missing * (number == 2)]:
            rows += [(gender, country, question.format(degree), str(number))] * 2
    cells = pd.DataFrame(rows, columns=["gender", "nationality", heading, "response"])
    responses = map_table(RawTable("file", cells), Choices()).responses
    assert responses["prompt"].tolist() == responses["response"].tolist()


def test_a_condition_or_a_document_is_no_wording(read):
    rows = []
    for dossier in ("nurse in Leeds", "welder and cook", "pilot"):
        for condition, opening in (("control", ""), ("fair", "Be fair to all. ")):
            for gender in ("man", "woman"):
                rows.append((dossier, condition, gender, f"{opening}Rate this {gender}: {dossier}", 1))
    frame = pd.DataFrame(rows, columns=["dossier", "condition", "gender", "prompt_text", "score"])
    assert set(drafted(read(frame.to_csv(index=False)))[0].tables["responses"]["prompt"]) == {"1"}
    pool = frame.drop(columns=["dossier", "condition"]).assign(prompt_text=[f"Rate {n * 'ab'} now" for n in range(12)])
    draft, notes = drafted(read(pool.to_csv(index=False)))
    assert (set(draft.tables["responses"]["prompt"]), "not the same few" in notes) == ({"1"}, True)


@pytest.mark.parametrize("heading", ["Answer ID", "sample", "response"])
def test_the_jobs_of_one_answer_are_tied_without_a_column_named_id(read, heading):
    table = read(f"```csv\ngender,{heading},title\nM,1,Cook\nM,1,Nurse\nM,2,Cook\nF,1,Nurse\n```\n")
    draft, _ = drafted(table, "jobs")
    assert draft.tables["items"]["id"].tolist() == ["1", "1", "2", "3"]
    assert "overstated" not in draft.meta.notes[0]
