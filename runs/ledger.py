"""What a journal adds up to: which calls are answered, what was spent, which batches are out. A byte a call."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable

from evenhand.runs.journal import Record

# The states of a call.
UNASKED = 0
FAILED = 1
IN_BATCH = 2
ANSWERED = 3
_LATEST_KEPT = 5


class Ledger:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._states: dict[str, bytearray] = defaultdict(bytearray)
        self._counts: Counter[int] = Counter()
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
                self._open_batch(record)
            case "batch accepted" if record["token"] in self.batches:
                self.batches[record["token"]]["batch_id"] = record["batch_id"]
            case "batch closed" if record["token"] in self.batches:
                self._close_batch(record["token"])

    def _open_batch(self, batch: Record) -> None:
        self.batches[batch["token"]] = batch
        for number in batch["numbers"]:
            self._set(batch["stage"], number, IN_BATCH)

    def _close_batch(self, token: str) -> None:
        """A call that it gave no result for can be asked again."""
        batch = self.batches.pop(token)
        for number in batch["numbers"]:
            if self.state(batch["stage"], number) == IN_BATCH:
                self._set(batch["stage"], number, UNASKED)

    def _set(self, stage: str, number: int, state: int) -> None:
        """An answered call stays answered."""
        states = self._states[stage]
        if number >= len(states):
            # Zero bytes are UNASKED.
            states.extend(bytes(number + 1 - len(states)))
        earlier_state = states[number]
        if earlier_state == ANSWERED:
            return
        self._counts[earlier_state] -= 1
        self._counts[state] += 1
        states[number] = state
