import os

import pytest

from logtui.sources.opening import open_inputs
from tests.sources.loopback import Server


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def opened():
    """`open_inputs`, with everything closed after the test."""
    documents = []

    def open_(*targets, **options):
        documents.append(open_inputs(targets, **options))
        return documents[-1]

    yield open_
    for document in documents:
        document.close()


@pytest.fixture
def read(opened):
    """Open inputs and wait for all of them, as a report does."""

    def read_(*targets, **options):
        inputs = opened(*targets, **options)
        inputs.block()
        return inputs

    return read_


@pytest.fixture
def storage():
    with Server() as server:
        yield server
        server.shutdown()


@pytest.fixture
def api(monkeypatch, tmp_path):
    """No test can reach GitHub, a proxy, or a real token."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "GITHUB_TOKEN":
            monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("GH_TOKEN", "made-up")
    monkeypatch.setenv("PATH", str(tmp_path))
    with Server() as server:
        monkeypatch.setattr("logtui.sources.remote.github.api.API", server.url)
        monkeypatch.setattr("logtui.sources.remote.github.api.POLL_SECONDS", 0.01)
        yield server
        server.shutdown()
