"""Works on a run until it is finished or stopped, then saves what it has as a dataset. It knows no user interface."""

import asyncio
import signal
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from evenhand.data.atomic import writing_to
from evenhand.data.errors import UserError
from evenhand.runs.batches import Batches
from evenhand.runs.folder import Run, Status
from evenhand.runs.keys import Keys
from evenhand.runs.ledger import UNASKED
from evenhand.runs.live import LiveCalls
from evenhand.runs.plan import require_startable
from evenhand.runs.providers import open_provider
from evenhand.runs.publishing import NotScored, publish
from evenhand.runs.spec import Spec
from evenhand.runs.work import Work

_TICK = 0.25
_TICKS_IN_PACE = 240


@dataclass(frozen=True)
class Options:
    keys: Keys = field(default_factory=dict, repr=False)
    """Beside those in the environment."""
    only_failures: bool = False
    batch: bool = False


def execute(
    run: Run,
    spec: Spec,
    options: Options | None = None,
    watch: Callable[[Status], None] = lambda _: None,
    say: Callable[[str], None] = lambda _: None,
) -> Status:
    """Starts the run, or resumes it. `watch` gets its status a few times a second."""
    options = options or Options()
    require_startable(spec, options.keys, options.batch)
    with run.taken():
        spec = run.accepting(spec)
        run.save_spec(spec)
        run.report(Status("running", sum(spec.stage_calls), "Starting.").with_counts(run.ledger()))
        try:
            with writing_to(run.folder):
                status = asyncio.run(_work_on(run, spec, options, watch, say))
        except UserError as error:
            status = Status("halted", sum(spec.stage_calls), str(error)).with_counts(run.ledger())
        if status.answered:
            run.report(replace(status, state="saving", message=""))
            try:
                publish(run, partial(_while_saving, run, status, say), options.keys)
            except NotScored as error:
                status = replace(status, state="halted", message=f"{status.message} {error}".strip())
            except UserError as error:
                problem = f"{status.message} The answers are in the journal, but not in a dataset yet. {error}"
                status = replace(status, state="halted", message=problem.strip())
        run.report(status)
    return status


def _while_saving(run: Run, status: Status, say: Callable[[str], None], step: str) -> None:
    say(step)
    run.report(replace(status, state="saving", message=step))


async def _work_on(
    run: Run, spec: Spec, options: Options, watch: Callable[[Status], None], say: Callable[[str], None]
) -> Status:
    providers = {model.label: open_provider(spec.as_asked(model), options.keys, spec.timeout) for model in spec.models}
    work = Work(run, spec, providers, options.only_failures)
    live = LiveCalls(work)
    batches = Batches(work, live, say)
    _stop_on_signals(work, say)
    reporting = asyncio.create_task(_keep_reporting(work, live, watch))
    try:
        await batches.collect()
        for stage in work.grid.order:
            await (batches.ask_all(stage) if options.batch else live.ask_all(work.pending(stage)))
        return _final_status(work)
    finally:
        reporting.cancel()
        work.journal.close()
        for provider in providers.values():
            await provider.close()


def _status(work: Work, state: str, message: str) -> Status:
    spent = 0.0 if all(work.prices.values()) else None
    return Status(state, sum(work.spec.stage_calls), message, spent=spent).with_counts(work.ledger)


def _final_status(work: Work) -> Status:
    unasked = (request for stage in work.grid.order for request in work.pending(stage, (UNASKED,)))
    if work.brake.state != "halted" and not work.ledger.batches and not next(unasked, None):
        status = _status(work, "finished", "")
        # A later stage has nothing to ask about a refusal.
        return replace(status, total=status.answered + status.failed)
    return _status(work, work.brake.state or "stopped", work.brake.message)


async def _keep_reporting(work: Work, live: LiveCalls, watch: Callable[[Status], None]) -> None:
    recent: deque[tuple[float, int]] = deque(maxlen=_TICKS_IN_PACE)
    at_start = work.ledger.answered
    while True:
        if work.run.stop_asked():
            work.brake.pull("stopped")
        status = _status(work, "stopping" if work.brake.is_on else "running", live.waiting_for or work.activity)
        # Timed from the first answer, since loading a model says nothing of its pace.
        if status.answered > at_start:
            recent.append((status.updated, status.answered))
            seconds, answers = status.updated - recent[0][0], status.answered - recent[0][1]
            if answers and seconds > 1:
                status = replace(status, seconds_left=(status.total - status.answered) * seconds / answers)
        work.run.report(status)
        watch(status)
        try:
            await asyncio.to_thread(work.journal.sync)
        except OSError as error:
            work.halt_for(error)
        await asyncio.sleep(_TICK)


def _stop_on_signals(work: Work, say: Callable[[str], None]) -> None:
    """The first Ctrl-C lets paid calls finish; the second does not wait."""

    def stop(number: signal.Signals) -> None:
        say("Stopping once the calls in flight are saved. Press Ctrl-C again to drop them.")
        work.brake.pull("stopped")
        asyncio.get_running_loop().remove_signal_handler(number)

    if threading.current_thread() is threading.main_thread():
        # Windows has no such handlers: there Ctrl-C drops the calls in flight.
        with suppress(NotImplementedError):
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop, number)
