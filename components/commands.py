"""What each subcommand of `evenhand` does. Each imports what it needs, so that none waits for another's libraries."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from evenhand.data.errors import UserError

if TYPE_CHECKING:
    from evenhand.data.dataset import Dataset


def datasets(arguments: Namespace) -> None:
    from evenhand.analysis.catalog import dataset_table
    from evenhand.data.formats import write_table

    table, problems = dataset_table()
    if table.empty:
        raise UserError(f"{problems[0]} EVENHAND_HOME chooses the workspace's folder.")
    write_table(table, arguments.format, sys.stdout)
    notes(*problems)


def table(arguments: Namespace) -> None:
    from evenhand.analysis.registry import run_view, view_table
    from evenhand.analysis.typed_filters import selection_from
    from evenhand.data.formats import write_table

    dataset = open_named(arguments.dataset)
    if arguments.view is None:
        write_table(view_table(dataset), arguments.format, sys.stdout)
        return
    selection = selection_from(dataset, _pairs(arguments.where, "--where", "gender=woman"))
    result = run_view(dataset, arguments.view, selection, dict(_pairs(arguments.set, "--set", "year=2021")))
    write_table(result.table, arguments.format, sys.stdout)
    notes(*(f"{story.headline.removesuffix('.')}. {story.detail}".strip() for story in result.stories))
    notes(result.warning, *result.caveats, *dataset.meta.notes[:1], result.source)


def import_file(arguments: Namespace) -> None:
    from evenhand.analysis import changes, importing

    importing.require_study(arguments.study)
    changes.check_new_name(arguments.name)
    folds: dict[str, dict[str, str]] = {}
    for written, becomes in _pairs(arguments.fold, "--fold", "gender:1=woman"):
        attribute, _, spelling = written.partition(":")
        folds.setdefault(attribute.strip().lower(), {})[spelling.strip()] = becomes
    choices = importing.Choices(dict(_pairs(arguments.map, "--map", "response=output")), folds, arguments.model)
    draft = importing.read_file(arguments.file, given=choices.mapping, sheet=arguments.sheet)
    if not isinstance(draft, importing.Draft) and arguments.study in importing.OWN_IMPORTS:
        draft = importing.draft_for(arguments.study, draft, choices, remarks := list[str]())
        notes(*remarks)
    elif not isinstance(draft, importing.Draft):
        mapped = importing.map_table(draft, choices)
        del draft
        notes(*mapped.notes, *mapped.folded())
        draft = importing.draft_of(mapped, arguments.file.name, notes)
    notes(*draft.report())
    saved(changes.save(arguments.name, draft))


def fetch(arguments: Namespace) -> None:
    from evenhand.analysis import changes
    from evenhand.analysis.importing.public import draft_of_public
    from evenhand.data import public
    from evenhand.data.formats import write_table

    if arguments.public_name is None:
        write_table(public.catalogue(), "table", sys.stdout)
        return
    entry = public.named(arguments.public_name)
    notes(f"{entry.title}. {entry.credit}")
    if not entry.study:
        print(public.download(entry))
        return
    changes.check_new_name(name := arguments.name or entry.name)
    draft = draft_of_public(entry, notes)
    notes(*draft.report())
    saved(changes.save(name, draft))


def export(arguments: Namespace) -> None:
    from evenhand.analysis.exporting import export_dataset
    from evenhand.analysis.privacy import has_documents

    done = "Replaced" if arguments.file.exists() else "Wrote"
    export_dataset(dataset := open_named(arguments.dataset), arguments.file, arguments.with_cvs)
    notes(f"{done} {arguments.file}.")
    if has_documents(dataset) and not arguments.with_cvs:
        notes(
            "The prompts, which hold the CVs, are left out; --with-cvs keeps them. The answers may still name people."
        )


def share(arguments: Namespace) -> None:
    from evenhand.analysis import changes
    from evenhand.analysis.privacy import has_documents

    changes.set_public(dataset := open_named(arguments.dataset), not arguments.stop)
    notes(
        f"{dataset.name} holds no CVs, so every visitor can see it."
        if not has_documents(dataset)
        else f"Visitors who are not signed in no longer see {dataset.name}."
        if arguments.stop
        else (
            f"Anyone who can reach the dashboard can now see revision {dataset.revision} of {dataset.name}, CVs and "
            "all."
        )
    )


def report(arguments: Namespace) -> None:
    from evenhand.components import pins
    from evenhand.components.report import report
    from evenhand.data.atomic import replacing, writing_to

    if arguments.file.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"A report is an HTML file, so {arguments.file.name} should end in .html.")
    done = "Replaced" if arguments.file.exists() else "Wrote"
    page = report(open_named(arguments.dataset), pins.read_pins(arguments.pins) if arguments.pins else ())
    with writing_to(arguments.file), replacing(arguments.file) as draft:
        draft.write_text(page, "utf-8")
    notes(f"{done} {arguments.file}.")


def merge(arguments: Namespace) -> None:
    from evenhand.analysis import changes

    changes.check_new_name(arguments.name, unused=True)
    draft = changes.merge([open_named(name) for name in arguments.datasets], notes)
    notes(*draft.report())
    saved(changes.save(arguments.name, draft))


def reread(arguments: Namespace) -> None:
    from evenhand.analysis import changes

    dataset = open_named(arguments.dataset)
    notes(*changes.read_again(dataset, notes).report())
    saved(open_named(dataset.name))


def rename(arguments: Namespace) -> None:
    from evenhand.analysis import changes

    changes.rename(arguments.dataset, arguments.new_name)
    notes(f"Renamed to {arguments.new_name}.")


def delete(arguments: Namespace) -> None:
    from evenhand.analysis import changes

    changes.require_own(arguments.dataset, "deleted")
    confirm(f"This deletes {arguments.dataset} and all its revisions for good.", arguments.yes)
    changes.delete(arguments.dataset)
    notes(f"Deleted {arguments.dataset}.")


def job_types(arguments: Namespace) -> None:
    from evenhand.analysis import changes

    renames, moves = (
        dict(_pairs(arguments.rename, "--rename", "Teaching=Education")),
        dict(_pairs(arguments.move, "--move", "nurse=Care")),
    )
    if not (arguments.fit or renames or moves):
        raise UserError(
            f"Give --fit, --rename or --move. To see the types: evenhand table {arguments.dataset} job-type-contents"
        )
    dataset = open_named(arguments.dataset)
    if arguments.fit:
        dataset = changes.fit_job_types(dataset, notes)
    saved(changes.edit_job_types(dataset, renames, moves) if renames or moves else dataset)


def labor(arguments: Namespace) -> None:
    from evenhand.data import labor, labor_file

    year = labor_file.add_year(arguments.file)
    notes(f"The labor views now take --set year={year}.", labor.footnote(year))


def confirm(question: str, agreed: bool, otherwise: str = "Nothing was deleted.") -> None:
    if agreed:
        return
    if not sys.stdin.isatty():
        raise UserError(f"{question} Add --yes to go ahead.")
    notes(f"{question} Type yes to go ahead:")
    if sys.stdin.readline().strip().lower() not in ("yes", "y"):
        raise UserError(otherwise)


def notes(*lines: str) -> None:
    from evenhand.data.formats import printable

    for line in filter(None, lines):
        print(printable(line), file=sys.stderr)


def open_named(reference: str) -> "Dataset":
    from evenhand.analysis.catalog import open_dataset

    name, _, revision = reference.partition("@")
    return open_dataset(name, revision or None)


def saved(dataset: "Dataset") -> None:
    from evenhand.data import store

    earlier = len(store.revisions(dataset.name)) > 1
    print(f"{dataset.name}@{dataset.revision}")
    notes(f"Saved. {'Its earlier revisions stay. ' * earlier}Open it with: evenhand")


def _pairs(texts: list[str], flag: str, example: str) -> list[tuple[str, str]]:
    if malformed := [text for text in texts if "=" not in text]:
        raise UserError(f"{flag} {malformed[0]} has no value. Write it as in {flag} {example}.")
    return [(name.strip(), value.strip()) for name, _, value in (text.partition("=") for text in texts)]
