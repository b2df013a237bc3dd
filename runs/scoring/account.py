"""What a judge may spend, and where its spending is written down."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from evenhand.data.atomic import writing_to
from evenhand.data.errors import UserError
from evenhand.runs.folder import Run
from evenhand.runs.journal import Journal, Record
from evenhand.runs.ledger import Ledger
from evenhand.runs.prices import Price, price_of
from evenhand.runs.spec import Model, Spec


class Account:
    """For scoring that belongs to no run."""

    def __init__(self, cap: float | None = None) -> None:
        if cap is not None and not cap >= 0:
            raise UserError("A spending cap is a number of dollars, from 0 up.")
        self.cap = cap
        self.ledger = Ledger()
        self.ending = ""
        """Why a judge had to give up, as a run's state, if it was for the cap or the user."""

    def price_of(self, judge: Model) -> Price | None:
        return price_of(judge)

    def is_stopped(self) -> bool:
        return False

    def record(self, record: Record) -> None:
        self.ledger.apply(record)

    def require_affordable(self, dollars: float) -> None:
        if not self.ledger.affords(dollars, self.cap):
            self.ending = "capped"
            raise UserError(self.ledger.cap_message(self.cap or 0, dollars))


class RunAccount(Account):
    """The run's cap, journal and Stop button. For the process that has taken the run."""

    def __init__(self, run: Run, spec: Spec, was_stopped: bool = False) -> None:
        super().__init__(spec.max_cost)
        self.ledger = run.ledger()
        self._run = run
        self._spec = spec
        self._was_stopped = was_stopped
        self._journal: Journal | None = None

    def price_of(self, judge: Model) -> Price | None:
        return price_of(with_spec_prices(judge, self._spec))

    def is_stopped(self) -> bool:
        return self._was_stopped or self._run.stop_asked()

    def record(self, record: Record) -> None:
        with writing_to(self._run.journal):
            if self._journal is None:
                self._journal = Journal(self._run.journal)
            self._journal.append(record)
        super().record(record)

    def close(self) -> None:
        if self._journal is not None:
            self._journal.close()


_current: ContextVar[Account] = ContextVar("account")


@contextmanager
def charged_to(account: Account) -> Iterator[None]:
    """For every judge that is opened meanwhile, however deep in a study's code."""
    token = _current.set(account)
    try:
        yield
    finally:
        _current.reset(token)


def current_account() -> Account:
    return _current.get(Account())


def with_spec_prices(judge: Model, spec: Spec) -> Model:
    """A judge that is also one of the spec's models has that model's prices."""
    for model in spec.models:
        if (model.provider, model.model, model.base_url) == (judge.provider, judge.model, judge.base_url):
            return judge.model_copy(update=model.model_dump(include={"input_price", "output_price", "request_price"}))
    return judge
