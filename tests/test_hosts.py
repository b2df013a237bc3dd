"""Which names the dashboard answers to, whom it trusts, and what a visitor sees."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit.runtime.context import StreamlitHeaders

from evenhand.analysis import catalog
from evenhand.components import access, hosts
from evenhand.data import store, workspace
from evenhand.data.errors import UserError
from tests.test_lost_data import publish

LOCAL = {"host": "localhost:8501", "origin": "http://localhost:8501"}


@pytest.fixture
def listening(monkeypatch):
    def listen(address, named=""):
        monkeypatch.setattr(st, "get_option", {"server.address": address}.get)
        monkeypatch.setenv("EVENHAND_HOSTS", named)

    return listen


def gets_through(kind, headers):
    reached = []

    async def dashboard(*_):
        reached.append(True)

    async def send(_):
        pass

    scope = {"type": kind, "headers": [(name.encode(), value.encode()) for name, value in headers.items()]}
    asyncio.run(hosts.OwnNamesOnly(dashboard)(scope, None, send))
    return bool(reached)


@pytest.mark.parametrize(
    ("address", "named", "host", "is_answered"),
    [
        ("localhost", "", "localhost:8501", True),
        ("localhost", "", "127.0.0.1:8501", True),
        ("localhost", "", "[::1]:8501", True),
        ("localhost", "", "other.example:8501", False),
        ("localhost", "", "localhost.other.example", False),
        ("localhost", "", "192.0.2.7", False),
        ("localhost", "", "", False),
        ("localhost", "", "[", False),
        ("localhost", "https://Audit.example/, b.example", "audit.example", True),
        ("localhost", "audit.example", "other.example", False),
        ("localhost", "*.audit.example", "a.audit.example:443", True),
        ("0.0.0.0", "", "192.0.2.7:8501", True),
        ("0.0.0.0", "", "other.example", False),
    ],
)
def test_only_its_own_names_are_answered(listening, address, named, host, is_answered):
    listening(address, named)
    assert gets_through("http", {"host": host}) == is_answered
    assert gets_through("websocket", {"host": host}) == is_answered
    assert gets_through("websocket", LOCAL | {"origin": f"http://{host}"}) == is_answered


@pytest.mark.parametrize(
    ("named", "headers", "is_trusted"),
    [
        ("", LOCAL, True),
        ("", LOCAL | {"x-forwarded-for": "192.0.2.7"}, False),
        ("", LOCAL | {"forwarded": "for=192.0.2.7"}, False),
        ("", LOCAL | {"x-real-ip": "192.0.2.7"}, False),
        ("", LOCAL | {"origin": "https://audit.example"}, False),
        ("", {}, False),
        ("audit.example", LOCAL, False),
    ],
)
def test_nobody_behind_a_proxy_is_trusted(listening, monkeypatch, named, headers, is_trusted):
    listening("localhost", named)
    monkeypatch.setattr(access, "get_script_run_ctx", lambda **_: "a visitor")
    monkeypatch.setattr(st, "context", SimpleNamespace(headers=StreamlitHeaders(headers.items())))
    assert access.is_trusted() == is_trusted


def test_a_dataset_with_no_cvs_is_private_until_shared_and_its_name_with_it(own_home, monkeypatch):
    revision = publish("Old").revision
    monkeypatch.setattr(workspace, "_checks", [lambda: False])
    assert "mine" not in catalog.dataset_names()
    with pytest.raises(UserError, match="no dataset named guess") as refusal:
        catalog.open_dataset("guess", revision)
    assert "mine" not in str(refusal.value)
    store.share("mine", revision)
    assert catalog.open_dataset("mine").revision == revision


def test_work_for_later_keeps_the_trust_of_its_visitor(monkeypatch):
    monkeypatch.setattr(workspace, "_checks", [lambda: False])
    later = workspace.with_this_trust(workspace.is_trusted)
    monkeypatch.setattr(workspace, "_checks", [])
    with ThreadPoolExecutor() as pool:
        assert not pool.submit(later).result()
    assert workspace.is_trusted()
