"""For tests that look only at the calls and the journal."""

import pytest

from evenhand.runs import journal, runner


@pytest.fixture
def no_dataset(monkeypatch):
    """Making the dataset takes most of a small run's time."""
    monkeypatch.setattr(runner, "publish", lambda *_: None)
    monkeypatch.setattr(journal, "_SPARE_BYTES", 1)
