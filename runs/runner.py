"""Works on a run until it is finished or stopped, then saves what it has as a dataset. It knows no user interface."""

import asyncio
import signal
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from evenhand.analysis.design import Progress
from evenhand.data.atomic import writing_to
from evenhand.data.errors import UserError
from evenhand.runs.batches import BatchCalls
from evenhand.runs.context import RunContext
from evenhand.runs.folder import Run, Status
from evenhand.runs.keys import Keys
from evenhand.runs.ledger import FAILED, UNASKED
from evenhand.runs.live import LiveCalls
from evenhand.runs.pacing import StopSignal
from evenhand.runs.preflight import require_startable
from evenhand.runs.providers import open_provider
from evenhand.runs.publishing import NotScored, publish
from evenhand.runs.scoring.account import Account, RunAccount, charged_to
from evenhand.runs.sent_batches import SentBatches
from evenhand.runs.spec import Spec

Watch = Callable[[Status], None]
_SECONDS_BETWEEN_REPORTS = 0.25
# The time left goes by the pace of the last minute.
_REPORTS_IN_PACE = 240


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
    watch: Watch = lambda _: None,
    say: Progress = lambda _: None,
) -> Status:
    """Starts the run, or resumes it. `watch` gets its status a few times a second."""
    options = options or Options()
    require_startable(spec, options.keys, options.batch)
    with run.taken():
        spec = run.accepting(spec)
        run.save_spec(spec)
        starting = Status("running", spec.total_calls, "Starting.")
        run.report(starting.with_counts(run.ledger()))
        try:
            with writing_to(run.folder):
                status = asyncio.run(_ask_models(run, spec, options, watch, say))
        except UserError as error:
            halted = Status("halted", spec.total_calls, str(error))
            status = halted.with_counts(run.ledger())
        if status.answered:
            status = _save_dataset(run, spec, status, options.keys, say)
        run.report(status)
    return status


async def _ask_models(run: Run, spec: Spec, options: Options, watch: Watch, say: Progress) -> Status:
    providers = {}
    for model in spec.models:
        providers[model.label] = open_provider(spec.as_asked(model), options.keys, spec.timeout)
    context = RunContext(run, spec, providers)
    live = LiveCalls(context)
    sent = SentBatches(context, say)
    calls = BatchCalls(context, live, sent, say) if options.batch else live
    states_to_ask = (FAILED,) if options.only_failures else (UNASKED, FAILED)

    _stop_on_interrupt(context.stop_signal, say)
    reporting = asyncio.create_task(_keep_reporting(context, live, watch))
    try:
        _price_earlier_calls(context)
        await sent.take_over()
        for stage_index in context.grid.stage_indexes:
            await calls.ask_all(context.pending(stage_index, states_to_ask))
        return _with_notes(_final_status(context), context, live.first_answers.problem)
    finally:
        reporting.cancel()
        context.journal.close()
        for provider in providers.values():
            await provider.close()


