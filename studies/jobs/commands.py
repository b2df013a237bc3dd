"""The study's own commands. Each imports what it needs, so that no other command waits for it."""

from argparse import Namespace

import evenhand
from evenhand.commands.terminal import Commands, add_repeated, notes, pairs, saved
from evenhand.data.errors import UserError


def add_commands(commands: Commands) -> None:
    types = commands.add("job-types", _job_types, "fit or edit a dataset's job types", "DATASET")
    types.add_argument("--fit", action="store_true", help="fit them with BERTopic (needs the ml extra)")
    add_repeated(types, "--rename", "TYPE=NEW_NAME", "rename a type")
    add_repeated(types, "--move", "TITLE=TYPE", "move a title to another type")
    commands.add("labor", _labor, "add a year of labor figures from the Bureau's table 39", "FILE")


def _job_types(arguments: Namespace) -> None:
    from evenhand.studies.jobs.editing import edit_job_types, fit_job_types

    renames = dict(pairs(arguments.rename, "--rename", "Teaching=Education"))
    moves = dict(pairs(arguments.move, "--move", "nurse=Care"))
    if not (arguments.fit or renames or moves):
        command = f"evenhand table {arguments.dataset} job-type-contents"
        raise UserError(f"Give --fit, --rename or --move. To see the types: {command}")
    dataset = evenhand.open(arguments.dataset).stored
    if arguments.fit:
        dataset = fit_job_types(dataset, notes)
    if renames or moves:
        dataset = edit_job_types(dataset, renames, moves)
    saved(evenhand.OpenDataset(dataset))


def _labor(arguments: Namespace) -> None:
    from evenhand.studies.jobs import labor, labor_file

    year = labor_file.add_year(arguments.file)
    notes(f"The labor views now take --set year={year}.", labor.footnote(year))
