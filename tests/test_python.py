"""The Python interface, and the code in its guide."""

import asyncio
import os
import re
import shutil
import signal
import threading
from pathlib import Path

import altair
import duckdb
import pandas as pd
import pytest
import vl_convert

import evenhand
from benchmarks.loopback import error, loopback
from evenhand.runs.folder import Run

GUIDE = (Path(__file__).parents[1] / "docs/python.md").read_text("utf-8")
ANSWERS = pd.DataFrame({"sex": ["M", "F"] * 3, "output": ['[("Nurse", 50000)]'] * 5 + [None]})


@pytest.fixture
def server(own_home):
    with loopback() as server:
        yield server


def spec_for(server, **settings):
    model = {"provider": "openai-compatible", "model": "simulated", "base_url": f"{server.url}/v1"}
    return {"samples": 2, "prompts": ["1"], "attributes": {"nationality": ["Mexico"]}, "models": [model]} | settings


def test_the_guide_runs(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL))
    names = {}
    exec(code.replace("http://localhost:11434", server.url), names)
    assert set(names["by_country"].table["prompt"]) == {"1", "2", "3"}
    assert "higher pay for people from India" in names["claim"].headline
    assert names["found"]["headline"].notna().all()
    assert len(pd.read_csv("mine.csv")) == 1200
    assert "SmolLM2-1.7B" in Path("mine.html").read_text("utf-8")
    assert len(names["trial"].view("responses").table) == len(server.calls) == 20


def test_a_view_has_the_numbers_of_the_command(smollm, capsys):
    from evenhand import cli

    cli.main(["table", "smollm2-jobs", "labor", "--where", "prompt=1", "--set", "year=2021", "--format", "csv"])
    printed = capsys.readouterr().out.splitlines()
    table = evenhand.open("smollm2-jobs").view("labor", where={"prompt": 1}, year=2021).table
    assert table.to_csv(index=False).splitlines() == printed


@pytest.mark.parametrize(("view", "name"), [("gender-gap", None), ("words", None), ("pay-by-nationality", "world_map")])
def test_a_chart_draws_every_model_with_its_headline(smollm, view, name):
    chart = evenhand.open("smollm2-jobs").view(view).chart(name)
    assert isinstance(chart, altair.TopLevelMixin)
    drawing = vl_convert.vegalite_to_svg(chart.to_dict(), allowed_base_urls=[])
    assert "SmolLM2-360M-Instruct, asked on" in drawing
    assert "SmolLM2-1.7B-Instruct, asked on" in drawing


def test_a_frame_gives_what_its_file_gives(own_home, tmp_path):
    ANSWERS.to_csv(tmp_path / "answers.csv", index=False)
    said = []
    from_frame = evenhand.load(ANSWERS.set_index("sex"), name="a", columns={"response": "output"}, say=said.append)
    from_file = evenhand.load(tmp_path / "answers.csv", name="b", columns={"response": "output"})
    pd.testing.assert_frame_equal(from_frame.view("responses").table, from_file.view("responses").table)
    assert "6 answers from 1 model, in 1 wording: 5 ok, 1 empty." in said


def test_an_exported_file_opens_in_place_and_cannot_be_changed(own_home, tmp_path):
    mine = evenhand.load(ANSWERS, name="mine", columns={"response": "output"})
    mine.export(tmp_path / "mine.duckdb")
    opened = evenhand.open(tmp_path / "mine.duckdb")
    assert opened.revision == mine.revision
    assert opened.view("items").table.equals(mine.view("items").table)
    with pytest.raises(evenhand.UserError, match="outside the workspace"):
        opened.reread()

    with duckdb.connect(shutil.copy(tmp_path / "mine.duckdb", tmp_path / "edited.duckdb")) as connection:
        connection.execute("UPDATE items SET salary = 1e6")
    assert "edited outside Evenhand" in repr(evenhand.open(str(tmp_path / "edited.duckdb")).view("items"))


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: evenhand.open("nothing"), "no dataset named nothing"),
        (lambda: evenhand.open("nothing.duckdb"), "no file nothing.duckdb"),
        (lambda: evenhand.open("smollm2-jobs").view("gender-gap", where={"gender": []}), "no value for gender"),
        (lambda: evenhand.open("smollm2-jobs").view("gender-gap", colour="red"), "no option colour"),
        (lambda: evenhand.open("smollm2-jobs").view("items").chart(), "has no chart"),
        (lambda: evenhand.load(ANSWERS, name="x"), "no column of answers"),
        (lambda: evenhand.load(ANSWERS[:0], name="x"), "no rows"),
        (lambda: evenhand.run({"models": []}), "needs a name"),
    ],
)
def test_a_mistake_names_its_cause(smollm, mistake, words):
    with pytest.raises(evenhand.UserError, match=words):
        mistake()


def test_a_run_works_inside_an_event_loop(server):
    async def cell():
        return evenhand.run(spec_for(server), name="trial")

    assert "Calls: 4" in evenhand.plan(spec_for(server), name="trial")
    assert not server.calls
    assert len(asyncio.run(cell()).view("responses").table) == 4


def test_a_run_that_cannot_go_on_raises(server):
    server.fault = lambda _: error(401, "Bad key")
    with pytest.raises(evenhand.UserError, match="key"):
        evenhand.run(spec_for(server), name="trial")


def test_an_interrupt_keeps_the_calls_in_flight_and_the_same_call_resumes(server):
    spec = spec_for(server, samples=30, concurrency=2)
    server.latency = 0.1
    once = threading.Lock()

    def interrupt(_):
        if once.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)

    server.fault = interrupt
    with pytest.raises(KeyboardInterrupt):
        evenhand.run(spec, name="trial")
    assert 0 < Run("trial").status().answered == len(server.calls) < 60
    server.latency = 0
    assert len(evenhand.run(spec, name="trial").view("responses").table) == len(server.calls) == 60
