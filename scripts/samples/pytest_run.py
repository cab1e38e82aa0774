"""A real pytest run on a small program, with this machine's paths replaced."""

import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = {
    "library.py": """
FINE_PER_DAY = 0.25
SHELVES = {"fiction": ["Emma", "Ulysses"], "science": ["Opticks"]}


def fine(days_late):
    return min(days_late, 30) * FINE_PER_DAY


def shelf(name):
    try:
        return SHELVES[name]
    except KeyError as error:
        raise LookupError(f"no shelf called {name!r}") from error
""",
    "tests/test_fines.py": """
import pytest
from library import fine


@pytest.mark.parametrize("days", [0, 1, 2, 7, 14, 30])
def test_grows_daily(days):
    assert fine(days) == days / 4


def test_early_return_is_free():
    print("returned 2 days early")
    assert fine(-2) == 0


@pytest.mark.xfail(reason="holidays are still charged")
def test_holidays_are_free():
    assert fine(1) == 0
""",
    "tests/test_shelves.py": """
import pytest
from library import shelf

replies = [None, "Opticks"]


@pytest.fixture
def printer():
    raise ConnectionError("the label printer is offline")


@pytest.mark.parametrize("name", ["fiction", "science", "local history"])
def test_has_books(name):
    assert shelf(name)


def test_labels(printer):
    assert printer


@pytest.mark.flaky(reruns=1)
def test_remote_catalogue():
    assert replies.pop(0) in shelf("science")


@pytest.mark.skip(reason="needs a barcode scanner")
def test_scanning():
    pass
""",
}


def write() -> str:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name, source in PROGRAM.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(source.lstrip())
        command = [sys.executable, "-m", "pytest", "-v", "--color=yes", "-p", "rerunfailures"]
        environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "80"}
        run = subprocess.run(command, cwd=root, env=environment, capture_output=True, check=False)
    output = run.stdout.decode().replace(str(root), "/src/library")
    return output.replace(sys.executable, "/usr/bin/python3")
