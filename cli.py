"""The evenhand command. Results go to standard output; notes and errors go to standard error."""

import argparse
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence

from evenhand.commands import library, managing, publishing, reading, runs, serving, watching
from evenhand.commands.terminal import Commands, notes
from evenhand.data import study_folders
from evenhand.data.errors import UserError
from evenhand.data.versions import METHOD, RELEASE

_OBJECTS_BETWEEN_COLLECTIONS = 400_000
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(argv: Sequence[str] | None = None) -> int:
    # The collector would otherwise walk the libraries again and again while they load.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    arguments = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A prompt or an answer may hold any character, whatever the locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except UserError as error:
        notes(str(error))
        return 2
    except BrokenPipeError:
        # `| head` has all it wants.
        _discard_output()
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        notes(f"Cannot write to {error.filename or 'the disk'}: {error.strerror}.")
        _discard_output()
        return 2
    except KeyboardInterrupt:
        return 130
    return int(arguments.exit_code)


def run() -> None:
    """The command itself."""
    status = main()
    # The process ends here, and a last collection over all the libraries would take a tenth of a second.
    gc.freeze()
    sys.exit(status)


def _discard_output() -> None:
    """Python would complain again when it flushes at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="evenhand",
        description="Does a language model treat people differently? With no command, opens the dashboard.",
    )
    root.add_argument("--version", action="version", version=f"method {METHOD}, evenhand {RELEASE}")
    root.set_defaults(run=serving.serve, port=None, host="localhost", read_only=False, exit_code=0)
    commands = Commands(root.add_subparsers(title="commands", metavar="COMMAND"))
    for module in (serving, library, reading, publishing, runs, watching, managing):
        module.add_commands(commands)
    for study in study_folders.names():
        add_commands = study_folders.load(study, "commands", "add_commands")
        if add_commands:
            add_commands(commands)
    return root
