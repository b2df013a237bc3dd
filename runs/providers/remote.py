"""What the OpenAI and Anthropic SDKs do alike: one call, with rejected parameters dropped and errors sorted."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from types import ModuleType
from typing import Any, Self

import httpx2

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import CallFailed, Provider, Reply
from evenhand.runs.providers.faults import Fault
from evenhand.runs.spec import MOST_CONCURRENCY, Model

_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}


class _Rejected(Exception):
    """The provider answered with an error."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class RemoteProvider(Provider):
    sdk: ModuleType
    client: Any
    path: str

    def __init__(self, model: Model, key: str, timeout: float) -> None:
        super().__init__(model)
        self.key = key
        self.timeout = timeout

    @classmethod
    def open(cls, model: Model, key: str, timeout: float) -> Self:
        return cls(model, key, timeout)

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
                async with self._translating_errors(), asyncio.timeout(self.timeout):
                    # A plain body, so that a batch can carry the very same one.
                    answer = await self.client.post(self.path, body=body, cast_to=object)
                return self.reply_to(200, answer, parameters)
            except _Rejected as rejection:
                fault = rejection.fault
            rejected_parameter = fault.rejected_parameter(parameters)
            if rejected_parameter:
                self.dropped.add(rejected_parameter)
            elif not self.adapt(fault, body):
                return self._filtered_reply(fault, parameters)

    def reply_to(self, status: int, answer: Any, parameters: dict[str, Any]) -> Reply:
        """Raises `Halt` or `CallFailed` where the provider's answer holds no reply."""
        if status != 200:
            fault = Fault.read(status, answer, headers={}, key=self.key)
            return self._filtered_reply(fault, parameters)
        with suppress(AttributeError, KeyError, IndexError, TypeError, ValueError):
            reply = self.read(answer, parameters)
            if isinstance(reply.text, str) and isinstance(reply.finish_reason, str | None):
                return reply

        message = "The server's reply held no answer"
        if isinstance(answer, dict) and "error" in answer:
            fault = Fault.read(status, answer, headers={}, key=self.key)
            message += f": {fault.message}"
        raise CallFailed(message, worth_retrying=True, maybe_billed=True)

    async def model_names(self) -> list[str]:
        async with self.calling():
            names = [model.id async for model in self.client.models.list()]
            return sorted(names)

    async def close(self) -> None:
        await self.client.close()

    @asynccontextmanager
    async def calling(self) -> AsyncIterator[None]:
        """Turns the SDK's errors into `Halt` or `CallFailed`."""
        try:
            async with self._translating_errors():
                yield
        except _Rejected as rejection:
            raise rejection.fault.as_error(self.model) from None

    def client_options(self, own_headers: dict[str, str]) -> dict[str, Any]:
        """The SDKs add keys and headers from the environment. An address that someone typed gets none of those."""

        async def keep_only_own_headers(request: httpx2.Request) -> None:
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
            request.headers.update(own_headers)

        request_hooks = [keep_only_own_headers] if self.model.base_url else []
        http_client = self.sdk.DefaultAsyncHttpxClient(
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=MOST_CONCURRENCY),
            event_hooks={"request": request_hooks},
        )
        return {
            "api_key": self.key or "none",
            "base_url": self.model.redirect or self.model.address,
            "max_retries": 0,
            "timeout": self.timeout,
            "http_client": http_client,
        }

    def _filtered_reply(self, fault: Fault, parameters: dict[str, Any]) -> Reply:
        """A prompt that the provider's filter stopped counts as refused. Any other fault is raised."""
        if not fault.is_content_filter:
            raise fault.as_error(self.model) from None
        without_prefill = {name: value for name, value in parameters.items() if name != "prefill"}
        return Reply("", "content_filter", without_prefill, input_tokens=0, output_tokens=0)

    @asynccontextmanager
    async def _translating_errors(self) -> AsyncIterator[None]:
        try:
            yield
        except self.sdk.APIStatusError as error:
            fault = Fault.read(error.status_code, error.body, error.response.headers, self.key)
            raise _Rejected(fault) from None
        except (self.sdk.APIError, httpx2.HTTPError, TimeoutError, ValueError) as error:
            raise self._connection_failure(error) from None

    def _connection_failure(self, error: Exception) -> CallFailed:
        was_never_sent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        if was_never_sent:
            return CallFailed(f"Could not connect to {self.client.base_url}", worth_retrying=True, unreachable=True)
        if isinstance(error, self.sdk.APITimeoutError | TimeoutError):
            message = f"No answer within the timeout of {self.timeout:g} seconds"
        else:
            message = "The connection dropped, or the reply could not be read"
        return CallFailed(message, worth_retrying=True, maybe_billed=True)


def with_served_model(parameters: dict[str, Any], answer: dict[str, Any], asked_for: str) -> dict[str, Any]:
    """An alias stands for whichever version the provider serves that day."""
    served = answer.get("model")
    if isinstance(served, str) and served not in ("", asked_for):
        return parameters | {"served_by": served}
    return parameters
