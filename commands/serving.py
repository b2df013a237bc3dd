"""The command that opens the dashboard."""

import gc
import os
import socket
import sys
import threading
from argparse import Namespace
from pathlib import Path

from evenhand.commands.terminal import Commands, add_repeated
from evenhand.data.errors import UserError
from evenhand.data.memory import limit_heaps
from evenhand.data.workspace import HOSTS, READ_ONLY

_DEFAULT_PORT = 8501
_ANY_PORT = 0
# Fewer than for a command that soon ends, since every visit leaves some behind.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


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

    # Streamlit looks for .streamlit/config.toml beside the script that it believes was started.
    sys.argv = [str(Path(__file__).parents[1] / "app.py")]
    limit_heaps()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from evenhand.app import app
    from evenhand.components.hosts import named_hosts
    from evenhand.pages.warming import warm_up

    if named_hosts():
        # For a proxy that writes its own Host.
        config["server.corsAllowedOrigins"] = [f"https://{name}" for name in named_hosts()]
    threading.Thread(target=warm_up, daemon=True).start()
    app.run(config=config)


def _require_free_address(host: str, port: int | None) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        probe = socket.create_server((host, port or _ANY_PORT), family=family)
    except (OSError, OverflowError) as error:
        named_port = port or _DEFAULT_PORT
        raise UserError(f"Cannot listen on {host}:{named_port}: {error}. Try another --port or --host.") from error
    probe.close()
