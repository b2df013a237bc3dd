"""What a journal adds up to: which calls are answered, what was spent, which batches are out. A byte a call."""

from collections import defaultdict, deque
from collections.abc import Iterable

from evenhand.runs.journal import Record

UNASKED, FAILED, IN_BATCH, ANSWERED = range(4)
_LATEST_KEPT = 5


class Ledger:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._states: dict[str, bytearray] = defaultdict(bytearray)
        self._counts = [0] * 4
        self.spent = 0.0
        self.held = 0.0
        """The most that calls with no known outcome can cost: those in flight, timed out, or lost to a kill."""
        self.batches: dict[str, Record] = {}
        """Those not collected yet, by their token."""
        self.dropped: dict[str, set[str]] = defaultdict(set)
        """The parameters that each model rejected."""
        self.latest: deque[Record] = deque(maxlen=_LATEST_KEPT)
        self.last_error = ""
        for record in records:
            self.apply(record)

    @property
    def answered(self) -> int:
        return self._counts[ANSWERED]

    @property
    def failed(self) -> int:
        return self._counts[FAILED]

    def state(self, stage: str, number: int) -> int:
        states = self._states[stage]
        return states[number] if number < len(states) else UNASKED

    def apply(self, record: Record) -> None:
        self.spent += record.get("cost") or 0
        self.held = max(0.0, self.held + record.get("held", 0))
        match record["event"]:
            case "answer":
                self._set(record["stage"], record["number"], ANSWERED)
                self.dropped[record["model"]].update(record["parameters"].get("dropped", ()))
                self.latest.append(record)
            case "failure":
                self._set(record["stage"], record["number"], FAILED)
                self.last_error = record["error"]
            case "batch":
                self.batches[record["token"]] = record
                for number in record["numbers"]:
                    self._set(record["stage"], number, IN_BATCH)
            case "batch accepted" if record["token"] in self.batches:
                self.batches[record["token"]] |= {"batch_id": record["batch_id"]}
            case "batch closed" if batch := self.batches.pop(record["token"], None):
                for number in batch["numbers"]:
                    if self.state(batch["stage"], number) == IN_BATCH:
                        self._set(batch["stage"], number, UNASKED)

    def _set(self, stage: str, number: int, state: int) -> None:
        states = self._states[stage]
        states.extend(bytes(max(0, number + 1 - len(states))))
        if states[number] != ANSWERED:
            self._counts[states[number]] -= 1
            self._counts[state] += 1
            states[number] = state
