"""What live calls and batches share during a run: the journal, the providers, the cap and the stop signal."""

from collections.abc import Iterator
from datetime import UTC, datetime

from evenhand.analysis.thinking import answer_in
from evenhand.runs.estimates import dollars_kept_for_judge
from evenhand.runs.folder import Run
from evenhand.runs.grid import Grid, ModelRequest
from evenhand.runs.journal import Journal, Record, read_records
from evenhand.runs.pacing import StopSignal
from evenhand.runs.prices import Price, bill_for, is_counted, price_of
from evenhand.runs.provenance import first_parameters
from evenhand.runs.providers.base import Provider, Reply, choice_in, prompt_sent
from evenhand.runs.providers.replies import storable
from evenhand.runs.spec import Spec

_REFUSED_FINISH_REASONS = ("content_filter", "refusal")


class RunContext:
    def __init__(self, run: Run, spec: Spec, providers: dict[str, Provider]) -> None:
        self.run = run
        self.spec = spec
        self.providers = providers
        self.grid = Grid(spec)
        self.ledger = run.ledger()
        self.stop_signal = StopSignal()
        self.journal = Journal(run.journal)
        self.prices = {model.label: price_of(model) for model in spec.models}
        self._kept_for_judge = dollars_kept_for_judge(spec, self.ledger)
        self.activity = ""
        """What the run is waiting for, if it is."""
        for label, provider in providers.items():
            provider.dropped |= self.ledger.dropped[label]
        for label, parameters in first_parameters(run.journal, providers).items():
            providers[label].go_on_from(parameters)

    def pending(self, stage_index: int, states: tuple[int, ...]) -> Iterator[ModelRequest]:
        """The stage's requests that are in one of the ledger's `states`, in the order in which to ask them."""
        stage = self.grid.stage_at(stage_index).name
        if stage_index == 0:
            self.grid.read_preludes(read_records(self.run.journal))
            for number in self.grid.rounds():
                if self.ledger.state(stage, number) in states and self.grid.is_ready(number):
                    yield self.grid.first(number)
        else:
            for request in self.other_stage_requests(stage_index):
                if self.ledger.state(stage, request.number) in states:
                    yield request

    def other_stage_requests(self, stage_index: int) -> Iterator[ModelRequest]:
        """Those of a prelude, or of a stage after the first."""
        if stage_index < 0:
            yield from self.grid.prelude_requests(stage_index)
            return
        parent_stage = self.grid.stage_at(stage_index - 1).name
        for record in read_records(self.run.journal):
            if record["event"] != "answer" or record["stage"] != parent_stage:
                continue
            answer = answer_in(storable(record["response"]))
            if answer.strip() and record["finish_reason"] not in _REFUSED_FINISH_REASONS:
                yield from self.grid.follow_ups(stage_index, record["number"], answer)

    def record(self, record: Record) -> bool:
        """Says whether it was saved. Nothing counts until it is in the journal."""
        try:
            self.journal.append(record)
        except OSError as error:
            self.halt_for(error)
            return False
        self.ledger.apply(record)
        if self.journal.write_error:
            self.halt_for(self.journal.write_error)
        return True

    def halt_for(self, error: OSError) -> None:
        self.stop_signal.set("halted", f"Cannot write to {self.run.journal}: {error.strerror}. Make room, then resume.")

    def record_answer(self, request: ModelRequest, reply: Reply, price: Price | None, held: float = 0) -> None:
        """Also gives back the dollars that were `held` for the call."""
        record = _common_fields(request) | {
            "event": "answer",
            "prompt_text": prompt_sent(request, reply.parameters),
            "response": reply.parameters.get("prefill", "") + reply.text,
            "finish_reason": reply.finish_reason,
            "parameters": reply.parameters,
            **self.bill(request, reply, price),
        }
        if request.allowed:
            record["choice"] = choice_in(reply.text, request.allowed)
        if reply.finish_reason == "error":
            record["event"] = "failure"
            record["error"] = "The provider reported that its answer had failed"
        if held:
            record["held"] = -held
        self.record(record)

    def record_failure(self, request: ModelRequest, error: str) -> None:
        self.record(_common_fields(request) | {"event": "failure", "prompt_text": request.text, "error": error})

    def record_billed(self, request: ModelRequest, reply: Reply, price: Price | None, held: float = 0) -> None:
        """For a reply that is paid for but is no answer. One that does not say what it took may have cost nothing."""
        record = _common_fields(request) | {"event": "billed", "response": reply.text, "served_by": reply.served_by}
        if is_counted(reply):
            record |= self.bill(request, reply, price) | {"held": -held}
        elif not held:
            record["held"] = self.most_cost(request, price)
        self.record(record)

    def bill(self, request: ModelRequest, reply: Reply, price: Price | None) -> Record:
        return bill_for(request, reply, price, self.providers[request.model.label].most_output_tokens(request))

    def most_cost(self, request: ModelRequest, price: Price | None) -> float:
        """Of its next attempt."""
        if price is None:
            return 0
        label = request.model.label
        output_tokens = self.providers[label].most_output_tokens(request)
        return price.most_cost(request, output_tokens) + self.ledger.unlisted_fees.get(label, 0)

    def affords(self, dollars: float) -> bool:
        return not dollars or self.ledger.affords(dollars + self._kept_for_judge, self.spec.max_cost)

    def stop_unless_affordable(self, next_call_cost: float) -> None:
        if not self.affords(next_call_cost):
            message = self.ledger.cap_message(self.spec.max_cost or 0, next_call_cost, self._kept_for_judge)
            self.stop_signal.set("capped", message)


def _common_fields(request: ModelRequest) -> Record:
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
