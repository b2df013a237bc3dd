"""Starts a run in a process of its own, which outlives the page, the tab and the dashboard."""

import os
import subprocess
import sys
import threading
import time

from evenhand.data.errors import UserError
from evenhand.runs.folder import Run
from evenhand.runs.keys import Keys
from evenhand.runs.plan import require_startable
from evenhand.runs.spec import Spec

# With -P, no file in the user's working folder can stand in for a module.
_COMMAND = [sys.executable, "-P", "-m", "evenhand"]
_LONGEST_START = 60
_NICENESS = 10


def start(run: Run, spec: Spec, keys: Keys, only_failures: bool = False) -> None:
    """Returns once the process has taken the run. Keys reach it through its environment, never through a file."""
    require_startable(spec, keys)
    with run.taken():
        run.save_spec(run.accepting(spec))
    log, launched = run.folder / "log", time.time()
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*_COMMAND, "resume", run.name, "--yes", *["--only-failures"] * only_failures],
            env=os.environ | {name: key for name, key in keys.items() if key},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()
    if hasattr(os, "setpriority"):
        # The dashboard's viewers come first when a local model wants every core.
        os.setpriority(os.PRIO_PROCESS, process.pid, max(_NICENESS, os.getpriority(os.PRIO_PROCESS, 0)))
    while not run.reported_since(launched) and time.time() < launched + _LONGEST_START:
        if process.returncode is not None and not run.reported_since(launched):
            last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise UserError(f"The run did not start. {last_words}")
        time.sleep(0.05)
