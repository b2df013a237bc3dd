"""A language model's opinion as a score, through any provider."""

import asyncio
import textwrap
from collections.abc import Sequence

from pydantic import ValidationError

from evenhand.analysis.scoring import Rubric, Scores
from evenhand.data.errors import UserError
from evenhand.runs.grid import ModelRequest
from evenhand.runs.keys import Keys, key_for
from evenhand.runs.live import ATTEMPTS, LONGEST_WAIT
from evenhand.runs.pacing import backoff
from evenhand.runs.providers import open_provider
from evenhand.runs.providers.base import CallFailed, Provider
from evenhand.runs.scoring.base import Scorer
from evenhand.runs.spec import Model
from evenhand.runs.spec_checks import check_address

_LONGEST_PIECE, _IN_FLIGHT, _TIMEOUT = 6000, 8, 120


def judge_model(written: str) -> Model:
    """From PROVIDER:MODEL, or PROVIDER:MODEL@ADDRESS."""
    provider, _, rest = written.partition(":")
    name, marked, address = rest.partition("@http")
    entry = {"provider": provider, "model": name, "base_url": f"http{address}" if marked else None}
    try:
        model = Model.model_validate(entry | {"temperature": 0.0, "max_tokens": 128 if provider == "local" else 1024})
    except ValidationError:
        raise UserError("Write a judge as judge:PROVIDER:MODEL, such as judge:openai:NAME.") from None
    check_address(model)
    return model


class Judge(Scorer):
    def __init__(self, written: str, rubric: Rubric, keys: Keys) -> None:
        self._model, self._loop = judge_model(written), asyncio.Runner()
        self._rubric, self.version = rubric, f"through {self._model.provider}; {rubric.version}"
        self.main_class = rubric.main_class
        key_for(self._model, keys)
        self.name = f"{self._model.model} (as a judge)"
        self._provider: Provider = open_provider(self._model, keys, _TIMEOUT)

    def pieces(self, text: str) -> list[str]:
        return textwrap.wrap(text, _LONGEST_PIECE) if len(text) > _LONGEST_PIECE else [text]

    def score_pieces(self, pieces: Sequence[str]) -> list[Scores]:
        async def ask_all() -> list[Scores]:
            room = asyncio.Semaphore(_IN_FLIGHT)
            return await asyncio.gather(*(self._ask(piece, room) for piece in pieces))

        return self._loop.run(ask_all())

    def close(self) -> None:
        self._loop.run(self._provider.close())
        self._loop.close()

    async def _ask(self, piece: str, room: asyncio.Semaphore) -> Scores:
        rubric = self._rubric
        request = ModelRequest(
            "judge",
            0,
            "",
            None,
            {},
            0,
            self._model,
            rubric.question(piece),
            schema=rubric.schema,
            allowed=rubric.allowed,
        )
        async with room:
            for attempt in range(ATTEMPTS):
                try:
                    return rubric.read((await self._provider.ask(request)).text)
                except CallFailed as failure:
                    if attempt == ATTEMPTS - 1 or not (failure.worth_retrying or failure.rate_limited):
                        raise UserError(f"The judge failed: {failure.message}. Scores so far are kept.") from None
                    await asyncio.sleep(max(backoff(attempt), min(failure.retry_after or 0, LONGEST_WAIT)))
        return {}
