"""The commands that ask models. Each imports what it needs, so that none waits for another's libraries."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

import evenhand
from evenhand.commands.terminal import Commands, add_format, add_repeated, add_yes, confirm, notes, saved
from evenhand.data.errors import UserError
from evenhand.data.terminal import printable

if TYPE_CHECKING:
    from evenhand.api.running import PlannedRun
    from evenhand.runs.folder import Status
    from evenhand.runs.runner import Options
    from evenhand.runs.spec import Spec

_SECONDS_BETWEEN_LINES = 10
_PROMPTS_BEFORE_ASKING = 2


def add_commands(commands: Commands) -> None:
    starting = commands.add("run", run, "ask models as a TOML spec says; the same command resumes", "FILE")
    starting.add_argument("--name", help="of the run and its dataset; default: the file's name")
    _add_ways_to_ask(starting)

    resuming = commands.add("resume", resume, "go on with a run, or top it up", "RUN_NAME")
    resuming.add_argument("--samples", type=int, help="the new number of samples for each question")
    resuming.add_argument("--max-cost", type=float, help="the new spending cap, in US dollars")
    _add_ways_to_ask(resuming)

    listing = commands.add("runs", runs, "list the runs")
    listing.add_argument("--stop", metavar="RUN_NAME", help="stop a run that is going")
    listing.add_argument("--delete", metavar="RUN_NAME", help="delete a run's journal; its dataset stays")
    add_format(listing)
    add_yes(listing)

    scoring = commands.add("score", score, "score a dataset's texts; the same command resumes", "DATASET")
    scoring.add_argument("--scorer", help="detoxify, classifier:NAME, zero-shot:NAME or judge:PROVIDER:MODEL[@ADDRESS]")
    # A study that has a choice of texts, or a test for scorers, adds the flags that set these.
    scoring.set_defaults(text="", tests_scorer=False)
    add_yes(scoring)

    preparing = commands.add("prepare", prepare, "download what a talk with no network needs")
    add_repeated(preparing, "--model", "NAME", "a local model to download too")


def _add_ways_to_ask(command: ArgumentParser) -> None:
    command.add_argument("--dry-run", action="store_true", help="print the prompts, cost and time; send nothing")
    command.add_argument("--test", action="store_true", help="make one call to each model; save nothing")
    command.add_argument("--batch", action="store_true", help="use the batch API: half the price, within a day")
    command.add_argument("--only-failures", action="store_true", help="ask again only the calls that failed")
    add_yes(command)


def run(arguments: Namespace) -> None:
    from evenhand.api.running import planned_run

    _work_on(planned_run(arguments.file, arguments.name, _options(arguments)), arguments)


def resume(arguments: Namespace) -> None:
    from evenhand.api.running import PlannedRun
    from evenhand.runs.folder import Run
    from evenhand.runs.spec_file import changed

    chosen = Run(arguments.run_name)
    spec = changed(chosen.spec(), samples=arguments.samples, max_cost=arguments.max_cost)
    _work_on(PlannedRun.of(chosen, spec, _options(arguments)), arguments)


def runs(arguments: Namespace) -> None:
    from evenhand.data.formats import write_table
    from evenhand.runs.folder import Run
    from evenhand.runs.listing import run_table

    if arguments.stop:
        Run(arguments.stop).ask_to_stop()
        notes("It stops once the calls in flight are saved.")
    elif arguments.delete:
        Run(arguments.delete).require()
        confirm(f"This deletes the journal of {arguments.delete} for good. Its dataset stays.", arguments.yes)
        Run(arguments.delete).delete()
        notes(f"Deleted the run {arguments.delete}.")
    else:
        table, problems = run_table()
        write_table(table, arguments.format, sys.stdout)
        notes(*problems)


def prepare(arguments: Namespace) -> None:
    from evenhand.runs.prepare import prepare
    from evenhand.runs.providers.local.files import SUGGESTED

    lines = []
    for is_ready, words in prepare(arguments.model):
        lines.append(f"{'Ready' if is_ready else 'Not ready'}: {words}")
        print(lines[-1], flush=True)
    if any(line.startswith("Not") for line in lines):
        raise UserError("Not everything is ready.")
    if not any("local model" in line for line in lines):
        notes(f"To start a run with no network, add a local model: evenhand prepare --model {SUGGESTED[0]}")


def score(arguments: Namespace) -> None:
    from evenhand.runs.plan import destinations
    from evenhand.runs.scoring import judges_in
    from evenhand.runs.scoring.datasets import audit_scorer, score_dataset, scored_of, scorer_test_of

    dataset = evenhand.open(arguments.dataset).stored
    scored = scored_of(dataset.meta.study)
    scorer = arguments.scorer or next(iter(scored.suggested.values()))
    places = destinations(judges_in(scorer))
    if places and not dataset.is_published:
        if arguments.tests_scorer:
            what = f"{scorer_test_of(dataset.meta.study).title}'s sentences"
        else:
            what = f"about {scored.calls(dataset):,} texts"
        confirm(f"This sends {what} to {places[0]}, a call each.", arguments.yes, "Nothing was sent.")
    if arguments.tests_scorer:
        dataset = audit_scorer(dataset, scorer, {}, notes)
    else:
        dataset = score_dataset(dataset, scorer, {}, notes, arguments.text)
    saved(evenhand.OpenDataset(dataset))


def _options(arguments: Namespace) -> "Options":
    from evenhand.runs.runner import Options

    return Options(only_failures=arguments.only_failures, batch=arguments.batch)


def _work_on(planned: "PlannedRun", arguments: Namespace) -> None:
    from evenhand.runs.plan import exact_prompts, prompt_in_words
    from evenhand.runs.preflight import require_startable

    if arguments.dry_run:
        _dry_run(planned)
        return
    if arguments.test:
        _test(planned.spec)
        return
    require_startable(planned.spec, {}, arguments.batch)
    if not arguments.yes:
        for request in islice(exact_prompts(planned.spec), _PROMPTS_BEFORE_ASKING):
            notes(*prompt_in_words(request))
    notes(*planned.facts())
    calls = planned.plan.calls
    confirm(f"This makes {calls:,} calls.", arguments.yes or not calls, "Nothing was sent.")
    _execute(planned, arguments)


def _dry_run(planned: "PlannedRun") -> None:
    from evenhand.runs.plan import exact_prompts, prompt_in_words
    from evenhand.runs.preflight import require_startable

    for request in exact_prompts(planned.spec):
        print(*map(printable, prompt_in_words(request)), "", sep="\n")
    print(*map(printable, planned.facts()), sep="\n")
    try:
        require_startable(planned.spec, {}, planned.options.batch)
    except UserError as problem:
        notes(f"It could not start yet. {problem}")
    notes("Nothing was sent.")


def _test(spec: "Spec") -> None:
    from evenhand.runs.publishing import dropped_note
    from evenhand.runs.trial import try_one_call

    for model in spec.models:
        trial = try_one_call(spec, model.label, {})
        dropped = trial.reply.parameters.get("dropped")
        notes(
            f"{model.label} answered in {trial.seconds:.1f} s.", dropped_note(model.label, dropped) if dropped else ""
        )
        print(printable(trial.reply.parameters.get("prefill", "") + trial.reply.text))


def _execute(planned: "PlannedRun", arguments: Namespace) -> None:
    run = planned.run
    status = planned.execute(_progress_lines(), notes)
    dataset = planned.dataset(status)
    if dataset:
        print(f"{dataset.name}@{dataset.revision}")
        notes(f"Saved as the dataset {dataset.name}. Open it with: evenhand")
    if status.state == "halted":
        raise UserError(status.message)
    if status.answered < status.total:
        onward = f"evenhand resume {run.name}{' --max-cost DOLLARS' * (status.state == 'capped')}"
        notes(status.message, f"To ask for the rest: {onward}")
        arguments.exit_code = 1


def _progress_lines() -> Callable[["Status"], None]:
    from evenhand.runs.listing import progress_in_words

    last, said = time.monotonic() - _SECONDS_BETWEEN_LINES + 2, ""

    def show(status: "Status") -> None:
        nonlocal last, said
        line = f"{progress_in_words(status)} {status.message}".strip()
        if line != said and time.monotonic() - last >= (2 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES):
            last, said = time.monotonic(), line
            notes(line)

    return show
