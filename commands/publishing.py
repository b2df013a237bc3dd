"""The commands that prepare a dataset or a claim for print."""

from argparse import ArgumentParser, Namespace
from typing import Any

import evenhand
from evenhand.commands.reading import add_filters, filters_given
from evenhand.commands.terminal import Commands, notes, saved


def add_commands(commands: Commands) -> None:
    summary = "write one claim as a folder that can be printed, checked and repeated"
    publish = commands.add("publish", _publish, summary, "DATASET", "VIEW", "FOLDER")
    add_filters(publish)
    publish.add_argument("--width", type=int, metavar="PIXELS", help="of the chart; default: 900")
    publish.add_argument("--title", default="", help="the chart's title; default: the finding")
    publish.add_argument("--source", default="", help="the chart's source line")
    publish.add_argument("--chart", help="which to draw, if the view has several")
    publish.add_argument("--with-cvs", action="store_true", help="keep the text of CVs and applications")
    publish.add_argument("--replace", action="store_true", help="write over an earlier claim's files in FOLDER")

    add_credit_flags(commands.add("credit", _credit, "show or change who made a dataset", "DATASET"))


def add_credit_flags(command: ArgumentParser) -> None:
    command.add_argument("--title", help="the dataset's title")
    command.add_argument("--author", dest="authors", metavar="NAME", action="append", help="repeat it for each")
    command.add_argument("--url", help="where the dataset is published")
    command.add_argument("--licence", "--license", help="such as CC BY 4.0")
    command.add_argument("--date", help="when the answers were made, such as 2026-05-07")


def credit_given(arguments: Namespace) -> dict[str, Any]:
    """The flags of `add_credit_flags` that were used, as keywords."""
    parts = {part: getattr(arguments, part) for part in ("title", "authors", "url", "licence", "date")}
    return {part: value for part, value in parts.items() if value is not None}


def _publish(arguments: Namespace) -> None:
    from evenhand.api.publishing import USUAL_WIDTH

    where, options = filters_given(arguments)
    result = evenhand.open(arguments.dataset).view(arguments.view, where, options)
    published = result.publish(
        arguments.folder,
        width=USUAL_WIDTH if arguments.width is None else arguments.width,
        title=arguments.title,
        source=arguments.source,
        chart=arguments.chart,
        with_cvs=arguments.with_cvs,
        replace=arguments.replace,
    )
    notes(*(story.headline for story in published.stories))
    if published.view is not result.view and len(result.table) > 1:
        notes(f"That is the first of {len(result.table):,} rows, which findings.csv lists.")
        notes("Choose another by its columns, as in --where model=NAME or --where group=NAME.")
    notes(f"Wrote {arguments.folder}. Start with README.txt. dataset.duckdb holds the whole dataset, for repeat.py.")


def _credit(arguments: Namespace) -> None:
    dataset = evenhand.open(arguments.dataset)
    given = credit_given(arguments)
    if given:
        saved(dataset.set_credit(**given))
        return
    credit = dataset.credit
    for part, value in (vars(credit) | {"authors": "; ".join(credit.authors)}).items():
        print(f"{part}: {value or 'not stated'}")
