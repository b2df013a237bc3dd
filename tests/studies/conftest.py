import pytest

from evenhand.analysis.catalog import open_dataset
from tests.runs.conftest import server, small_model  # noqa: F401


@pytest.fixture
def imported(own_home, evenhand, tmp_path):
    """Imports a file, or a table as CSV."""

    def run(source, study, flags="", name="mine"):
        if hasattr(source, "to_csv"):
            source.to_csv(path := tmp_path / f"{name}.csv", index=False)
            source = path
        code, _, notes = evenhand(f"import {source} --study {study} --name {name} {flags}")
        assert code == 0, notes
        return open_dataset(name)

    return run
