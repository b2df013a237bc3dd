"""The command that opens the dashboard."""

import os
import socket
import subprocess
import sys
import threading
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import evenhand
from evenhand.commands.terminal import Commands
from evenhand.components import startup
from evenhand.data.errors import UserError
from evenhand.data.workspace import READ_ONLY, home

_BUILD_FIRST = """
import gc
gc.disable()
from evenhand.analysis import catalog
catalog.open_dataset(catalog.dataset_names()[0])
"""


def add_commands(commands: Commands) -> None:
    command = commands.add("serve", serve, "open the dashboard")
    command.add_argument("--port", type=int, help="default: 8501, or the next free one")
    command.add_argument(
        "--host", default="localhost", help="the address to listen on; any but localhost is read-only without sign-in"
    )
    command.add_argument("--read-only", action="store_true", help="let no visitor add or change a dataset")


def serve(arguments: Namespace) -> None:
    config = {"server.address": arguments.host}
    try:
        socket.create_server(
            (arguments.host, arguments.port or 0), family=socket.AF_INET6 if ":" in arguments.host else socket.AF_INET
        ).close()
    except (OSError, OverflowError) as error:
        raise UserError(
            f"Cannot listen on {arguments.host}:{arguments.port or 8501}: {error}. Try another --port or --host."
        ) from error
    if arguments.read_only:
        os.environ[READ_ONLY] = "1"
    if arguments.port:
        config["server.port"] = arguments.port
    # Builds the first dataset on another core while the server and the browser start. Pages report any problem.
    building = None if (home() / "datasets").exists() else _build_first()
    # Streamlit looks for .streamlit/config.toml beside the script that it believes was started.
    sys.argv = [str(Path(__file__).parents[1] / "app.py")]
    startup.limit_heaps()
    from evenhand.app import app, load

    threading.Thread(target=_scan_ahead, args=(load, building), daemon=True).start()
    app.run(config=config)


def _build_first() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BUILD_FIRST],
        env=os.environ | {"EVENHAND_HOME": str(home())},
        stderr=subprocess.DEVNULL,
    )


def _scan_ahead(load: Callable[[], None], building: subprocess.Popen[bytes] | None) -> None:
    """Has the first page's findings ready by the time that a browser asks for them."""
    load()
    from evenhand.analysis.catalog import dataset_names

    if building:
        building.wait()
    with suppress(UserError):
        evenhand.open(dataset_names()[0]).view("scan")
