"""The commands that add, change or remove a dataset."""

import sys
from argparse import Namespace

import evenhand
from evenhand.commands.terminal import Commands, add_repeated, add_yes, confirm, notes, pairs, saved
from evenhand.data import study_folders


def add_commands(commands: Commands) -> None:
    default, *others = study_folders.names()
    importing = commands.add("import", _import, "make a dataset from a file of answers", "FILE")
    importing.add_argument("--study", help=", ".join([f"{default} (the default)", *others]))
    importing.add_argument("--name", required=True, help="the dataset's name; one in use gets a new revision")
    add_repeated(importing, "--map", "OURS=THEIRS", "what a column is; any new name makes it an attribute")
    add_repeated(importing, "--fold", "ATTRIBUTE:WRITTEN=GROUP", "what a spelling becomes")
    importing.add_argument("--model", default="", help="the model's name, if no column has it")
    importing.add_argument("--sheet", help="the sheet or table to read, if there are several")
    importing.add_argument("--encoding", metavar="CODEC", help="of a text file that is not UTF-8, such as mac_roman")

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


def _import(arguments: Namespace) -> None:
    folds: dict[str, dict[str, str]] = {}
    for written, becomes in pairs(arguments.fold, "--fold", "gender:1=woman"):
        attribute, _, spelling = written.partition(":")
        folds.setdefault(attribute.strip().lower(), {})[spelling.strip()] = becomes
    dataset = evenhand.load(
        arguments.file,
        name=arguments.name,
        study=arguments.study,
        columns=dict(pairs(arguments.map, "--map", "response=output")),
        fold=folds,
        model=arguments.model,
        sheet=arguments.sheet,
        encoding=arguments.encoding,
    )
    saved(dataset)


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
    saved(evenhand.merge(arguments.datasets, arguments.name))


def _reread(arguments: Namespace) -> None:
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
