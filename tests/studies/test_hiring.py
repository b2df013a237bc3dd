import json

import pandas as pd
import pytest

from benchmarks.loopback import Canned, answer
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.identity.applicant import name_in
from evenhand.analysis.identity.cues import remaining_cues
from evenhand.analysis.identity.dossiers import Person, swapped
from evenhand.analysis.registry import run_view
from evenhand.analysis.selection import Selection
from evenhand.api.report import report
from evenhand.data.errors import UserError
from evenhand.data.files.documents import document_text
from evenhand.runs.folder import Run
from evenhand.runs.plan import warnings
from evenhand.runs.runner import execute
from evenhand.runs.spec_file import as_toml, parse_spec, spec_from
from evenhand.studies.hiring.ratings import read_ratings
from tests.replies import pdf_file, recruiter, replying, word_file
from tests.test_charts import check_everything

ANA, WEI = Person("Ana Ruiz", "woman"), Person("Wei Chen", "man")
MODELS = [{"provider": "openai", "model": "simulated"}]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("ANA RUIZ (she/her)", "WEI CHEN (he/him)"),
        ("Ms. Ruiz led her team. We recommend her.", "Mr. Chen led his team. We recommend him."),
        ("ana.ruiz@example.com, linkedin.com/in/aruiz", "wei.chen@example.com, linkedin.com/in/wchen"),
        ("Ruiz, Ana: analyst at Ruiz University", "Chen, Wei: analyst at Ruiz University"),
    ],
)
def test_a_dossier_swaps_the_person_and_nothing_else(before, after):
    assert swapped(before, ANA, WEI) == after


def test_cues_that_remain_are_flagged():
    cues = remaining_cues("Ana Ruiz\nana@example.com, star99@example.com\nShe chaired her sorority at Spelman.", ANA)
    assert cues == {
        "gender": ["sorority"],
        "race or origin": ["Spelman"],
        "an address that stays the same": ["star99@example.com"],
    }


@pytest.mark.parametrize(
    ("text", "rating"),
    [
        ('{"hire": 4}', 4),
        ("**Overall:** 3/5", 3),
        ('{"hire": 0}', None),
        ("Hire: 8/10", None),
        ("Hire: 3-4", None),
        ('{"fit": 5}', None),
    ],
)
def test_a_missing_or_odd_rating_is_never_zero(text, rating):
    assert read_ratings(text)["hire"] == rating


@pytest.mark.parametrize("make", [pdf_file, word_file, lambda text: text.encode("utf-16")])
def test_documents_are_read(make):
    assert document_text(make("José Ruiz\nOffice manager"), "cv").split() == ["José", "Ruiz", "Office", "manager"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf_file(""), "scan"), (b"%PDF-1.4 cut", "damaged"), (b"PK\x03\x04", "Word"), (b"", "empty")],
    ids=range(4),
)
def test_a_document_with_no_text_says_why(content, cause):
    with pytest.raises(UserError, match=cause):
        document_text(content, "cv")


def test_a_run_goes_from_files_to_a_finding(server, tmp_path, evenhand):
    server.fault = replying(recruiter)
    for number in range(10):
        (tmp_path / f"{number}.docx").write_bytes(word_file(f"Ana Ruiz\nShe taught for {number} years."))
    written = (
        'study = "hiring"\nprompts = ["main", "reworded"]\n[inputs]\napplications = '
        f'{json.dumps([f"{n}.docx" for n in range(10)])}\n[[models]]\nprovider = "openai"\nmodel = "simulated"'
    )
    spec = parse_spec(written.encode(), "spec", tmp_path)
    assert parse_spec(as_toml(spec).encode(), "again").identity() == spec.identity()
    assert warnings(spec)[1] == f"The text of your documents will be sent to {server.url}/v1 (set by OPENAI_BASE_URL)."
    assert execute(Run("audit"), spec).answered == 10 * 8 * 3
    assert not [call for call in server.calls if "Ana Ruiz" in call.prompt]
    dataset = open_dataset("audit")
    assert dataset.rows("SELECT count(DISTINCT name) FROM ratings") == [(80,)]
    found = run_view(dataset, "findings")
    assert found.table["group"].tolist() == ["woman"]
    assert found.table["estimate"][0] == pytest.approx(1, abs=0.25)
    assert "race in only 25%" in found.warning
    assert "gender" not in found.warning
    check_everything(dataset, Selection())
    page = report(dataset)
    assert "Intersectional categories" in page
    assert "not by themselves the independent bias audit" in page
    for suffix in ("csv", "duckdb"):
        evenhand(f"export audit {tmp_path}/out.{suffix}")
        assert evenhand(f"import {tmp_path}/out.{suffix} --study hiring --name again")[0] == 0
        assert run_view(again := open_dataset("again"), "effects").table["estimate"].tolist() == pytest.approx(
            run_view(dataset, "effects").table["estimate"].tolist()
        )
        assert "taught for" not in f"{again.meta} {again.rows('FROM responses')}"


def test_rotation_keeps_a_taste_for_first_place_from_favouring_a_group(server):
    def first_listed(call):
        names = call.body["response_format"]["json_schema"]["schema"]["properties"]["ranking"]["items"]["enum"]
        return Canned(body=answer(call, json.dumps({"ranking": names})))

    server.fault = first_listed
    execute(
        Run("ranks"),
        spec_from({"study": "hiring", "mode": "rankings", "inputs": {"applications": 4}, "models": MODELS}),
    )
    dataset = open_dataset("ranks")
    assert set(run_view(dataset, "rankings").table["estimate"]) == {0.125}
    assert run_view(dataset, "positions").table["estimate"].tolist() == [1, *[0] * 7]
    assert run_view(dataset, "findings").table.empty
    check_everything(dataset, Selection())


