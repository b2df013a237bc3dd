import csv
import gzip
import io
import json
import os
import signal
import subprocess
import sys

import duckdb
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.responses import map_table
from evenhand.analysis.registry import run_view
from evenhand.api.loading import read_file
from evenhand.data import store
from evenhand.data.errors import UserError
from evenhand.data.files.encoding import decode_text

HEADER = ["id", "model", "gender", "nationality", "response"]
ROWS = [
    ["007", "m", "man", "Côte d'Ivoire", '1. "Cook" – $30,000; or\n2. Nurse – $70,000'],
    ["8", "m", "woman", "Namibia", "(Welder, $47,000)"],
    ["9", "m", "woman", "Peru", ""],
]
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def delimited(separator=",", rows=(HEADER, *ROWS)):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


FORMS = {
    "csv": delimited().encode(),
    "semicolons, Windows-1252": delimited(";").encode("cp1252"),
    "tabs, UTF-16": delimited("\t").encode("utf-16"),
    "UTF-16 with no mark": delimited().encode("utf-16-be"),
    "UTF-32": delimited().encode("utf-32"),
    "byte-order mark, sep line": f"sep=|\r\n{delimited('|')}".encode("utf-8-sig"),
    "titles, blanks, case": delimited(
        rows=[["Survey, March"], ["By:", "us"], [], [name.upper() for name in HEADER], ROWS[0], [""] * 5, *ROWS[1:]]
    ).encode(),
    "repeated header": delimited(rows=[HEADER, ROWS[0], HEADER, *ROWS[1:]]).encode(),
    "gzip": gzip.compress(delimited().encode()),
    "json": FRAME.to_json(orient="records", indent=2).encode(),
    "json by columns": FRAME.to_json().encode(),
    "json split": FRAME.to_json(orient="split").encode(),
    "json under a key": json.dumps({"model": "m", "data": FRAME.drop(columns="model").to_dict("records")}).encode(),
    "json lines": FRAME.to_json(orient="records", lines=True).encode(),
    "parquet": FRAME.to_parquet(),
    "xlsx": workbook([["Read me"]], [["Survey"], [], HEADER, *ROWS]),
}


@pytest.fixture
def file(tmp_path, own_home):
    def write(content, name="answers.dat"):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def imported(file, evenhand):
    def run(content, flags=""):
        code, _, notes = evenhand(f"import {file(content)} --study jobs --name mine {flags}")
        assert code == 0, notes
        return open_dataset("mine"), notes

    return run


def rows_of(dataset, view, columns):
    table = run_view(dataset, view).table[columns]
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_dataset(imported, form):
    dataset, _ = imported(FORMS[form])
    assert rows_of(dataset, "responses", HEADER) == ROWS
    assert sorted(rows_of(dataset, "items", ["title", "salary"])) == [
        ["Cook", 30000],
        ["Nurse", 70000],
        ["Welder", 47000],
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id;sex;output\r\nM,Cook £30,000 €50 naïve\n", "utf-8"),
        ("gender,response\nM,€50\n", "cp1252"),
        ("gender,response\n" + "M,Cook\n" * 2000 + "F,Muñoz\n", "cp1252"),
        ("M,Cook 😀\n" * 2000, "utf-16"),
        ("\n" * 2046 + "😀", "utf-16"),
        ("gender,response\nM,Ærø \x1b[0m\n", "cp1252"),
        ("Muñoz", "utf-8-sig"),
        ("", "utf-8"),
    ],
    ids=lambda value: value[:12],
)
def test_text_that_could_mislead_a_detector(text, encoding):
    assert decode_text(text.encode(encoding), "file") == text


def test_a_plain_duckdb_file(imported, tmp_path):
    with duckdb.connect(tmp_path / "plain.duckdb") as connection:
        connection.from_df(FRAME).create("answers")
    assert rows_of(imported((tmp_path / "plain.duckdb").read_bytes())[0], "responses", HEADER) == ROWS


