"""The evenhand command. Results go to standard output; notes and errors go to standard error."""

import argparse
import io
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from evenhand.components import commands, run_commands, startup
from evenhand.data.errors import UserError
from evenhand.data.workspace import READ_ONLY, home

_BUILD_FIRST = (
    "import gc; gc.disable(); from evenhand.analysis import catalog; catalog.open_dataset(catalog.dataset_names()[0])"
)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A prompt or an answer may hold any character, whatever the locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except UserError as error:
        commands.notes(str(error))
        return 2
    except BrokenPipeError:
        # `| head` has all it wants. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return int(arguments.exit_code)


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="evenhand",
        description="Does a language model treat people differently? With no command, opens the dashboard.",
    )
    root.set_defaults(run=_serve, port=None, host="localhost", read_only=False, exit_code=0)
    subparsers = root.add_subparsers(title="commands", metavar="COMMAND")

    def command(
        name: str, run: Callable[[argparse.Namespace], None], summary: str, *operands: str
    ) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(run=run)
        for operand in operands:
            subparser.add_argument(operand.lower(), metavar=operand, type=Path if operand == "FILE" else str)
        return subparser

    def repeated(subparser: argparse.ArgumentParser, flag: str, form: str, summary: str) -> None:
        subparser.add_argument(flag, metavar=form, action="append", default=[], help=summary)

    serve = command("serve", _serve, "open the dashboard")
    serve.add_argument("--port", type=int, help="default: 8501, or the next free one")
    serve.add_argument(
        "--host", default="localhost", help="the address to listen on; any but localhost is read-only without sign-in"
    )
    serve.add_argument("--read-only", action="store_true", help="let no visitor add or change a dataset")

    datasets = command("datasets", commands.datasets, "list the datasets")
    table = command("table", commands.table, "print the table behind a chart", "DATASET")
    table.add_argument("view", metavar="VIEW", nargs="?", help="leave out to list the views and their options")
    repeated(table, "--where", "COLUMN=VALUE", "repeat a column for any of several values")
    repeated(table, "--set", "OPTION=VALUE", "an option of the view")

    running = command("run", run_commands.run, "ask models as a TOML spec says; the same command resumes", "FILE")
    running.add_argument("--name", help="of the run and its dataset; default: the file's name")
    resume = command("resume", run_commands.resume, "go on with a run, or top it up", "RUN_NAME")
    resume.add_argument("--samples", type=int, help="the new number of samples for each question")
    resume.add_argument("--max-cost", type=float, help="the new spending cap, in US dollars")
    for asking in (running, resume):
        asking.add_argument("--dry-run", action="store_true", help="print the prompts, cost and time; send nothing")
        asking.add_argument("--test", action="store_true", help="make one call to each model; save nothing")
        asking.add_argument("--batch", action="store_true", help="use the batch API: half the price, within a day")
        asking.add_argument("--only-failures", action="store_true", help="ask again only the calls that failed")
    runs = command("runs", run_commands.runs, "list the runs")
    runs.add_argument("--stop", metavar="RUN_NAME", help="stop a run that is going")
    runs.add_argument("--delete", metavar="RUN_NAME", help="delete a run's journal; its dataset stays")
    score = command("score", run_commands.score, "score a dataset's texts; the same command resumes", "DATASET")
    score.add_argument("--scorer", help="detoxify, classifier:NAME, zero-shot:NAME or judge:PROVIDER:MODEL[@ADDRESS]")
    score.add_argument("--text", default="", help="for toxicity: continuation (the default) or sentence")
    score.add_argument("--hatecheck", action="store_true", help="download HateCheck and test the scorer on it instead")
    prepare = command("prepare", run_commands.prepare, "download what a talk with no network needs")
    repeated(prepare, "--model", "NAME", "a local model to download too")
    for printing in (datasets, table, runs):
        printing.add_argument("--format", choices=["table", "csv", "json"], default="table", help="table, csv or json")

    importing = command("import", commands.import_file, "make a dataset from a file of answers", "FILE")
    importing.add_argument("--study", default="jobs", help="jobs (the default), hiring, toxicity or reports")
    importing.add_argument("--name", required=True, help="the dataset's name; one in use gets a new revision")
    repeated(importing, "--map", "OURS=THEIRS", "what a column is; any new name makes it an attribute")
    repeated(importing, "--fold", "ATTRIBUTE:WRITTEN=GROUP", "what a spelling becomes")
    importing.add_argument("--model", default="", help="the model's name, if no column has it")
    importing.add_argument("--sheet", help="the sheet or table to read, if there are several")
    fetch = command("fetch", commands.fetch, "download a public dataset and import it")
    fetch.add_argument("public_name", metavar="NAME", nargs="?", help="leave out to list them")
    fetch.add_argument("--name", help="for the dataset; default: its public name")
    export = command(
        "export", commands.export, "write a dataset as .csv, .xlsx, .jsonl, .parquet or .duckdb", "DATASET", "FILE"
    )
    export.add_argument("--with-cvs", action="store_true", help="keep the text of CVs and applications")
    share = command("share", commands.share, "show a dataset with CVs to visitors who are not signed in", "DATASET")
    share.add_argument("--stop", action="store_true", help="hide it again")
    report = command("report", commands.report, "write the findings as one HTML file", "DATASET", "FILE")
    report.add_argument(
        "--pins", type=Path, metavar="FILE", help="charts saved on the Present page; default: the usual"
    )

    merge = command("merge", commands.merge, "make one dataset with the models of several")
    merge.add_argument("datasets", metavar="DATASET", nargs="+")
    merge.add_argument("--name", required=True, help="of the new dataset")
    command("reread", commands.reread, "read a dataset's answers again with the current reader", "DATASET")
    command("rename", commands.rename, "rename a dataset", "DATASET", "NEW_NAME")
    delete = command("delete", commands.delete, "delete a dataset and all its revisions", "DATASET")
    for asking in (running, resume, runs, score, delete):
        asking.add_argument("--yes", action="store_true", help="do not ask")
    types = command("job-types", commands.job_types, "fit or edit a dataset's job types", "DATASET")
    types.add_argument("--fit", action="store_true", help="fit them with BERTopic (needs the ml extra)")
    repeated(types, "--rename", "TYPE=NEW_NAME", "rename a type")
    repeated(types, "--move", "TITLE=TYPE", "move a title to another type")
    command("labor", commands.labor, "add a year of labor figures from the Bureau's table 39", "FILE")
    return root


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
    if arguments.read_only:
        os.environ[READ_ONLY] = "1"
    if arguments.port:
        config["server.port"] = arguments.port
    # Builds the first dataset on another core while the server and the browser start. Pages report any problem.
    building = None if (home() / "datasets").exists() else _build_first()
    # Streamlit looks for .streamlit/config.toml beside the script that it believes was started.
    sys.argv = [str(Path(__file__).with_name("app.py"))]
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
    from evenhand.analysis.catalog import dataset_names, open_dataset
    from evenhand.analysis.registry import run_view

    if building:
        building.wait()
    with suppress(UserError):
        run_view(open_dataset(dataset_names()[0]), "scan")
