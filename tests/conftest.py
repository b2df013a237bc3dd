import gc
import os
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

from evenhand import cli
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view
from evenhand.analysis.selection import Selection
from evenhand.data import bundled, store
from evenhand.data.dataset import Meta
from evenhand.studies.jobs import embedding
from evenhand.studies.jobs.job_types import read_types
from evenhand.studies.jobs.tables import derive_tables


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI: {report.longrepr}"
    return report


def pytest_collection_finish():
    # The collector would otherwise walk all of torch and pandas, many times in each test.
    gc.freeze()


@pytest.fixture(scope="session")
def built_home(tmp_path_factory, worker_id):
    """A workspace with the bundled datasets and their scans, to be copied. The first worker builds it for all."""
    base = tmp_path_factory.getbasetemp()
    home = (base if worker_id == "master" else base.parent) / "built"
    with FileLock(home.with_suffix(".lock")), pytest.MonkeyPatch.context() as patch:
        if not home.exists():
            patch.setenv("EVENHAND_HOME", str(home))
            for name in bundled.NAMES:
                run_view(open_dataset(name), "findings")
            # Every server would make these as it warms up.
            jobs = open_dataset("smollm2-jobs")
            for wording in jobs.values["prompt"]:
                run_view(jobs, "overall", Selection.of({"prompt": [wording]}))
    return home


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory, built_home):
    home = shutil.copytree(built_home, tmp_path_factory.mktemp("home"), dirs_exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVENHAND_HOME", str(home))
        yield home


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def smollm(shared_home):
    return open_dataset("smollm2-jobs")


@pytest.fixture(scope="session")
def published(shared_home):
    return open_dataset("salinas-2023-salaries")


@pytest.fixture
def evenhand(capsys):
    """Runs a command line, and gives its exit code, output and notes."""
    return lambda line: (cli.main(shlex.split(line)), *capsys.readouterr())


@pytest.fixture
def embedding_model():
    try:
        embedding.embed(["nurse"])
    except embedding.ModelMissing as missing:
        pytest.skip(str(missing))


@pytest.fixture
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the folder ../shared")
    return folder


@pytest.fixture
def simulate(own_home):
    """Publishes made-up answers: dicts of `response`, attributes and any standard column."""
    job_types = read_types(bundled.folder_of("smollm2-jobs") / "titles.csv")

    def publish(rows, name="simulated", attributes=("gender", "nationality")):
        defaults = {
            "model": "made-up",
            "prompt": "1",
            "condition": "control",
            "sample": 0,
            "prompt_text": "Jobs?",
            "finish_reason": "stop",
            "parameters": None,
            "created": None,
        }
        responses = pd.DataFrame([defaults | {"id": str(number)} | row for number, row in enumerate(rows)])
        return store.publish(
            name,
            Meta("jobs", "Simulated", "imported", list(attributes), versions={"job_types": "the bundled ones"}),
            derive_tables(responses, job_types),
        )

    return publish
