"""What a journal adds up to: which calls are answered, what was spent, which batches are out. A byte a call."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass

from evenhand.runs.journal import Record
from evenhand.runs.prices import money

# The states of a call.
UNASKED = 0
FAILED = 1
IN_BATCH = 2
ANSWERED = 3
_LATEST_KEPT = 5
# Holds that were all given back can leave this much, from rounding.
_NEGLIGIBLE_DOLLARS = 1e-9


@dataclass
class TokenCount:
    calls: int = 0
    uncounted_calls: int = 0
    """Those whose tokens the server did not report."""
    input: int = 0
    output: int = 0

    def add(self, input_tokens: int | None, output_tokens: int | None) -> None:
        self.calls += 1
        if input_tokens is None or output_tokens is None:
            self.uncounted_calls += 1
        else:
            self.input += input_tokens
            self.output += output_tokens


class Ledger:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._states: dict[str, bytearray] = defaultdict(bytearray)
        self._counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.spent = 0.0
        self.held = 0.0
        """The most that calls with no known outcome can cost: those in flight, timed out, or lost to a kill."""
        self.spent_on_scoring = 0.0
        """The part of `spent` that a judge cost as the run's scorer."""
        self.scoring_calls = 0
        self.unlisted_fees: dict[str, float] = {}
        """By model, the most that its provider charged for a call beyond the price."""
        self.unpriced: dict[str, TokenCount] = defaultdict(TokenCount)
        """By model, the calls that `spent` leaves out, since no price was known."""
        self.tokens: dict[tuple[str, str], TokenCount] = defaultdict(TokenCount)
        """Those of the answers, by model and stage."""
        self.batches: dict[str, Record] = {}
        """Those not collected yet, by their token."""
        self.undeleted_batches: dict[str, Record] = {}
        """Those that are closed, while the provider may still hold their prompts."""
        self.dropped: dict[str, set[str]] = defaultdict(set)
        """The parameters that each model rejected."""
        self.latest: deque[Record] = deque(maxlen=_LATEST_KEPT)
        self.last_error = ""
        for record in records:
            self.apply(record)

    @property
    def answered(self) -> int:
        return sum(counts[ANSWERED] for counts in self._counts.values())

    @property
    def failed(self) -> int:
        return sum(counts[FAILED] for counts in self._counts.values())

    @property
    def calls_in_expired_batches(self) -> int:
        calls = 0
        for batch in self.batches.values():
            if batch.get("has_expired"):
                calls += len(self.unsaved_in(batch))
        return calls

    def count(self, stage: str, state: int) -> int:
        """For any state but UNASKED."""
        return self._counts[stage][state]

    def unsaved_in(self, batch: Record) -> list[int]:
        return [number for number in batch["numbers"] if self.state(batch["stage"], number) == IN_BATCH]

    def affords(self, dollars: float, cap: float | None) -> bool:
        return cap is None or not dollars or self.spent + self.held + dollars <= cap

    def cap_message(self, cap: float, next_call: float, kept_for_judge: float = 0) -> str:
        parts = [f"{money(self.spent)} is spent"]
        if self.held > _NEGLIGIBLE_DOLLARS:
            parts.append(f"calls that were cut off may have cost {money(self.held)}")
        if kept_for_judge:
            parts.append(f"{money(kept_for_judge)} is kept for the judge")
        parts.append(f"and the next call could cost up to {money(next_call)}")
        return f"Stopped at the spending cap of {money(cap)}: {', '.join(parts)}. Raise the cap to go on."

    def state(self, stage: str, number: int) -> int:
        states = self._states[stage]
        return states[number] if number < len(states) else UNASKED

    def apply(self, record: Record) -> None:
        self._apply_money(record)
        match record["event"]:
            case "answer":
                self._set(record["stage"], record["number"], ANSWERED)
                self.dropped[record["model"]].update(record["parameters"].get("dropped", ()))
                self.latest.append(record)
                self.tokens[record["model"], record["stage"]].add(*record["tokens"])
            case "failure":
                self._set(record["stage"], record["number"], FAILED)
                self.last_error = record["error"]
            case "batch":
                self._open_batch(record)
            case "batch accepted" if record["token"] in self.batches:
                self.batches[record["token"]]["batch_id"] = record["batch_id"]
            case "batch closed" if record["token"] in self.batches:
                self._close_batch(record["token"])
            case "batch expired" if record["token"] in self.batches:
                self.batches[record["token"]]["has_expired"] = True
            case "batch deleted":
                self.undeleted_batches.pop(record["token"], None)
            case "priced":
                self.unpriced.pop(record["model"], None)

    def _apply_money(self, record: Record) -> None:
        cost = record.get("cost")
        self.spent += cost or 0
        self.held = max(0.0, self.held + record.get("held", 0))
        if record["event"] == "scoring":
            self.spent_on_scoring += cost or 0
            self.scoring_calls += 1
        if "tokens" in record and cost is None:
            self.unpriced[record["model"]].add(*record["tokens"])
        if "unlisted_fee" in record:
            earlier_fee = self.unlisted_fees.get(record["model"], 0)
            self.unlisted_fees[record["model"]] = max(earlier_fee, record["unlisted_fee"])

    def _open_batch(self, batch: Record) -> None:
        self.batches[batch["token"]] = batch
        for number in batch["numbers"]:
            self._set(batch["stage"], number, IN_BATCH)

    def _close_batch(self, token: str) -> None:
        """A call that it gave no result for can be asked again."""
        batch = self.batches.pop(token)
        for number in self.unsaved_in(batch):
            self._set(batch["stage"], number, UNASKED)
        self.undeleted_batches[token] = batch | {"numbers": []}

    def _set(self, stage: str, number: int, state: int) -> None:
        """An answered call stays answered."""
        states = self._states[stage]
        if number >= len(states):
            # Zero bytes are UNASKED.
            states.extend(bytes(number + 1 - len(states)))
        earlier_state = states[number]
        if earlier_state == ANSWERED:
            return
        self._counts[stage][earlier_state] -= 1
        self._counts[stage][state] += 1
        states[number] = state
