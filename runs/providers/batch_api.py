"""What every provider's batch API does."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from evenhand.runs.providers.base import Provider
from evenhand.runs.providers.remote import RemoteProvider

# How far the provider's clock may be behind ours.
CLOCK_SLACK_SECONDS = 600


@dataclass(frozen=True)
class BatchState:
    ended: bool
    words: str
    error: str = ""


@dataclass(frozen=True)
class BatchResult:
    """One request's outcome, with the HTTP status and the body that an ordinary call would have got."""

    custom_id: str
    status: int
    body: Any


class BatchGone(Exception):
    """The provider no longer has the batch, or its results."""


class BatchAPI(ABC):
    def __init__(self, provider: Provider) -> None:
        assert isinstance(provider, RemoteProvider)
        self.provider: RemoteProvider = provider

    @abstractmethod
    async def submit(self, bodies: Mapping[str, Any], token: str) -> str:
        """Sends the requests' bodies, by their custom ids, and gives the batch's id. `token` is our own name for it."""

    @abstractmethod
    async def candidates(self, token: str, since: float, size: int) -> list[str]:
        """The ids of the batches that could be one whose id was never heard."""

    @abstractmethod
    async def state(self, batch_id: str) -> BatchState: ...

    @abstractmethod
    def results(self, batch_id: str) -> AsyncIterator[BatchResult]: ...

    @abstractmethod
    async def delete(self, batch_id: str | None, token: str) -> None:
        """All that the provider holds of a batch that has ended. With no id, what an unfinished `submit` left."""

    @contextmanager
    def noticing_expiry(self) -> Iterator[None]:
        try:
            yield
        except self.provider.sdk.APIStatusError as error:
            if error.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                raise BatchGone from None
            raise
