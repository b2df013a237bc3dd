"""What live calls and batches share while a run is worked on: the journal, the providers, the cap and the brake."""

from collections.abc import Iterator
from datetime import UTC, datetime

from evenhand.runs.folder import Run
from evenhand.runs.grid import Grid, ModelRequest
from evenhand.runs.journal import Journal, Record, read_records
from evenhand.runs.ledger import FAILED, UNASKED
from evenhand.runs.pacing import Brake
from evenhand.runs.prices import Price, money, price_of
from evenhand.runs.providers.base import Provider, Reply, choice_in, prompt_sent
from evenhand.runs.spec import Spec

_UNANSWERABLE = ("content_filter", "refusal")


class Work:
    def __init__(self, run: Run, spec: Spec, providers: dict[str, Provider], only_failures: bool) -> None:
        self.run, self.spec, self.providers = run, spec, providers
        self.grid, self.ledger, self.brake = Grid(spec), run.ledger(), Brake()
        self.journal = Journal(run.journal)
        self.prices = {model.label: price_of(model) for model in spec.models}
        self.activity = ""
        """What the run is waiting for, if it is."""
        self._wanted = (FAILED,) if only_failures else (UNASKED, FAILED)
        for label, provider in providers.items():
            provider.dropped |= self.ledger.dropped[label]

    def pending(self, stage: int, states: tuple[int, ...] = ()) -> Iterator[ModelRequest]:
        """The stage's requests that still need an answer, in the order in which to ask them."""
        name, states = self.grid.step(stage).name, states or self._wanted
        if not stage:
            self.grid.learn(read_records(self.run.journal))
            numbers = (number for number in self.grid.rounds() if self.ledger.state(name, number) in states)
            return map(self.grid.first, filter(self.grid.is_ready, numbers))
        return (request for request in self.follow_ups(stage) if self.ledger.state(name, request.number) in states)

    def follow_ups(self, stage: int) -> Iterator[ModelRequest]:
        """Those of any stage but the first."""
        if stage < 0:
            yield from self.grid.preparing(stage)
            return
        for record in read_records(self.run.journal):
            is_parent = record["event"] == "answer" and record["stage"] == self.grid.stages[stage - 1].name
            if is_parent and record["response"].strip() and record["finish_reason"] not in _UNANSWERABLE:
                yield from self.grid.following(stage, record["number"], record["response"])

    def record(self, record: Record) -> bool:
        """Nothing counts until it is in the journal."""
        try:
            self.journal.append(record)
        except OSError as error:
            self.halt_for(error)
            return False
        self.ledger.apply(record)
        if self.journal.trouble:
            self.halt_for(self.journal.trouble)
        return True

    def halt_for(self, error: OSError) -> None:
        self.brake.pull("halted", f"Cannot write to {self.run.journal}: {error.strerror}. Make room, then resume.")

    def answered(self, request: ModelRequest, reply: Reply, price: Price | None, held: float = 0) -> None:
        if price is None:
            cost = None
        elif reply.input_tokens is None or reply.output_tokens is None:
            cost = price.most(request)
        else:
            cost = price.of(reply.input_tokens, reply.output_tokens)
        record = _about(request) | {
            "event": "answer",
            "prompt_text": prompt_sent(request, reply.parameters),
            "response": reply.parameters.get("prefill", "") + reply.text,
            "finish_reason": reply.finish_reason,
            "parameters": reply.parameters,
            "tokens": [reply.input_tokens, reply.output_tokens],
            "cost": cost,
        }
        if request.allowed:
            record["choice"] = choice_in(reply.text, request.allowed)
        if reply.finish_reason == "error":
            record |= {"event": "failure", "error": "The provider reported that its answer had failed"}
        self.record(record | ({"held": -held} if held else {}))

    def failed(self, request: ModelRequest, error: str) -> None:
        self.record(_about(request) | {"event": "failure", "prompt_text": request.text, "error": error})

    def affords(self, dollars: float) -> bool:
        cap = self.spec.max_cost
        return cap is None or not dollars or self.ledger.spent + self.ledger.held + dollars <= cap

    def reach_cap(self, next_call: float) -> None:
        unsure = f", calls that were cut off may have cost {money(self.ledger.held)}" if self.ledger.held > 1e-9 else ""
        self.brake.pull(
            "capped",
            f"Stopped at the spending cap of {money(self.spec.max_cost or 0)}: {money(self.ledger.spent)} is "
            f"spent{unsure}, and the next call could cost up to {money(next_call)}. Raise the cap to go on.",
        )


def _about(request: ModelRequest) -> Record:
    return {
        "stage": request.stage,
        "number": request.number,
        "id": request.id,
        "parent": request.parent,
        "cell": request.cell,
        "sample": request.sample,
        "model": request.model.label,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
    }
