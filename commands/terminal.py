"""What all commands share: adding one to the parser, and speaking to the user. This imports nothing heavy."""

import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evenhand.data.errors import UserError
from evenhand.data.terminal import say_on_terminal

if TYPE_CHECKING:
    from evenhand.api.datasets import OpenDataset


@dataclass(frozen=True)
class Commands:
    """A study adds its own in `add_commands`, in its module `commands`."""

    subparsers: "_SubParsersAction[ArgumentParser]"

    def add(self, name: str, run: Callable[[Namespace], None], summary: str, *operands: str) -> ArgumentParser:
        command = self.subparsers.add_parser(name, help=summary, description=summary)
        command.set_defaults(run=run)
        for operand in operands:
            command.add_argument(operand.lower(), metavar=operand, type=Path if operand == "FILE" else str)
        return command

    def named(self, name: str) -> ArgumentParser:
        return self.subparsers.choices[name]


def add_repeated(command: ArgumentParser, flag: str, form: str, summary: str) -> None:
    command.add_argument(flag, metavar=form, action="append", default=[], help=summary)


def add_format(command: ArgumentParser) -> None:
    command.add_argument("--format", choices=["table", "csv", "json"], default="table", help="table, csv or json")


def add_yes(command: ArgumentParser) -> None:
    command.add_argument("--yes", action="store_true", help="do not ask")


def pairs(texts: list[str], flag: str, example: str) -> list[tuple[str, str]]:
    """The NAME=VALUE of each use of a repeated flag."""
    found = []
    for text in texts:
        name, sign, value = text.partition("=")
        if not sign:
            raise UserError(f"{flag} {text} has no value. Write it as in {flag} {example}.")
        found.append((name.strip(), value.strip()))
    return found


def confirm(question: str, agreed: bool, otherwise: str = "Nothing was deleted.") -> None:
    if agreed:
        return
    if not sys.stdin.isatty():
        raise UserError(f"{question} Add --yes to go ahead.")
    notes(f"{question} Type yes to go ahead:")
    if sys.stdin.readline().strip().lower() not in ("yes", "y"):
        raise UserError(otherwise)


def notes(*lines: str) -> None:
    for line in lines:
        say_on_terminal(line)


def saved(dataset: "OpenDataset") -> None:
    from evenhand.data import store

    print(f"{dataset.name}@{dataset.revision}")
    if len(store.revisions(dataset.name)) > 1:
        notes("Saved. Its earlier revisions stay. Open it with: evenhand")
    else:
        notes("Saved. Open it with: evenhand")
