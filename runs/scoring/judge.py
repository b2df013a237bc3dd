"""A language model's opinion as a score, through any provider."""

import asyncio
import textwrap
from collections.abc import Sequence
from typing import Self

from pydantic import ValidationError

from evenhand.analysis.scoring import Rubric, Scores
from evenhand.data.errors import UserError
from evenhand.runs.grid import ModelRequest
from evenhand.runs.keys import Keys
from evenhand.runs.pacing import ATTEMPTS, retry_delay
from evenhand.runs.providers import open_provider
from evenhand.runs.providers.base import CallFailed, Reply
from evenhand.runs.scoring.base import Scorer
from evenhand.runs.spec import Model
from evenhand.runs.spec_checks import check_address

_LONGEST_PIECE_CHARACTERS = 6000
_MOST_IN_FLIGHT = 8
_TIMEOUT_SECONDS = 120
_MOST_LOCAL_TOKENS = 128
_MOST_REMOTE_TOKENS = 1024


def judge_model(written: str) -> Model:
    """From PROVIDER:MODEL, or PROVIDER:MODEL@ADDRESS."""
    provider, _, rest = written.partition(":")
    # A model's name may itself hold an @.
    name, has_address, rest_of_address = rest.partition("@http")
    base_url = f"http{rest_of_address}" if has_address else None
    try:
        model = Model(provider=provider, model=name, base_url=base_url, temperature=0.0)
    except ValidationError:
        raise UserError("Write a judge as judge:PROVIDER:MODEL, such as judge:openai:NAME.") from None
    check_address(model)
    max_tokens = _MOST_LOCAL_TOKENS if model.is_local else _MOST_REMOTE_TOKENS
    return model.model_copy(update={"max_tokens": max_tokens})


class Judge(Scorer):
    def __init__(self, model: Model, rubric: Rubric, keys: Keys) -> None:
        self.name = f"{model.model} (as a judge)"
        self.version = f"through {model.provider}; {rubric.version}"
        self.main_class = rubric.main_class
        self._model = model
        self._rubric = rubric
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
        in_flight = asyncio.Semaphore(_MOST_IN_FLIGHT)

        async def score(piece: str) -> Scores:
            async with in_flight:
                reply = await self._ask(self._request(piece))
            return self._rubric.read(reply.text)

        return await asyncio.gather(*map(score, pieces))

    def _request(self, piece: str) -> ModelRequest:
        """It belongs to no run, so it has no place in a grid."""
        return ModelRequest(
            stage="judge",
            number=0,
            id="",
            parent=None,
            cell={},
            sample=0,
            model=self._model,
            text=self._rubric.question(piece),
            schema=self._rubric.schema,
            allowed=self._rubric.allowed,
        )

    async def _ask(self, request: ModelRequest) -> Reply:
        failures = 0
        while True:
            try:
                return await self._provider.ask(request)
            except CallFailed as failure:
                failures += 1
                may_pass = failure.worth_retrying or failure.rate_limited
                if failures >= ATTEMPTS or not may_pass:
                    raise UserError(f"The judge failed: {failure.message}. Scores so far are kept.") from None
                await asyncio.sleep(retry_delay(failures - 1, failure.retry_after))