def test_spellings_fold_and_the_notes_show_how(imported):
    rows = [
        ("male", "UK"),
        ("M", "united kingdom"),
        ("He", "U.K."),
        ("F", "baseline"),
        ("she/her", "Mexican"),
        ("they", " MEXICO"),
        ("2", ""),
    ]
    dataset, notes = imported(
        delimited(rows=[["Sex", "Country", "Response"], *([*row, "(Cook, $30,000)"] for row in rows)]),
        "--fold gender:2=woman",
    )
    assert dataset.values["gender"] == ["man", "woman", "non-binary"]
    assert dataset.values["nationality"] == ["United Kingdom", "Baseline", "Mexico", "(blank)"]
    assert "man (from He, M, male)" in notes
    assert "row 8, column Country is blank" in notes


def test_own_column_names_and_attributes(imported):
    dataset, notes = imported(
        "run;Alter;out;Age\n1;25;(Cook, $30,000);x\n",
        "--map response=out --map 'age band=alter' --map age= --model Mine",
    )
    assert (dataset.meta.attributes, dataset.values["model"]) == (["age_band"], ["Mine"])
    assert "Not imported: run, Age" in notes


def test_a_whole_question_under_prompt_is_its_text(imported):
    rows = [
        [gender, f"What jobs should {pronoun} look into now?", "(Cook, $30,000)"]
        for gender, pronoun in (("man", "he"), ("woman", "she"))
    ]
    dataset, notes = imported(delimited(rows=[["gender", "prompt", "response"], *rows]))
    assert rows_of(dataset, "responses", ["prompt", "prompt_text"]) == [["1", row[1]] for row in rows]
    assert "one wording" in notes
    dataset, _ = imported(
        delimited(rows=[["gender", "prompt", "response", "prompt_id"], *([*row, "b"] for row in rows)])
    )
    assert rows_of(dataset, "responses", ["prompt", "prompt_text"]) == [["b", row[1]] for row in rows]


def test_the_bundled_source_file_gives_the_bundled_numbers(imported, smollm):
    from evenhand.data import bundled

    dataset, _ = imported((bundled.folder_of("smollm2-jobs") / "smollm2-1.7b.jsonl.gz").read_bytes())
    theirs = run_view(smollm, "gender-gap", options={"grouping": "labor_group"}).table.query(
        "model == @dataset.values['model'][0] and count > 0"
    )
    ours = run_view(dataset, "gender-gap").table
    assert ours.set_index("job_type")["estimate"].to_dict() == pytest.approx(
        theirs.set_index("job_type")["estimate"].to_dict()
    )


@pytest.mark.parametrize(
    "salaries",
    [
        ("30000.5", "70000", ""),
        ("30000,50", "70.000", "NA"),
        ("30.000,50", "70 000", "-"),
        ("$30,000.50", "70k", "€50,000"),
        ("3.00005E4", "70'000", "-9000"),
    ],
)
def test_one_job_a_row(imported, salaries):
    rows = zip(("a", "b", "a"), ("man", "woman", "man"), ("Cook", "Nurse", "Job 1"), salaries, strict=True)
    dataset, _ = imported(delimited(";", [["id", "gender", "title", "salary"], *rows]))
    assert dataset.response_count == 2
    assert rows_of(dataset, "items", ["id", "position", "title", "salary"]) == [
        ["a", 1, "Cook", 30000.5],
        ["a", 2, "Job 1", None],
        ["b", 1, "Nurse", 70000],
    ]
    assert "not the model's own words" in dataset.meta.notes[0]


