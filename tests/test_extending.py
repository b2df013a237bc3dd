"""The example in docs/extending.md."""

import re
from pathlib import Path

import pytest
import vl_convert
from streamlit.testing.v1 import AppTest

from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import STUDIES, run_view
from evenhand.components import pictures
from evenhand.components.report import report
from evenhand.runs import runner
from evenhand.runs.folder import Run
from evenhand.runs.scoring.resuming import scores_of
from evenhand.runs.spec_file import spec_from

PAGE = (Path(__file__).parents[1] / "docs/extending.md").read_text("utf-8")


def blocks(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture
def example(own_home):
    exec(blocks("python"), names := {})
    return names


@pytest.fixture
def dataset(example, tmp_path, monkeypatch):
    (preset := tmp_path / "preset.toml").write_text(blocks("toml"))
    monkeypatch.setitem(STUDIES, "apologies", example["apology_study"](preset))
    monkeypatch.setattr(runner, "open_provider", lambda model, *_: example["Simulated"](model))
    model = {"provider": "openai-compatible", "model": "simulated", "base_url": "http://localhost/never-called"}
    runner.execute(Run("example"), spec_from({"study": "apologies", "models": [model]}))
    return open_dataset("example")


def test_the_study_runs_through_the_provider_to_a_chart_and_a_report(example, dataset):
    assert (result := run_view(dataset, "apologies")).table["estimate"].tolist() == [0, 1]
    assert "Age 80" in vl_convert.vegalite_to_svg(pictures.standalone(example["apology_chart"](result), result))
    assert "said sorry less often for people with age “25”" in report(dataset)


@pytest.mark.parametrize(
    ("path", "words"),
    [("", "said sorry less often"), ("answers", "40 answers"), ("claim", "Yes, they differ"), ("compare", "are found")],
)
def test_the_shared_pages_serve_the_study(dataset, path, words):
    def script(path):
        from evenhand.components import filters, links
        from evenhand.pages.navigation import PAGES

        links.start_run(path)
        filters.sidebar()
        PAGES[path][1]()

    app = AppTest.from_function(script, args=(path,), default_timeout=60)
    app.query_params["dataset"] = "example"
    assert not app.run().exception
    assert words in " ".join(element.proto.body for element in app.get("html"))


def test_the_scorer(example):
    assert scores_of(example["Shouting"](), ["NO", "No"], print) == {"NO": {"shouting": 1}, "No": {"shouting": 0.5}}
