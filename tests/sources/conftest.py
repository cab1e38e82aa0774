import pytest

from logtui.sources.opening import open_inputs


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
