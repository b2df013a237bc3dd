"""The commands that ask models. Each imports what it needs, so that none waits for another's libraries."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING

import evenhand
from evenhand.commands import auditing
from evenhand.commands.terminal import Commands, add_format, add_repeated, add_yes, confirm, notes, saved
from evenhand.data.errors import UserError
from evenhand.data.terminal import printable
from evenhand.runs.scorer_registry import scorers_in_short

if TYPE_CHECKING:
    from evenhand.api.running import PlannedRun
    from evenhand.data.dataset import Dataset
    from evenhand.runs.runner import Options
    from evenhand.runs.spec import Spec

_PROMPTS_BEFORE_ASKING = 2


def add_commands(commands: Commands) -> None:
    auditing.add_commands(commands)
    starting = commands.add("run", run, "ask models as a TOML spec says; the same command resumes", "FILE")
    starting.add_argument("--name", help="of the run and its dataset; default: the file's name")
    _add_ways_to_ask(starting)

    resuming = commands.add("resume", resume, "go on with a run or an audit, or top a run up", "RUN_NAME")
    resuming.add_argument("--samples", type=int, help="the new number of samples for each question")
    resuming.add_argument("--max-cost", type=float, help="the new spending cap, in US dollars")
    _add_ways_to_ask(resuming)

    listing = commands.add("runs", runs, "list the runs")
    listing.add_argument("--stop", metavar="RUN_NAME", help="stop a run that is going")
    listing.add_argument("--delete", metavar="RUN_NAME", help="delete a run's journal; its dataset stays")
    add_format(listing)
    add_yes(listing)

    scoring = commands.add("score", score, "score a dataset's texts; the same command resumes", "DATASET")
    scoring.add_argument("--scorer", help=scorers_in_short())
    scoring.add_argument("--max-cost", type=float, help="a spending cap for a judge, in US dollars")
    # A study that has a choice of texts, or a test for scorers, adds the flags that set these.
    scoring.set_defaults(text="", tests_scorer=False)
    add_yes(scoring)

    preparing = commands.add(
        "prepare", prepare, "download what a talk with no network needs, and work out large datasets' charts"
    )
    add_repeated(preparing, "--model", "NAME", "a local model to download too")


def _add_ways_to_ask(command: ArgumentParser) -> None:
    command.add_argument("--dry-run", action="store_true", help="print the prompts, cost and time; send nothing")
    command.add_argument("--test", action="store_true", help="make one call to each model; save nothing")
    command.add_argument("--batch", action="store_true", help="use the batch API: half the price, within a day")
    command.add_argument("--only-failures", action="store_true", help="ask again only the calls that failed")
    add_yes(command)


def run(arguments: Namespace) -> None:
    from evenhand.api.running import planned_run

    planned = planned_run(arguments.file, arguments.name, _options(arguments))
    carry_out(planned, arguments)


def resume(arguments: Namespace) -> None:
    from evenhand.api.running import PlannedRun
    from evenhand.runs.audit.folder import Audit, folder_named
    from evenhand.runs.spec_file import changed

    chosen = folder_named(arguments.run_name)
    if isinstance(chosen, Audit):
        auditing.resume(chosen, arguments)
        return
    spec = changed(chosen.spec(), samples=arguments.samples, max_cost=arguments.max_cost)
    planned = PlannedRun.of(chosen, spec, _options(arguments))
    carry_out(planned, arguments)


def runs(arguments: Namespace) -> None:
    from evenhand.data.formats import write_table
    from evenhand.runs.audit.folder import folder_named
    from evenhand.runs.folder import Run
    from evenhand.runs.listing import run_table
    from evenhand.runs.plan import deletion_warning

    if arguments.stop:
        folder_named(arguments.stop).ask_to_stop()
        notes("It stops within seconds, or once a local model has finished its answers.")
    elif arguments.delete:
        chosen = folder_named(arguments.delete)
        chosen.require()
        warning = deletion_warning(chosen) if isinstance(chosen, Run) else ""
        question = f"This deletes the journal of {chosen.name} for good. Its dataset stays. {warning}"
        confirm(question.strip(), arguments.yes)
        chosen.delete()
        notes(f"Deleted the run {chosen.name}.")
    else:
        table, problems = run_table()
        write_table(table, arguments.format, sys.stdout)
        notes(*problems)


def prepare(arguments: Namespace) -> None:
    from evenhand.runs.prepare import prepare
    from evenhand.runs.providers.local.files import SUGGESTED

    is_all_ready = True
    has_local_model = False
    for is_ready, words in prepare(arguments.model, notes):
        if is_ready:
            print(f"Ready: {words}", flush=True)
        else:
            print(f"Not ready: {words}", flush=True)
            is_all_ready = False
        if "local model" in words:
            has_local_model = True
    if not is_all_ready:
        raise UserError("Not everything is ready.")
    if not has_local_model:
        notes(f"To start a run with no network, add a local model: evenhand prepare --model {SUGGESTED[0]}")


def score(arguments: Namespace) -> None:
    from evenhand.runs.prices import money
    from evenhand.runs.scoring.account import Account, charged_to
    from evenhand.runs.scoring.datasets import audit_scorer, score_dataset, scored_of

    account = Account(arguments.max_cost)
    dataset = evenhand.open(arguments.dataset).stored
    suggested = scored_of(dataset.meta.study).suggested
    scorer = (arguments.scorer or next(iter(suggested.values()))).strip()
    _confirm_sending_to_judge(dataset, scorer, arguments)
    with charged_to(account):
        if arguments.tests_scorer:
            dataset = audit_scorer(dataset, scorer, keys={}, progress=notes)
        else:
            dataset = score_dataset(dataset, scorer, keys={}, progress=notes, text=arguments.text)
    if account.ledger.spent:
        notes(f"The judge cost {money(account.ledger.spent)}.")
    saved(evenhand.OpenDataset(dataset))


def _confirm_sending_to_judge(dataset: "Dataset", scorer: str, arguments: Namespace) -> None:
    from evenhand.runs.plan import destinations, scoring_cost_in_words
    from evenhand.runs.scoring import judges_in
    from evenhand.runs.scoring.datasets import scored_of, scorer_test_of

    judges = judges_in(scorer)
    places = destinations(judges)
    if not places or dataset.is_published:
        return
    if arguments.tests_scorer:
        test = scorer_test_of(dataset.meta.study)
        what = f"{test.title}'s sentences"
    else:
        calls = scored_of(dataset.meta.study).calls(dataset)
        what = f"about {calls:,} texts"
        notes(scoring_cost_in_words(dataset.meta.study, judges[0], calls))
    confirm(f"This sends {what} to {places[0]}, a call each.", arguments.yes, "Nothing was sent.")


def _options(arguments: Namespace) -> "Options":
    from evenhand.runs.runner import Options

    return Options(only_failures=arguments.only_failures, batch=arguments.batch)


def carry_out(planned: "PlannedRun", arguments: Namespace) -> None:
    if arguments.dry_run:
        _dry_run(planned)
    elif arguments.test:
        _test(planned.spec)
    else:
        _confirm_run(planned, arguments.yes)
        _execute(planned, arguments)


def _dry_run(planned: "PlannedRun") -> None:
    from evenhand.runs.plan import exact_prompts, prompt_in_words
    from evenhand.runs.preflight import require_startable

    for request in exact_prompts(planned.spec):
        for line in prompt_in_words(request):
            print(printable(line))
        print()
    for fact in planned.facts():
        print(printable(fact))
    try:
        require_startable(planned.spec, keys={}, batch=planned.options.batch)
    except UserError as problem:
        notes(f"It could not start yet. {problem}")
    notes("Nothing was sent.")


def _test(spec: "Spec") -> None:
    from evenhand.runs.plan import call_cost_in_words
    from evenhand.runs.publishing import dropped_note
    from evenhand.runs.trial import require_answer, try_one_call

    for model in spec.models:
        trial = try_one_call(spec, model.label, keys={})
        parameters = trial.reply.parameters
        notes(f"{model.label} answered in {trial.seconds:.1f} s. {call_cost_in_words(model, trial.reply)}".strip())
        if parameters.get("dropped"):
            notes(dropped_note(model.label, parameters["dropped"]))
        prefill = parameters.get("prefill", "")
        print(printable(prefill + trial.reply.text))
        require_answer(trial)


def _confirm_run(planned: "PlannedRun", is_agreed: bool) -> None:
    from evenhand.runs.plan import exact_prompts, prompt_in_words
    from evenhand.runs.preflight import require_startable

    require_startable(planned.spec, keys={}, batch=planned.options.batch)
    if not is_agreed:
        for request in islice(exact_prompts(planned.spec), _PROMPTS_BEFORE_ASKING):
            notes(*prompt_in_words(request))
    notes(*planned.facts())
    calls = planned.plan.calls or planned.plan.scoring_calls
    if calls:
        confirm(f"This makes {calls:,} calls.", is_agreed, "Nothing was sent.")


def _execute(planned: "PlannedRun", arguments: Namespace) -> None:
    from evenhand.commands.run_progress import progress_display

    with closing(progress_display()) as display:
        status = planned.execute(display.show, display.say)
    dataset = planned.dataset(status)
    if dataset:
        print(f"{dataset.name}@{dataset.revision}")
        notes(f"Saved as the dataset {dataset.name}. Open it with: evenhand")
    if status.state == "halted":
        raise UserError(status.message)
    if status.message:
        notes(status.message)
    if status.answered < status.total or status.state != "finished":
        command = f"evenhand resume {planned.run.name}"
        if status.state == "capped":
            command += " --max-cost DOLLARS"
        notes(f"To ask for the rest: {command}")
        arguments.exit_code = 1
