"""The names that the dashboard answers to. This imports nothing heavy.

Any site can point a name of its own at this machine, and a browser would then let that site's pages use the dashboard.
"""

import ipaddress
import os
import socket
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.errors import StreamlitSecretNotFoundError

from evenhand.data.terminal import say_on_terminal
from evenhand.data.workspace import HOSTS

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class OwnNamesOnly:
    """Streamlit's own list of hosts guards only the WebSocket, and leaves a blank page that does not say why."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = None if scope["type"] == "lifespan" else _foreign_name(scope)
        if name is None:
            await self._app(scope, receive, send)
            return
        message = f"Evenhand does not answer to “{name}”. If that name is yours, start it with --allow-host NAME."
        _say_once(message)
        if scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(message, status_code=403)(scope, receive, send)


def named_hosts() -> list[str]:
    """Those that the host gave, as names or as whole addresses."""
    written = os.environ.get(HOSTS, "").replace(",", " ").split()
    return [name_in(address) or address for address in written]


def listens_only_here() -> bool:
    return st.get_option("server.address") in THIS_MACHINE


def name_in(address: str) -> str:
    """Of a URL or a Host header. Empty if it has none."""
    if "//" not in address:
        address = f"//{address}"
    try:
        name = urlsplit(address).hostname or ""
    except ValueError:
        return ""
    return name.removesuffix(".")


def _foreign_name(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    addresses = [headers.get("host", "")]
    # A proxy may write its own Host, but the origin is still the page in the visitor's browser.
    if scope["type"] == "websocket":
        addresses += headers.getlist("origin")
    for name in map(name_in, addresses):
        if not _is_own(name):
            return name
    return None


def _is_own(name: str) -> bool:
    if name in THIS_MACHINE or name == _sign_in_name():
        return True
    if any(fnmatchcase(name, pattern) for pattern in named_hosts()):
        return True
    if listens_only_here():
        return False
    machine = socket.gethostname().lower()
    address = str(st.get_option("server.address")).lower()
    # No other site can take over a bare address, and behind Docker or NAT the server does not know its own.
    return name in (machine, f"{machine}.local", address) or _is_ip_address(name)


def _sign_in_name() -> str | None:
    with suppress(StreamlitSecretNotFoundError, KeyError, TypeError):
        return name_in(st.secrets["auth"]["redirect_uri"])
    return None


def _is_ip_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


@lru_cache(maxsize=100)
def _say_once(message: str) -> None:
    say_on_terminal(message)
