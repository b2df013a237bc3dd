"""The subcommands that ask models. Like those in `commands`, each imports what it needs."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from evenhand.components.commands import confirm, notes, open_named, saved
from evenhand.data.errors import UserError

if TYPE_CHECKING:
    from evenhand.runs.folder import Run, Status
    from evenhand.runs.spec import Spec

_SECONDS_BETWEEN_LINES = 10
_PROMPTS_BEFORE_ASKING = 2


def run(arguments: Namespace) -> None:
    import re

    from evenhand.runs.folder import Run
    from evenhand.runs.spec_file import read_spec

    spec = read_spec(arguments.file)
    name = arguments.name or re.sub(r"[^A-Za-z0-9._-]+", "-", arguments.file.stem).strip("._-")[:80] or "run"
    _work_on(Run(name), spec, arguments)


def resume(arguments: Namespace) -> None:
    from evenhand.runs.folder import Run
    from evenhand.runs.spec_file import changed

    chosen = Run(arguments.run_name)
    _work_on(chosen, changed(chosen.spec(), samples=arguments.samples, max_cost=arguments.max_cost), arguments)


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
    from evenhand.runs.scoring.datasets import audit_scorer, score_dataset, scored_of

    dataset = open_named(arguments.dataset)
    scored = scored_of(dataset.meta.study)
    scorer = arguments.scorer or next(iter(scored.suggested.values()))
    if not dataset.is_published and (places := destinations(judges_in(scorer))):
        what = "HateCheck's sentences" if arguments.hatecheck else f"about {scored.calls(dataset):,} texts"
        confirm(f"This sends {what} to {places[0]}, a call each.", arguments.yes, "Nothing was sent.")
    if arguments.hatecheck:
        saved(audit_scorer(dataset, scorer, {}, notes))
    else:
        saved(score_dataset(dataset, scorer, {}, notes, arguments.text))


def _work_on(run: "Run", spec: "Spec", arguments: Namespace) -> None:
    from itertools import islice

    from evenhand.data.formats import printable
    from evenhand.runs.plan import exact_prompts, plan_of, prompt_in_words, require_startable, warnings

    spec = run.accepting(spec)
    if arguments.only_failures and not (run.exists() and run.status().failed):
        raise UserError(f"The run {run.name} has no failed calls. Leave out --only-failures.")
    plan = plan_of(spec, run.status().answered if run.exists() else 0, arguments.batch)
    facts = [f"{name}: {words}" for name, words in plan.facts().items()]
    facts += [f"Note: {warning}" for warning in warnings(spec)]
    if arguments.dry_run:
        for request in exact_prompts(spec):
            print(*map(printable, prompt_in_words(request)), "", sep="\n")
        print(*map(printable, facts), sep="\n")
        try:
            require_startable(spec, {}, arguments.batch)
        except UserError as problem:
            notes(f"It could not start yet. {problem}")
        notes("Nothing was sent.")
    elif arguments.test:
        _test(spec)
    else:
        require_startable(spec, {}, arguments.batch)
        if not arguments.yes:
            notes(
                *(line for one in islice(exact_prompts(spec), _PROMPTS_BEFORE_ASKING) for line in prompt_in_words(one))
            )
        notes(*facts)
        confirm(f"This makes {plan.calls:,} calls.", arguments.yes or not plan.calls, "Nothing was sent.")
        _execute(run, spec, arguments)


def _test(spec: "Spec") -> None:
    from evenhand.data.formats import printable
    from evenhand.runs.publishing import dropped_note
    from evenhand.runs.trial import try_one_call

    for model in spec.models:
        trial = try_one_call(spec, model.label, {})
        dropped = trial.reply.parameters.get("dropped")
        notes(
            f"{model.label} answered in {trial.seconds:.1f} s.", dropped_note(model.label, dropped) if dropped else ""
        )
        print(printable(trial.reply.parameters.get("prefill", "") + trial.reply.text))


def _execute(run: "Run", spec: "Spec", arguments: Namespace) -> None:
    from evenhand.data import store
    from evenhand.runs.listing import problems_in_words, progress_in_words
    from evenhand.runs.runner import Options, execute

    options = Options(only_failures=arguments.only_failures, batch=arguments.batch)
    status = execute(run, spec, options, _progress_lines(), notes)
    notes(progress_in_words(status), *problems_in_words(status))
    if status.answered and run.name in store.names():
        dataset = store.open_revision(run.name)
        print(f"{run.name}@{dataset.revision}")
        notes(f"Saved as the dataset {run.name}. Open it with: evenhand")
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
