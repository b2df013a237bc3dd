"""Text for a terminal, which may come from a model or a file. This imports nothing heavy."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def say_on_terminal(line: str) -> None:
    """Notes go to standard error, so that results can be piped."""
    if line:
        print(printable(line), file=sys.stderr)
