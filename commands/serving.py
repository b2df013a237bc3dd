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
from evenhand.commands.terminal import Commands, add_repeated
from evenhand.components import startup
from evenhand.data.errors import UserError
from evenhand.data.workspace import HOSTS, READ_ONLY, can_write, home

_DEFAULT_PORT = 8501
_ANY_PORT = 0
_BUILD_FIRST = """
import gc
gc.disable()
from evenhand.analysis import catalog
catalog.open_dataset(catalog.dataset_names()[0])
"""


def add_commands(commands: Commands) -> None:
    command = commands.add("serve", serve, "open the dashboard")
    command.add_argument("--port", type=int, help=f"default: {_DEFAULT_PORT}, or the next free one")
    command.add_argument(
        "--host", default="localhost", help="the address to listen on; any but localhost is read-only without sign-in"
    )
    add_repeated(command, "--allow-host", "NAME", "a name that visitors reach it by; read-only without sign-in")
    command.add_argument("--read-only", action="store_true", help="let no visitor add or change a dataset")


def serve(arguments: Namespace) -> None:
    _require_free_address(arguments.host, arguments.port)
    config = {"server.address": arguments.host}
    if arguments.port:
        config["server.port"] = arguments.port
    if arguments.read_only:
        os.environ[READ_ONLY] = "1"
    # With no command, there are no such flags.
    names = getattr(arguments, "allow_host", [])
    if names:
        os.environ[HOSTS] = ",".join([os.environ.get(HOSTS, ""), *names])

    building = None
    if can_write() and not (home() / "datasets").exists():
        building = _build_first_dataset()
    # Streamlit looks for .streamlit/config.toml beside the script that it believes was started.
    sys.argv = [str(Path(__file__).parents[1] / "app.py")]
    startup.limit_heaps()
    from evenhand.app import app, load
    from evenhand.components.hosts import named_hosts

    if named_hosts():
        # For a proxy that writes its own Host.
        config["server.corsAllowedOrigins"] = [f"https://{name}" for name in named_hosts()]
    threading.Thread(target=_scan_ahead, args=(load, building), daemon=True).start()
    app.run(config=config)


def _require_free_address(host: str, port: int | None) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        probe = socket.create_server((host, port or _ANY_PORT), family=family)
    except (OSError, OverflowError) as error:
        named_port = port or _DEFAULT_PORT
        raise UserError(f"Cannot listen on {host}:{named_port}: {error}. Try another --port or --host.") from error
    probe.close()


def _build_first_dataset() -> subprocess.Popen[bytes]:
    """On another core, while the server and the browser start. Pages report any problem."""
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
