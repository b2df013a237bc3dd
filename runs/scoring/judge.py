"""A language model's opinion as a score, through any provider."""

import asyncio
import re
import textwrap
from collections.abc import Sequence
from typing import Self

from pydantic import ValidationError

from evenhand.analysis.scoring import Rubric, Scores
from evenhand.data.errors import UserError
from evenhand.runs.grid import ModelRequest
from evenhand.runs.keys import Keys
from evenhand.runs.pacing import ATTEMPTS, Abandoned, AdmissionQueue, StopSignal, retry_delay
from evenhand.runs.prices import bill_for, is_counted
from evenhand.runs.providers import open_provider
from evenhand.runs.providers.base import CallFailed, Halt, Reply
from evenhand.runs.scoring.account import current_account
from evenhand.runs.scoring.base import PartlyScored, Scorer
from evenhand.runs.spec import Model
from evenhand.runs.spec_checks import check_address

_LONGEST_PIECE_CHARACTERS = 6000
_MOST_IN_FLIGHT = 8
_TIMEOUT_SECONDS = 120
_MOST_LOCAL_TOKENS = 128
_MOST_REMOTE_TOKENS = 1024
_SECONDS_BETWEEN_LOOKS = 0.25
_BEFORE_ADDRESS = re.compile(r"@\s*(?=http|localhost|[\w.-]+:\d|$)", re.IGNORECASE)


def judge_parts(written: str) -> tuple[str, str, str | None]:
    """The provider, the name and any address, from PROVIDER:MODEL[@ADDRESS]."""
    provider, _, rest = written.partition(":")
    # A model's name may itself hold an @.
    name, *address = _BEFORE_ADDRESS.split(rest, maxsplit=1)
    base_url = address[0].strip() if address else None
    return provider.strip(), name.strip(), base_url or None


def judge_model(written: str) -> Model:
    provider, name, base_url = judge_parts(written)
    try:
        model = Model(provider=provider, model=name, base_url=base_url, temperature=0.0)
    except ValidationError:
        raise UserError("Write a judge as judge:PROVIDER:MODEL, such as judge:openai:NAME.") from None
    check_address(model)
    max_tokens = _MOST_LOCAL_TOKENS if model.is_local else _MOST_REMOTE_TOKENS
    return model.model_copy(update={"max_tokens": max_tokens})


def judge_request(model: Model, rubric: Rubric, piece: str) -> ModelRequest:
    """It belongs to no run, so it has no place in a grid."""
    return ModelRequest(
        stage="judge",
        number=0,
        id="",
        parent=None,
        cell={},
        sample=0,
        model=model,
        text=rubric.question(piece),
        schema=rubric.schema,
        allowed=rubric.allowed,
    )


class Judge(Scorer):
    def __init__(self, model: Model, rubric: Rubric, keys: Keys) -> None:
        self.name = f"{model.model} (as a judge)"
        self.version = f"through {model.provider}; {rubric.version}"
        self.main_class = rubric.main_class
        self._model = model
        self._rubric = rubric
        self._account = current_account()
        self._price = self._account.price_of(model)
        if self._price is None and self._account.cap is not None:
            raise UserError(
                f"A spending cap cannot hold, because no price is known for {model.label}. "
                "Choose another judge, or remove the cap."
            )
        self._has_answered = False
        self._provider = open_provider(model, keys, _TIMEOUT_SECONDS)
        # One loop for all batches, since the provider's connections belong to it.
        self._loop = asyncio.Runner()

    @classmethod
    def open(cls, argument: str, rubric: Rubric, keys: Keys) -> Self:
        return cls(judge_model(argument), rubric, keys)

    def pieces(self, text: str) -> list[str]:
        if len(text) <= _LONGEST_PIECE_CHARACTERS:
            return [text]
        return textwrap.wrap(text, _LONGEST_PIECE_CHARACTERS)

    def score_pieces(self, pieces: Sequence[str]) -> list[Scores]:
        return self._loop.run(self._score_all(pieces))

    def close(self) -> None:
        self._loop.run(self._provider.close())
        self._loop.close()

    async def _score_all(self, pieces: Sequence[str]) -> list[Scores]:
        stop = StopSignal()
        queue = AdmissionQueue()
        watching = asyncio.create_task(self._watch_for_stop(stop))
        try:
            scores = await asyncio.gather(*[self._score(piece, queue, stop) for piece in pieces])
        finally:
            watching.cancel()
        if stop.is_set and not all(scores):
            raise PartlyScored(f"{stop.message} Scores so far are kept.", scores)
        return scores

    async def _watch_for_stop(self, stop: StopSignal) -> None:
        # A judge on this machine is free and cannot hang, so it finishes, as a classifier does.
        if self._model.is_local:
            return
        while not self._account.is_stopped():
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        self._account.ending = "stopped"
        stop.set("stopped", "The judge was stopped with the run.")

    async def _score(self, piece: str, queue: AdmissionQueue, stop: StopSignal) -> Scores:
        request = judge_request(self._model, self._rubric, piece)
        failures = 0
        while True:
            try:
                async with queue.admitted(lambda: self._has_room(queue, request)):
                    if stop.is_set:
                        return {}
                    reply = await self._call(request, stop)
                return self._rubric.read(reply.text)
            except Abandoned:
                return {}
            except UserError as error:
                stop.set("halted", str(error))
                return {}
            except CallFailed as failure:
                failures += 1
                may_pass = failure.worth_retrying or failure.rate_limited
                if failures >= ATTEMPTS or not may_pass:
                    stop.set("halted", f"The judge failed: {failure.message}.")
                await stop.sleep(retry_delay(failures - 1, failure.retry_after))

    def _has_room(self, queue: AdmissionQueue, request: ModelRequest) -> bool:
        """The first call goes alone, since it may show a fee, or that the model thinks."""
        may_join = self._has_answered or self._model.is_local
        is_affordable = self._account.ledger.affords(self._most_cost(request), self._account.cap)
        return may_join and is_affordable and queue.in_flight < _MOST_IN_FLIGHT

    async def _call(self, request: ModelRequest, stop: StopSignal) -> Reply:
        """What is held for it stays held if it may have been billed with no reply."""
        held = self._most_cost(request)
        self._account.require_affordable(held)
        self._hold(held)
        try:
            async with stop.abandoning():
                reply = await self._provider.ask(request)
        except Halt:
            self._hold(-held)
            raise
        except CallFailed as failure:
            if failure.billed and is_counted(failure.billed):
                self._pay(request, failure.billed, held)
            elif not failure.maybe_billed:
                self._hold(-held)
            raise
        self._has_answered = True
        self._pay(request, reply, held)
        return reply

    def _most_cost(self, request: ModelRequest) -> float:
        if self._price is None:
            return 0
        unlisted_fee = self._account.ledger.unlisted_fees.get(self.name, 0)
        return self._price.most_cost(request, self._provider.most_output_tokens(request)) + unlisted_fee

    def _hold(self, dollars: float) -> None:
        if dollars:
            self._account.record({"event": "hold", "held": dollars})

    def _pay(self, request: ModelRequest, reply: Reply, held: float) -> None:
        if self._price and self._price.is_free:
            return
        bill = bill_for(request, reply, self._price, self._provider.most_output_tokens(request))
        self._account.record({"event": "scoring", "model": self.name, "held": -held} | bill)
