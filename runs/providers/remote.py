"""What the OpenAI and Anthropic SDKs do alike: one call, with rejected parameters dropped and errors sorted."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import ModuleType
from typing import Any

import httpx2

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import CallFailed, Provider, Reply
from evenhand.runs.providers.faults import Fault
from evenhand.runs.spec import MOST_CONCURRENCY, Model

_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}


class Rejected(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class RemoteProvider(Provider):
    sdk: ModuleType
    client: Any
    path: str

    def __init__(self, model: Model, key: str, timeout: float) -> None:
        super().__init__(model)
        self.key, self.timeout = key, timeout

    @abstractmethod
    def body(self, request: ModelRequest, parameters: dict[str, Any]) -> dict[str, Any]: ...

    @abstractmethod
    def read(self, answer: Any, parameters: dict[str, Any]) -> Reply:
        """May raise whatever a body of the wrong shape causes."""

    def adapt(self, fault: Fault, body: dict[str, Any]) -> bool:
        """Whether the call is worth sending again in another spelling."""
        return False

    async def ask(self, request: ModelRequest) -> Reply:
        while True:
            parameters = self.parameters(request)
            body = self.body(request, parameters)
            try:
                async with self._sorting_errors(), asyncio.timeout(self.timeout):
                    # A plain body, so that a batch can carry the very same one.
                    answer = await self.client.post(self.path, body=body, cast_to=object)
                return self.reply_to(200, answer, parameters)
            except Rejected as rejection:
                if name := rejection.fault.rejected(parameters):
                    self.dropped.add(name)
                elif not self.adapt(rejection.fault, body):
                    return self._refusal(rejection.fault, parameters)

    def reply_to(self, status: int, answer: Any, parameters: dict[str, Any]) -> Reply:
        if status != 200:
            return self._refusal(Fault.read(status, answer, {}, self.key), parameters)
        try:
            reply = self.read(answer, parameters)
            if isinstance(reply.text, str) and isinstance(reply.finish_reason, str | None):
                return reply
        except (AttributeError, KeyError, IndexError, TypeError, ValueError):
            pass
        said = (
            f": {Fault.read(200, answer, {}, self.key).message}"
            if isinstance(answer, dict) and "error" in answer
            else ""
        )
        raise CallFailed(f"The server's reply held no answer{said}", worth_retrying=True, maybe_billed=True)

    async def model_names(self) -> list[str]:
        async with self.calling():
            return sorted([model.id async for model in self.client.models.list()])

    async def close(self) -> None:
        await self.client.close()

    @asynccontextmanager
    async def calling(self) -> AsyncIterator[None]:
        """Turns the SDK's errors into `Halt` or `CallFailed`."""
        try:
            async with self._sorting_errors():
                yield
        except Rejected as rejection:
            raise rejection.fault.as_error(self.model) from None

    def client_options(self, own_headers: dict[str, str]) -> dict[str, Any]:
        """The SDKs add keys and headers from the environment. An address that someone typed gets none of those."""

        async def only_our_headers(request: httpx2.Request) -> None:
            for name in [name for name in request.headers if name not in _PLAIN_HEADERS]:
                del request.headers[name]
            request.headers.update(own_headers)

        http_client = self.sdk.DefaultAsyncHttpxClient(
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=MOST_CONCURRENCY),
            event_hooks={"request": [only_our_headers] if self.model.base_url else []},
        )
        return {
            "api_key": self.key or "none",
            "base_url": self.model.base_url,
            "max_retries": 0,
            "timeout": self.timeout,
            "http_client": http_client,
        }

    def _refusal(self, fault: Fault, parameters: dict[str, Any]) -> Reply:
        if not fault.is_content_filter:
            raise fault.as_error(self.model) from None
        return Reply(
            "", "content_filter", {name: value for name, value in parameters.items() if name != "prefill"}, 0, 0
        )

    @asynccontextmanager
    async def _sorting_errors(self) -> AsyncIterator[None]:
        try:
            yield
        except self.sdk.APIStatusError as error:
            raise Rejected(Fault.read(error.status_code, error.body, error.response.headers, self.key)) from None
        except (self.sdk.APIError, httpx2.HTTPError, TimeoutError, ValueError) as error:
            never_sent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
            if never_sent:
                message = f"Could not connect to {self.client.base_url}"
            elif isinstance(error, self.sdk.APITimeoutError | TimeoutError):
                message = f"No answer within the timeout of {self.timeout:g} seconds"
            else:
                message = "The connection dropped, or the reply could not be read"
            raise CallFailed(
                message, worth_retrying=True, maybe_billed=not never_sent, unreachable=never_sent
            ) from None


def with_served_model(parameters: dict[str, Any], answer: dict[str, Any], asked_for: str) -> dict[str, Any]:
    """An alias stands for whichever version the provider serves that day."""
    served = answer.get("model")
    return parameters | ({"served_by": served} if isinstance(served, str) and served not in ("", asked_for) else {})
