"""What a run shows on standard error while it works."""

import sys

import pytest

from benchmarks.loopback import error
from evenhand.commands import run_progress

BAR = "━"
HIDE_CURSOR = "\x1b[?25l"
SHOW_CURSOR = "\x1b[?25h"


@pytest.fixture
def terminal(monkeypatch):
    """Called in the test, since pytest replaces standard error when one starts."""

    def pretend(kind):
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
        monkeypatch.setenv("TERM", kind)
        monkeypatch.setenv("COLUMNS", "200")
        monkeypatch.delenv("NO_COLOR", raising=False)

    return pretend


def test_a_terminal_gets_a_bar_that_is_gone_at_the_end(server, spec_file, evenhand, terminal):
    terminal("xterm")
    server.fault = lambda call: error(500, "[/bold] \x07", retry_after="1") if call.number == 1 else None
    code, out, notes = evenhand(f"run {spec_file(concurrency=1)} --yes")
    while_asking, _, afterwards = notes.rpartition(SHOW_CURSOR)
    assert (code, out.count("\n")) == (0, 1)
    assert BAR in while_asking
    assert "0 of 12 answered. Trying again: HTTP 500: [/bold]" in while_asking
    assert "\x07" not in notes
    assert "12 of 12 answered." in afterwards
    assert BAR not in afterwards
    assert HIDE_CURSOR not in afterwards


@pytest.mark.parametrize("is_dumb_terminal", [False, True])
def test_a_log_gets_plain_lines(server, spec_file, evenhand, terminal, monkeypatch, is_dumb_terminal):
    if is_dumb_terminal:
        terminal("dumb")
    monkeypatch.setattr(run_progress, "_SECONDS_BEFORE_FIRST_LINE", 0)
    server.latency = 0.3
    _, _, notes = evenhand(f"run {spec_file()} --yes")
    progress = [line for line in notes.splitlines() if " of 12 answered" in line]
    assert (progress[0], progress[-1]) == ("0 of 12 answered.", "12 of 12 answered.")
    assert "\x1b" not in notes
