"""A run's progress on standard error: a bar on a terminal, and plain lines in a log or a pipe."""

import sys
import time
from typing import TYPE_CHECKING

from evenhand.data.terminal import printable, say_on_terminal
from evenhand.runs.folder import Status
from evenhand.runs.listing import progress_in_words

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_FIRST_LINE = 2
_SECONDS_BETWEEN_LINES = 10
_BAR_WIDTH = 20


class ProgressLines:
    def __init__(self) -> None:
        self._next_line_time = time.monotonic() + _SECONDS_BEFORE_FIRST_LINE
        self._last_line = ""

    def show(self, status: Status) -> None:
        line = _in_words(status)
        now = time.monotonic()
        if line != self._last_line and now >= self._next_line_time:
            self._last_line = line
            self._next_line_time = now + _SECONDS_BETWEEN_LINES
            say_on_terminal(line)

    def say(self, line: str) -> None:
        say_on_terminal(line)

    def close(self) -> None:
        pass


class ProgressBar:
    """A note takes the bar away, and the next status draws it again. So none is left once the calls have ended."""

    def __init__(self) -> None:
        self._bar: Progress | None = None

    def show(self, status: Status) -> None:
        if self._bar is None:
            self._bar = _new_bar()
        task = self._bar.task_ids[0]
        self._bar.update(task, description=_in_words(status), completed=status.answered, total=status.total)
        self._bar.start()
        self._bar.refresh()

    def say(self, line: str) -> None:
        self.close()
        say_on_terminal(line)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def progress_display() -> ProgressBar | ProgressLines:
    if not sys.stderr.isatty():
        return ProgressLines()
    from rich.console import Console

    # A dumb terminal cannot redraw a line.
    return ProgressBar() if Console(stderr=True).is_interactive else ProgressLines()


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
    from rich.table import Column

    # The words may quote a provider's error, so they are no markup, and they may need several lines.
    words = TextColumn("{task.description}", markup=False, table_column=Column(ratio=1, overflow="fold"))
    bar = Progress(
        BarColumn(_BAR_WIDTH),
        TaskProgressColumn(),
        words,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        expand=True,
    )
    bar.add_task("")
    return bar


def _in_words(status: Status) -> str:
    line = f"{progress_in_words(status)} {status.message}"
    return printable(line.strip())
