"""From Enter in `T` to one test among a million, beside ripgrep finding its line."""

import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.results import Results
from benchmarks.viewers import LOGTUI, running, warm

_TESTS = 1_000_000
_WANTED = f"test_case_{_TESTS - 7}"


def measure(folder: Path, runs: int) -> None:
    path, results = folder / "million-tests.log", Results("going to one of a million tests")
    with path.open("w") as file:
        file.write(f"===== test session starts =====\ncollected {_TESTS} items\n\n")
        file.writelines(
            f"test_{n // 1000}.py::test_case_{n} PASSED [ 50%]\n" for n in range(_TESTS)
        )
        file.write(f"===== {_TESTS} passed in 100.00s =====\n")
    for _ in range(runs):
        warm(path)
        with running(LOGTUI, path) as terminal:
            terminal.until("✓ PASSED")
            terminal.press("T")
            terminal.until_idle()
            sent = terminal.press(_WANTED, "Enter")
            results.add("go to a name, s", LOGTUI.name, terminal.until(f"▾ ✓ {_WANTED}") - sent)
        if shutil.which("rg"):
            started = time.monotonic()
            subprocess.run(["rg", "-n", "-F", _WANTED, path], capture_output=True, check=True)
            results.add("go to a name, s", "rg", time.monotonic() - started)
    results.print()