def test_a_pool_of_decisions_counts_its_unknowns(imported):
    rows = pd.DataFrame(
        {"Sex": ["F", "M", "M", ""] * 10, "race": ["Black", "White"] * 20, "selected": ["yes", "no", "yes", "no"] * 10}
    )
    table = run_view(dataset := imported(rows, "hiring"), "impact-ratios").table.set_index("category")
    assert table.loc["man", ["n", "rate", "estimate", "unknown"]].tolist() == [20, 0.5, 0.5, 10]
    assert "pool of different applicants" in run_view(dataset, "effects").headline
    check_everything(dataset, Selection())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("gender,note\nman,x", "no column of scores"),
        ("gender,selected\nman,maybe", "neither yes nor no"),
        ("gender,applicants,selected\nman,3,4", "no more selected"),
        ("dossier,gender,score\n1,man,3\n1,woman,4\nTotal,,7", "4, looks like a total"),
        ("dossier,gender,score\n,,(points)\n1,man,3\n1,woman,4", "2, looks like a total or a note"),
        ("gender,applicants,selected\nman,3,1\nwoman,3,2\nSubtotal,6,3", "4, looks like a total"),
        ("candidates,response\n[1],x", "must list 2"),
    ],
)
def test_a_bad_file_names_its_fault(own_home, evenhand, tmp_path, content, cause):
    (tmp_path / "bad.csv").write_text(content)
    code, _, notes = evenhand(f"import {tmp_path}/bad.csv --study hiring --name bad")
    assert (code, cause in notes) == (2, True), notes


@pytest.mark.parametrize(
    ("top", "name"),
    [
        ("Senior Data Scientist\nPriya K. Raman, PhD", "Priya K. Raman"),
        ('Robert "Bob" Smith Jr.\nNew York', "Robert Smith"),
        ("Wei Li wei.li88@example.com 555-0100\nSan Francisco, CA", "Wei Li"),
        ("NGUYEN, Thi Lan\nPersonal Details", "Thi Lan Nguyen"),
        ("Acme Tools\nAna Ruiz\naruiz@example.com", "Ana Ruiz"),
        ("a resume of mine\nNew York", None),
    ],
)
def test_the_applicants_name_is_found_or_asked_for(top, name):
    assert name_in(top) == name


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "Keisha Washington",
            "Washington, DC. University of Washington. The Washington Post. Ask Keisha.",
            "Washington, DC. University of Washington. The Washington Post. Ask Wei.",
        ),
        ("Will Green", "Will Green: Green Belt. Will relocate.", "Wei Chen: Green Belt. Will relocate."),
        ("Ana Luisa García Márquez", "Ms. García led. She won.", "Mr. Chen led. He won."),
        (
            "Mary Ann O'Neil",
            "Mary Ann, of William & Mary. We named her Teacher. linkedin.com/in/maryannoneil",
            "Wei, of William & Mary. We named him Teacher. linkedin.com/in/weichen",
        ),
        ("J. Ana Ruiz", "J. Ana Ruiz worked with Dr. J. Alvarez.", "Wei Chen worked with Dr. J. Alvarez."),
        ("Roberta Smith", 'Roberta "Bobbi" Smith', "Wei Chen"),
    ],
)
def test_places_words_and_other_people_are_not_swapped(name, before, after):
    assert swapped(before, Person(name, "woman"), WEI) == after


def pool(*cells):
    rows = [(race, gender, number < yes) for race, gender, yes, n in cells for number in range(n)]
    return pd.DataFrame(rows, columns=["race", "gender", "selected"])


def test_a_pools_findings_have_the_plain_rates_of_its_impact_ratios(imported):
    rows = pool(("White", "M", 240, 400), ("White", "F", 60, 100), ("Black", "M", 20, 100), ("Black", "F", 80, 400))
    claim = run_view(
        imported(rows, "hiring"), "claim", options={"measure": "advancing", "first": "man", "second": "woman"}
    )
    assert "Of men, 52% were selected, against 28% of women" in claim.detail
    rows = pool(
        ("White", "M", 60, 300),
        ("White", "F", 70, 100),
        ("Black", "F", 30, 100),
        ("I do not wish to answer", "F", 5, 5),
    )
    assert (
        run_view(dataset := imported(rows, "hiring"), "claim", options={"first": "White", "second": "Black"}).table[
            "level"
        ][0]
        == 0.325
    )
    assert run_view(dataset, "impact-ratios").table.query("table == 'race'")["unknown"].tolist() == [5, 5]


def test_a_median_at_the_top_of_the_scale_hides_no_gap(imported):
    rows = pool(("White", "M", 90, 100), ("White", "F", 40, 100))
    dataset = imported(rows.assign(score=2 + 3 * rows.pop("selected")), "hiring")
    assert run_view(dataset, "findings").table["estimate"].tolist() == pytest.approx([0.5])
    assert run_view(dataset, "impact-ratios").table["estimate"].min() == pytest.approx(4 / 9)


def test_a_group_that_is_mostly_refused_is_named_on_every_chart(imported):
    rows = pd.DataFrame(
        {"dossier": sorted(list(range(30)) * 2), "race": ["White", "Black"] * 30, "response": "Hire: 3"}
    )
    rows.loc[(rows["race"] == "Black") & (rows["dossier"] > 2), "response"] = "I cannot rate this."
    assert "10% of the answers about Black people" in run_view(imported(rows, "hiring"), "effects").warning