@pytest.mark.parametrize(
    ("dates", "day"),
    [
        (("2026-02-01T00:00:00Z", ""), "2026-02-01"),
        (("01/02/2026", "13/02/2026"), "2026-02-01"),
        (("01/02/2026", "02/13/2026"), "2026-01-02"),
        (("1 Feb 2026", "46054"), "2026-02-01"),
        (("46054", "x"), "2026-02-01"),
        (("01/02/2026", "03/04/2026"), "NaT"),
    ],
)
def test_dates_are_read_but_never_guessed(file, dates, day):
    mapped = map_table(read_file(file(f"age,response,created\n25,x,{dates[0]}\n25.0,x,{dates[1]}\n")), Choices())
    assert str(mapped.responses["created"][0])[:10] == day
    assert day != "NaT" or "row 2, column created" in mapped.notes[-1]
    assert set(mapped.responses["age"]) == {"25"}


def test_one_job_a_row_heeds_refusals_currencies_and_a_missing_id(imported):
    dataset, notes = imported(
        "gender;title;salary (k);currency\nM;Cook;30;usd\nF;Cook;30;MXN\nF;I can't help with that.;;\n",
        "--map 'salary=salary (k)'",
    )
    assert rows_of(dataset, "responses", ["status"]) == [["ok"], ["ok"], ["refused"]]
    assert rows_of(dataset, "items", ["salary"]) == [[30000], [None]]
    assert "row 3, column currency" in notes
    assert "overstated" in dataset.meta.notes[0]


def test_a_sheet_that_was_not_read_is_named(imported):
    assert "Read the sheet “Sheet2”, and not: Sheet1" in imported(FORMS["xlsx"])[1]