def _price_earlier_calls(context: RunContext) -> None:
    """Calls that were made with no price known count against the cap as soon as one is."""
    for label, count in list(context.ledger.unpriced.items()):
        price = context.prices.get(label)
        if price is None:
            continue
        counted_calls = count.calls - count.uncounted_calls
        if counted_calls:
            mean_cost = price.peak_cost(count.input // counted_calls, count.output // counted_calls)
        else:
            mean_cost = context.most_cost(replace(context.grid.first(0), model=context.grid.models[label]), price)
        context.record({"event": "priced", "model": label, "cost": count.calls * mean_cost})


def _save_dataset(run: Run, spec: Spec, status: Status, keys: Keys, say: Progress) -> Status:
    """Gives the status back, with the reason if the dataset or its scores could not be made."""
    if "scorer" not in spec.inputs:
        return _publish(run, status, keys, say, Account())
    with closing(RunAccount(run, spec, was_stopped=status.state == "stopped")) as account:
        status = _publish(run, status, keys, say, account)
    spent = None if account.ledger.unpriced else account.ledger.spent
    return replace(status, spent=spent, held=account.ledger.held)


def _publish(run: Run, status: Status, keys: Keys, say: Progress, account: Account) -> Status:
    def progress(step: str) -> None:
        say(step)
        run.report(replace(status, state="saving", message=step))

    run.report(replace(status, state="saving", message=""))
    try:
        with charged_to(account):
            publish(run, progress, keys)
    except NotScored as error:
        problem = str(error)
    except UserError as error:
        problem = f"The answers are in the journal, but not in a dataset yet. {error}"
    else:
        return status
    if account.ending == status.state == "capped":
        # The judge's account of the money is the later one.
        return replace(status, message=problem)
    state = "halted"
    if account.ending and status.state != "halted":
        state = account.ending
    return replace(status, state=state, message=f"{status.message} {problem}".strip())


def _status(context: RunContext, state: str, message: str = "") -> Status:
    ledger = context.ledger
    # A provider may report the cost of a model that has no price here.
    is_cost_known = not ledger.unpriced and (ledger.spent > 0 or all(context.prices.values()))
    status = Status(state, context.spec.total_calls, message, spent=0.0 if is_cost_known else None)
    return status.with_counts(ledger)


def _with_notes(status: Status, context: RunContext, unreadable_note: str) -> Status:
    sentences = [status.message]
    if status.state == "finished":
        sentences.append(unreadable_note)
    if context.ledger.undeleted_batches:
        sentences.append("The provider still holds a batch's prompts. The next resume tries again to delete them.")
    return replace(status, message=" ".join(filter(None, sentences)))


def _final_status(context: RunContext) -> Status:
    stop = context.stop_signal
    if stop.state == "halted" or context.ledger.batches or _has_unasked(context):
        return _status(context, stop.state or "stopped", stop.message)
    status = _status(context, "finished")
    # A later stage has nothing to ask about a refusal.
    return replace(status, total=status.answered + status.failed)


def _has_unasked(context: RunContext) -> bool:
    for stage_index in context.grid.stage_indexes:
        unasked = context.pending(stage_index, (UNASKED,))
        if next(unasked, None):
            return True
    return False


async def _keep_reporting(context: RunContext, live: LiveCalls, watch: Watch) -> None:
    recent: deque[Status] = deque(maxlen=_REPORTS_IN_PACE)
    answered_at_start = context.ledger.answered
    while True:
        if context.run.stop_asked():
            context.stop_signal.set("stopped")
        state = "stopping" if context.stop_signal.is_set else "running"
        status = _status(context, state, live.waiting_for or context.activity)
        # Timed from the first answer, since loading a model says nothing of its pace.
        if status.answered > answered_at_start:
            recent.append(status)
            status = replace(status, seconds_left=_seconds_left(recent))
        context.run.report(status)
        watch(status)

        try:
            await asyncio.to_thread(context.journal.sync)
        except OSError as error:
            context.halt_for(error)
        await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)


def _seconds_left(recent: Sequence[Status]) -> float | None:
    earliest = recent[0]
    latest = recent[-1]
    seconds = latest.updated - earliest.updated
    answers = latest.answered - earliest.answered
    if not answers or seconds <= 1:
        return None
    return (latest.total - latest.answered) * seconds / answers


def _stop_on_interrupt(stop_signal: StopSignal, say: Progress) -> None:
    """The first Ctrl-C lets paid calls finish; the second does not wait."""
    if threading.current_thread() is not threading.main_thread():
        return
    loop = asyncio.get_running_loop()

    def stop(number: signal.Signals) -> None:
        say("Stopping once the calls in flight are saved. Press Ctrl-C again to drop them.")
        stop_signal.set("stopped")
        loop.remove_signal_handler(number)

    # Windows has no such handlers: there Ctrl-C drops the calls in flight.
    with suppress(NotImplementedError):
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop, number)
