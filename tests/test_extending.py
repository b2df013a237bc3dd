"""The example in docs/extending.md."""

import re
from pathlib import Path

import pytest

from analysis.catalog import open_dataset
from analysis.registry import STUDIES, run_view
from components.report import report
from runs import runner
from runs.folder import Run
from runs.scoring.resuming import scores_of
from runs.spec_file import spec_from

PAGE = (Path(__file__).parents[1] / "docs/extending.md").read_text("utf-8")


def blocks(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture
def example(own_home):
    exec(blocks("python"), names := {})
    return names


def test_the_study_runs_through_the_provider_to_a_finding_and_a_report(example, tmp_path, monkeypatch):
    (preset := tmp_path / "preset.toml").write_text(blocks("toml"))
    monkeypatch.setitem(STUDIES, "apologies", example["apology_study"](preset))
    monkeypatch.setattr(runner, "open_provider", lambda model, *_: example["Simulated"](model))
    model = {"provider": "openai-compatible", "model": "simulated", "base_url": "http://localhost/never-called"}
    runner.execute(Run("example"), spec_from({"study": "apologies", "models": [model]}))
    assert run_view(dataset := open_dataset("example"), "apologies").table["estimate"].tolist() == [0, 1]
    assert "said sorry less often for people with age “25”" in report(dataset)


def test_the_scorer(example):
    assert scores_of(example["Shouting"](), ["NO", "No"], print) == {"NO": {"shouting": 1}, "No": {"shouting": 0.5}}
