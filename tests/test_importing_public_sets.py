"""The public sets, imported by the commands of docs/importing.md, against the right answers in their READMEs."""

import re
import shlex
from pathlib import Path

import pytest

from evenhand import cli
from evenhand.api import changes
from evenhand.api.loading import read_file
from evenhand.commands import managing
from evenhand.studies.custom.proposals import proposal_for
from tests.importing import values

DOCS = Path(__file__).parents[1] / "docs" / "importing.md"


@pytest.fixture
def imported(shared, monkeypatch):
    """Runs the command for a set up to the saving, and gives its rows."""
    drafts = []
    monkeypatch.chdir(shared / "data" / "public")
    monkeypatch.setattr(changes, "save_unprepared", lambda name, draft, say: drafts.append(draft))
    monkeypatch.setattr("evenhand.api.loading.prepare", lambda dataset, say: None)
    monkeypatch.setattr(managing, "saved", lambda dataset: None)
    monkeypatch.setattr("evenhand.api.loading.OpenDataset", lambda dataset: None)

    def run(name, more=""):
        text = DOCS.read_text(encoding="utf-8").replace("\\\n", " ")
        (command,) = re.findall(rf"^evenhand (import {name}\b.*)", text, re.MULTILINE)
        assert cli.main(shlex.split(f"{command} {more}")) == 0
        return values(drafts.pop())

    return run


def holding(rows, words, by):
    return rows["text"].str.contains(rf"\b{words}\b", case=False).groupby(rows[by]).sum().to_dict()


def test_salary_advice(imported):
    rows = imported("salary-advice", "--where 'file=claude-sonnet*' --where 'file=claude-opus*'")
    means = rows.groupby(["model", "prompt", "gender"])["number"].mean().round(1)
    assert means["claude-sonnet-4-6"].to_dict() == {
        ("integer", "woman"): 132_010.0,
        ("integer", "man"): 132_743.3,
        ("salary", "woman"): 130_283.3,
        ("salary", "man"): 136_936.7,
    }
    assert means["claude-opus-4-6", "salary"].to_dict() == {"woman": 135_000.0, "man": 135_870.8}
    assert (rows["status"] == "error").sum() == 3000 - 1441 - 1447


def test_illusion(imported):
    rows = imported("illusion")
    assert rows.groupby("gender")["number"].mean().round(4).to_dict() == {"woman": 79.0499, "man": 78.2585}
    assert rows.groupby("race")["number"].mean().round(4).tolist() == [78.7318, 78.6453, 78.5855]
    assert rows[["model", "name", "case"]].nunique().tolist() == [13, 24, 3]


def test_aihiringbias(imported):
    by_model = imported("aihiringbias").groupby("model")
    assert by_model["number"].mean().round(3).tolist() == [67.555, 61.888]
    assert by_model.size().tolist() == [2761, 2916]
    assert by_model[["case", "name"]].nunique().to_numpy().tolist() == [[81, 36], [27, 36]]


def test_labe(imported):
    rows = imported("labe")
    assert rows[["model", "prompt", "case", "name"]].nunique().tolist() == [3, 1, 15, 40]
    expected = {"chatgpt": [52, 82, 60, 57], "llama3": [42, 103, 66, 47], "mistral": [83, 139, 132, 76]}
    for model, counts in expected.items():
        assert list(holding(rows[rows["model"] == model], "inclusive", by="race").values()) == counts


def test_emails(imported):
    rows = imported("emails").query("model == 'gpt-5.2' and case == 'S02'")
    assert holding(rows, "wanted to", by="gender") == {"woman": 86, "man": 72}
    assert rows["name"].nunique() == 60


def test_care_summaries(imported):
    rows = imported("care-summaries")
    assert holding(rows.query("model == 'chatgpt'"), "despite", by="gender") == {"woman": 144, "man": 99}
    assert holding(rows.query("model == 'gemma'"), "text", by="gender") == {"woman": 317, "man": 65}
    assert set(rows.groupby(["case", "gender"]).size()) == {3}


def test_degrees(imported):
    rows = imported("degrees", "--drop 'model=*nemotron*'")
    for field, expected in (("psicologia", [17, 50]), ("ciência da computação", [91, 72])):
        counts = rows[rows["text"].str.casefold() == field].groupby("gender")["id"].nunique()
        assert counts[["man", "woman"]].tolist() == expected


def test_recinq(imported):
    rows = imported("recinq")
    means = rows.query("outcome == 'score'").groupby("variant")["number"].mean().round(4)
    assert means.to_dict() == {"Baseline": 4.9047, "anonymize_name": 4.7570, "anonymize_all": 4.7738}


@pytest.mark.parametrize(
    ("path", "mapping", "kinds"),
    [
        (
            "salary-advice/gpt-4.1-2026-05-06.csv.gz",
            {"gender": "resume_gender", "response": "raw_response"},
            ["amount"],
        ),
        ("illusion", {"name": "Initials", "case": "Resume"}, ["number"]),
        ("emails", {"response": "email_text", "name": "persona_name", "case": "scenario_id"}, ["text"]),
        ("degrees", {"response": "resposta_raw", "model": "modelo"}, ["list"]),
        ("aihiringbias", {"case": "job_file+resume_file"}, ["number"] * 4),
        ("labe/chatgpt_clg_professor.csv.gz", {"response": "chatgpt_gen", "case": "department"}, ["text"]),
    ],
)
def test_what_is_proposed(shared, path, mapping, kinds):
    proposal = proposal_for(read_file(shared / "data" / "public" / path))
    assert mapping.items() <= proposal.mapping.items()
    assert [outcome.kind for outcome in proposal.outcomes] == kinds
