"""The process that draws charts can die."""

import pytest

from evenhand.charts import pictures
from evenhand.data.errors import UserError


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("import os; os.kill(os.getpid(), 9)", r"was stopped \(Killed"),
        ("import no_renderer", "failed: ModuleNotFoundError: No module named 'no_renderer'"),
        ("import os; os._exit(3)", "ended with the code 3"),
    ],
)
def test_its_death_is_one_sentence_and_no_traceback(monkeypatch, capfd, script, cause):
    monkeypatch.setattr(pictures, "_RENDER_MANY", script)
    with pytest.raises(UserError, match=cause):
        pictures.drawings([{}])
    assert not capfd.readouterr().err


def test_so_is_its_failing_to_start(monkeypatch, tmp_path):
    monkeypatch.setattr(pictures.sys, "executable", str(tmp_path / "gone"))
    with pytest.raises(UserError, match="could not start"):
        pictures.drawings([{}])
