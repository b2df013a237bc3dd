"""The evenhand command. Results go to standard output; notes and errors go to standard error."""

import argparse
import gc
import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from data.errors import UserError
from data.workspace import home


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:
        # `| head` has all it wants. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="evenhand",
        description="Does a language model treat people differently? With no command, opens the dashboard.",
    )
    parser.set_defaults(run=_serve, port=None, host="localhost")
    commands = parser.add_subparsers(title="commands")

    serve = commands.add_parser("serve", help="open the dashboard")
    serve.add_argument("--port", type=int, help="default: 8501, or the next free one")
    serve.add_argument("--host", default="localhost", help="the address to listen on (default: localhost)")
    serve.add_argument("--read-only", action="store_true", help="let no visitor change a dataset (no page does yet)")

    datasets = commands.add_parser("datasets", help="list the datasets")
    datasets.set_defaults(run=_datasets)

    table = commands.add_parser("table", help="print the table behind a chart")
    table.set_defaults(run=_table)
    table.add_argument("dataset", metavar="DATASET", help="a name, or NAME@REVISION")
    table.add_argument("view", metavar="VIEW", nargs="?", help="leave out to list the views and their options")
    table.add_argument(
        "--where", metavar="COLUMN=VALUE", action="append", default=[], help="repeat a column for any of several values"
    )
    table.add_argument("--set", metavar="OPTION=VALUE", action="append", default=[], help="an option of the view")

    for command in (datasets, table):
        command.add_argument("--format", choices=["table", "csv", "json"], default="table")
    return parser


def _serve(arguments: argparse.Namespace) -> None:
    config = {"server.address": arguments.host}
    try:
        socket.create_server(
            (arguments.host, arguments.port or 0), family=socket.AF_INET6 if ":" in arguments.host else socket.AF_INET
        ).close()
    except (OSError, OverflowError) as error:
        raise UserError(
            f"Cannot listen on {arguments.host}:{arguments.port or 8501}: {error}. Try another --port or --host."
        ) from error
    if arguments.port:
        config["server.port"] = arguments.port
    if not (home() / "datasets").exists():
        # Builds the bundled datasets on another core while the server and the browser start. Pages report any problem.
        subprocess.Popen([sys.executable, __file__, "datasets"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # Streamlit looks for .streamlit/config.toml beside the script that it believes was started.
    sys.argv = [str(Path(__file__).with_name("app.py"))]
    from app import app

    # Spares the collector from walking every imported library in the middle of a page.
    gc.freeze()
    app.run(config=config)


def _datasets(arguments: argparse.Namespace) -> None:
    from analysis.catalog import dataset_table
    from data.formats import write_table

    table, problems = dataset_table()
    if table.empty:
        raise UserError(problems[0])
    write_table(table, arguments.format, sys.stdout)
    _notes(*problems)


def _table(arguments: argparse.Namespace) -> None:
    from analysis.catalog import open_dataset
    from analysis.registry import run_view, view_table
    from analysis.typed_filters import selection_from
    from data.formats import write_table

    name, _, revision = arguments.dataset.partition("@")
    dataset = open_dataset(name, revision or None)
    if arguments.view is None:
        write_table(view_table(dataset), arguments.format, sys.stdout)
        return
    selection = selection_from(dataset, _pairs(arguments.where, "--where", "gender=woman"))
    result = run_view(dataset, arguments.view, selection, dict(_pairs(arguments.set, "--set", "year=2021")))
    write_table(result.table, arguments.format, sys.stdout)
    _notes(*(f"{story.headline.removesuffix('.')}. {story.detail}".strip() for story in result.stories))
    _notes(result.warning, *result.caveats, *dataset.meta.notes[:1], result.source)


def _pairs(texts: list[str], flag: str, example: str) -> list[tuple[str, str]]:
    if malformed := [text for text in texts if "=" not in text]:
        raise UserError(f"{flag} {malformed[0]} has no value. Write it as in {flag} {example}.")
    return [(name.strip(), value.strip()) for name, _, value in (text.partition("=") for text in texts)]


def _notes(*notes: str) -> None:
    from data.formats import printable

    for note in filter(None, notes):
        print(printable(note), file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
