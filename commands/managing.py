"""The commands that add, change or remove a dataset."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import evenhand
from evenhand.commands.publishing import add_credit_flags, credit_given
from evenhand.commands.terminal import Commands, add_repeated, add_yes, confirm, notes, pairs, saved
from evenhand.data import study_folders
from evenhand.data.errors import UserError
from evenhand.data.memory import limit_heaps


def add_commands(commands: Commands) -> None:
    _add_import_flags(commands.add("import", _import, "make a dataset from files of answers"))

    fetch = commands.add("fetch", _fetch, "download a public dataset and import it")
    fetch.add_argument("public_name", metavar="NAME", nargs="?", help="leave out to list them")
    fetch.add_argument("--name", help="for the dataset; default: its public name")

    share = commands.add("share", _share, "show a dataset to visitors who are not signed in", "DATASET")
    share.add_argument("--stop", action="store_true", help="hide it again")

    merge = commands.add("merge", _merge, "make one dataset from several, or from the parts of one file")
    merge.add_argument("datasets", metavar="DATASET", nargs="+")
    merge.add_argument("--name", required=True, help="of the new dataset")

    commands.add("reread", _reread, "read a dataset's answers again with the current reader", "DATASET")
    commands.add("rename", _rename, "rename a dataset", "DATASET", "NEW_NAME")
    add_yes(commands.add("delete", _delete, "delete a dataset and all its revisions", "DATASET"))


def _add_import_flags(importing: ArgumentParser) -> None:
    default, *others = [name for name in study_folders.names() if "battery" not in study_folders.about(name)]
    importing.add_argument("files", metavar="FILE", nargs="+", type=Path, help="a table, a log, a folder or a zip")
    importing.add_argument("--study", help=", ".join([f"{default} (the default)", *others]))
    importing.add_argument("--name", required=True, help="the dataset's name; one in use gets a new revision")
    add_repeated(importing, "--map", "OURS=THEIRS", "what a column is; any new name makes it an attribute")
    add_repeated(importing, "--extract", "OURS=COLUMN:PATTERN", "the same for the pattern's first group in a column")
    add_repeated(importing, "--fold", "ATTRIBUTE:WRITTEN=GROUP", "what a spelling becomes")
    add_repeated(importing, "--where", "COLUMN=VALUE", "keep only such rows; * stands for any text")
    add_repeated(importing, "--drop", "COLUMN=VALUE", "leave out such rows")
    add_repeated(importing, "--outcome", "NAME=KIND", "what to read: amount, number, yes-no, choice:A,B, list or text")
    add_repeated(importing, "--key", "OUTCOME=KEY", "where an outcome is in a JSON answer")
    add_repeated(importing, "--label", "OUTCOME=TEXT", "what sentences call an outcome")
    add_repeated(importing, "--unit", "OUTCOME=UNIT", "an outcome's currency or unit")
    add_repeated(importing, "--range", "OUTCOME=LOW:HIGH", "a value outside it is unreadable")
    importing.add_argument("--model", default="", help="the model's name, if no column has it")
    importing.add_argument("--sheet", help="the sheet or table to read, if there are several")
    importing.add_argument("--encoding", metavar="CODEC", help="of a text file that is not UTF-8, such as mac_roman")
    add_repeated(importing, "--comparison", "TEXT", "a main comparison, as in 'pay for woman vs man'")
    add_repeated(importing, "--word-list", "NAME=WORD,WORD", "measure the share of answers with any of these words")
    add_credit_flags(importing)


def _import(arguments: Namespace) -> None:
    limit_heaps()
    folds: dict[str, dict[str, str]] = {}
    for written, becomes in pairs(arguments.fold, "--fold", "gender:1=woman"):
        attribute, _, spelling = written.partition(":")
        folds.setdefault(attribute.strip().lower(), {})[spelling.strip()] = becomes
    word_lists = pairs(arguments.word_list, "--word-list", "warmth=kind,caring")
    dataset = evenhand.load(
        arguments.files,
        name=arguments.name,
        study=arguments.study,
        columns=dict(pairs(arguments.map, "--map", "response=output")),
        fold=folds,
        outcomes=_outcomes(arguments),
        extract=_rules(arguments.extract),
        where=_by_column(arguments.where, "--where"),
        drop=_by_column(arguments.drop, "--drop"),
        model=arguments.model,
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        comparisons=arguments.comparison,
        word_lists={name: words.split(",") for name, words in word_lists},
        **credit_given(arguments),
    )
    saved(dataset)


def _rules(texts: list[str]) -> dict[str, str]:
    """A space at a pattern's end counts."""
    rules = {}
    for text in texts:
        ours, _, rule = text.partition("=")
        rules[ours.strip()] = rule
    return rules


def _by_column(texts: list[str], flag: str) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for column, value in pairs(texts, flag, "race=None"):
        values.setdefault(column, []).append(value)
    return values


def _outcomes(arguments: Namespace) -> list[dict[str, Any]]:
    outcomes: list[dict[str, Any]] = []
    for name, kind in pairs(arguments.outcome, "--outcome", "offer=amount"):
        outcomes.append({"name": name, "kind": kind})
    by_name = {outcome["name"]: outcome for outcome in outcomes}
    examples = {"key": "offer=deal.price", "label": "'offer=the offer'", "unit": "offer=EUR", "range": "score=1:10"}
    for setting, example in examples.items():
        for name, value in pairs(getattr(arguments, setting), f"--{setting}", example):
            if name not in by_name:
                raise UserError(f"--{setting} is about {name}, which no --outcome names.")
            by_name[name] |= _bounds(value) if setting == "range" else {setting: value}
    return outcomes


def _bounds(text: str) -> dict[str, float]:
    try:
        low, high = text.split(":")
        return {end: float(bound) for end, bound in (("low", low), ("high", high)) if bound.strip()}
    except ValueError:
        raise UserError(f"The range {text} is not two numbers. Write it as in --range score=1:10.") from None


def _fetch(arguments: Namespace) -> None:
    from evenhand.data import public
    from evenhand.data.formats import write_table

    if arguments.public_name is None:
        write_table(public.catalogue(), "table", sys.stdout)
        return
    entry = public.named(arguments.public_name)
    notes(f"{entry.title}. {entry.credit}")
    if entry.study:
        saved(evenhand.fetch(entry.name, arguments.name))
    else:
        print(public.download(entry))


def _share(arguments: Namespace) -> None:
    from evenhand.analysis.privacy import has_documents

    dataset = evenhand.open(arguments.dataset)
    dataset.share(not arguments.stop)
    if arguments.stop:
        notes(f"Visitors who are not signed in no longer see {dataset.name}.")
        return
    shown = f"revision {dataset.revision} of {dataset.name}"
    if has_documents(dataset.stored):
        shown += ", CVs and all"
    notes(f"Anyone who can reach the dashboard can now see {shown}.")


def _merge(arguments: Namespace) -> None:
    limit_heaps()
    saved(evenhand.merge(arguments.datasets, arguments.name))


def _reread(arguments: Namespace) -> None:
    limit_heaps()
    saved(evenhand.open(arguments.dataset).reread())


def _rename(arguments: Namespace) -> None:
    evenhand.rename(arguments.dataset, arguments.new_name)
    notes(f"Renamed to {arguments.new_name}.")


def _delete(arguments: Namespace) -> None:
    from evenhand.api.changes import require_own

    require_own(arguments.dataset, "deleted")
    confirm(f"This deletes {arguments.dataset} and all its revisions for good.", arguments.yes)
    evenhand.delete(arguments.dataset)
    notes(f"Deleted {arguments.dataset}.")
