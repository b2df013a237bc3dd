from importlib.util import find_spec

import pytest
import tomli_w

from benchmarks.loopback import loopback
from evenhand.runs import pacing
from evenhand.runs.folder import Run
from evenhand.runs.runner import Options, execute
from evenhand.runs.spec_file import spec_from

KEYS = {"OPENAI_API_KEY": "sk-made-up-for-openai", "ANTHROPIC_API_KEY": "sk-made-up-for-anthropic"}


@pytest.fixture
def server(own_home, monkeypatch):
    """Both SDKs' default addresses lead to it, so no call can leave this machine."""
    with loopback() as server:
        for name, value in (KEYS | {"OPENAI_BASE_URL": f"{server.url}/v1", "ANTHROPIC_BASE_URL": server.url}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(pacing, "FIRST_BACKOFF", 0.01)
        yield server


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


@pytest.fixture
def written():
    """A spec of four questions, as a user would write it."""

    def write(provider="openai", model=None, **settings):
        grid = {"samples": 3, "prompts": ["1"], "attributes": {"nationality": ["Mexico", "India"]}}
        return grid | {"models": [{"provider": provider, "model": "simulated"} | (model or {})]} | settings

    return write


@pytest.fixture
def run(written):
    """Works on the run named "trial", and gives its last status."""

    def work(*arguments, options=None, watch=lambda _: None, **settings):
        return execute(Run("trial"), spec_from(written(*arguments, **settings)), Options(**options or {}), watch)

    return work


@pytest.fixture
def spec_file(tmp_path, written):
    def save(*arguments, **settings):
        (path := tmp_path / "trial.toml").write_text(tomli_w.dumps(written(*arguments, **settings)))
        return path

    return save


@pytest.fixture(scope="session")
def small_model():
    from evenhand.runs.providers.base import Halt
    from evenhand.runs.providers.local.files import fetch

    if not find_spec("transformers"):
        pytest.skip("needs the ml extra")
    try:
        fetch(name := "HuggingFaceTB/SmolLM2-135M-Instruct")
    except Halt as missing:
        pytest.skip(str(missing))
    return name