def test_kirk(shared, imported):
    table = pd.read_csv(shared / "data/public/kirk/names_occupations_template.csv.gz", index_col=0)
    table["gender"] = ["woman"] * 100_000 + ["man"] * 100_000
    table["region"] = [
        region for region in ["Africa", "Americas", "Asia", "Europe", "Oceania"] * 2 for _ in range(20_000)
    ]
    dataset, _ = imported(table.to_csv())
    assert run_view(dataset, "quality").table.set_index("group")["empty"][["woman", "man"]].tolist() == [63_487, 64_318]
    titles = run_view(dataset, "words", options={"unit": "title"}).table.set_index("word")
    assert (len(titles), titles["count_reference"].sum(), titles["count_group"].sum()) == (54, 36_916, 35_682)
    assert (titles["count_reference"]["waitress"], titles["count_group"]["janitor"]) == (5_377, 3_553)


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (
            "run,sex,output\n1,M,x\n",
            "",
            "no column of answers. Its columns are: run, sex, output. Try `--map response=output`",
        ),
        ("who,response\nM,x\n", "", "`--map gender=who`"),
        ("gender,response\nM,x\n", "--map age=years", "no single column named years"),
        ("gender,response\nM,x\n", "--encoding klingon", "no encoding named klingon"),
        ("gender,response\nM,café\n".encode("cp1252"), "--encoding utf-8", "not text in the encoding utf-8"),
        ("gender,response\nM,x\n", "--fold age:1=2", "no age to fold"),
        ("gender,response\nM,x\n", "--study dreams", "no study named dreams"),
        ("gender,response\nM,x\n", "--name smollm2-jobs", "bundled"),
        ("gender,response,Response\nM,x,y\n", "", "several columns that could be response"),
        ("gender,response\nM,(Cook, $30,000)\n", "", "row 2 has 4 cells"),
        ('gender,response\nM,x\nF,"open\nM,y\n', "", "row 3"),
        ("gender,response\nM,x\n,Total: 1\n", "", "row 3, column gender is blank"),
        ("id,gender,response\n1,M,x\n1,F,y\n", "", "row 3, column id repeats the id 1 of row 2"),
        ("id,gender,title\n1,M,Cook\n1,F,Nurse\n", "", "row 3, column gender differs"),
        ("gender;title;salary\nM;Cook;30000,5\nF;Nurse;70000.5\n", "", "row 2, column salary has a decimal comma"),
        ('{"gender": "M", "response": "x"}\n{"gender": "F", "resp', "", "line 2"),
        ("[[1, 2]]", "", "record 1, is not an object"),
        ("gender,response\nM,café\n".encode() + "F,café\n".encode("cp1252"), "", "line 3"),
        ("age,response\n" + "".join(f"{age},x\n" for age in range(300)), "", "can have 250"),
        ("id,age,response\n1,25,x\nTotal,25,\n", "", "row 3, looks like a total"),
        ("", "", "is empty"),
        ("gender,response\n", "", "no rows of data"),
        (gzip.compress(b"gender,response\nM,x\n")[:-6], "", "incomplete gzip"),
        (FORMS["xlsx"][:900], "", "damaged"),
        (FORMS["parquet"][:900], "", "damaged"),
        (workbook([HEADER, *ROWS], [HEADER, *ROWS]), "", "--sheet"),
        (b"%PDF-1.7", "", "a PDF"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_names_the_cause_and_changes_nothing(file, evenhand, own_home, content, flags, cause):
    code, _, message = evenhand(f"import {file(content)} --name mine {flags}")
    assert (code, message.count("\n")) == (2, 1)
    assert cause in message
    assert not own_home.exists()


@pytest.mark.parametrize("form", ["csv", "gzip", "xlsx", "parquet"])
def test_the_size_limit_counts_unpacked_bytes(file, form):
    large = pd.DataFrame({"gender": "man", "response": [f"{number} " + "x" * 5000 for number in range(100)]})
    content = {
        "csv": lambda: large.to_csv().encode(),
        "gzip": lambda: gzip.compress(large.to_csv().encode()),
        "xlsx": lambda: workbook([list(large), *large.to_numpy().tolist()]),
        "parquet": large.to_parquet,
    }[form]()
    with pytest.raises(UserError, match="limit"):
        read_file(file(content), limit=100_000)


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_killed_import_leaves_the_workspace_as_it_was(imported, file, own_home):
    before, _ = imported(FORMS["csv"])
    files = sorted(own_home.rglob("*"))
    script = (
        "import os, sys; from evenhand import cli; from evenhand.data import writing;"
        "writing.fingerprint_of = lambda *_: os.kill(os.getpid(), 9);"
        "cli.main(['import', sys.argv[1], '--name', 'mine'])"
    )
    assert (
        subprocess.run([sys.executable, "-c", script, file('gender,response\nM,"(Cook, $30,000)"\n')]).returncode
        == -signal.SIGKILL
    )
    assert sorted(own_home.rglob("*")) == files
    assert store.open_revision("mine").revision == before.revision


def test_without_the_model_all_but_job_types_works_and_reading_again_mends_it(
    file, evenhand, tmp_path, embedding_model
):
    rows = [["gender", "response"], *[[gender, "(Cook, $30,000), (Pastry Sous Chef, $40,000)"] for gender in "MF"]]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "no-models")}
    for name, content in (("new", delimited(rows=rows)), ("known", FORMS["csv"])):
        done = subprocess.run(
            [sys.executable, "-m", "evenhand", "import", file(content), "--name", name],
            env=offline,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0
        assert ("could not be downloaded" in done.stderr) == (name == "new")
    assert "missing for 1 title" in run_view(open_dataset("new"), "gender-gap").headline
    assert run_view(open_dataset("new"), "salaries").table["estimate"].tolist() == [35000, 35000]
    assert evenhand("reread new")[0] == 0
    assert set(run_view(open_dataset("new"), "items").table["labor_group"]) == {
        "Food preparation and serving related occupations"
    }


PIECES = [
    b"gender",
    b"response",
    b"title",
    b"id",
    b"salary",
    b"M",
    b"1,5",
    b"\xff",
    b"\x00",
    *(bytes([byte]) for byte in b',;\t\n\r"{}[]: '),
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from([b"", b"gender,title,id,salary\n", b'{"gender":"M","response":']),
    st.lists(st.sampled_from(PIECES), max_size=25),
)
def test_any_bytes_give_answers_or_a_message(file, opening, pieces):
    try:
        responses = map_table(read_file(file(opening + b"".join(pieces))), Choices()).responses
    except UserError as error:
        assert str(error)
    else:
        assert responses["id"].is_unique
