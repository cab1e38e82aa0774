"""Awkward logs at one size and at ten times that, under a memory cap: both must grow linearly."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.viewers import LOGTUI

MEMORY_CAP_KB = 4_000_000
_SESSION = "===== test session starts =====\ncollected 9 items\n\n"
# These wake the parsers, so that a long line is offered to as many patterns as can be.
_SIGNS = (
    _SESSION + "##[group]Run x\n##[endgroup]\n[rank0]: a\n=== RUN   TestA\ntest_a (a.B) ... ok\n"
)


def _each(head: str, line: str) -> Callable[[int], Iterator[str]]:
    def pieces(count: int) -> Iterator[str]:
        yield head
        yield from (line.replace("<n>", str(n)) for n in range(count))

    return pieces


def _long_lines(unit: str) -> Callable[[int], Iterator[str]]:
    def pieces(count: int) -> Iterator[str]:
        yield _SIGNS
        yield from (unit * (5 * count // len(unit)) + " FAILED error:\n" for _ in range(10))

    return pieces


LOGS: dict[str, Callable[[int], Iterator[str]]] = {
    "groups never closed": _each("", "##[group]level <n>\n"),
    "sections never closed": _each("", "\x1b[0Ksection_start:1700000000:s<n>\r\x1b[0Klevel <n>\n"),
    "failed tests": _each(_SESSION, "t.py::test_<n> FAILED [ 50%]\n"),
    "compiler errors": _each("", "a<n>.c:1:2: error: unknown type name 't<n>'\n"),
    "tracebacks": _each(
        "", 'Traceback (most recent call last):\n  File "a.py", line 1\nOSError: <n>\n'
    ),
    "distinct pids": _each("", "oak:<n>:<n> [0] NCCL INFO Bootstrap : Using eth0\n"),
    "lines in one test": _each(_SESSION + "t.py::test_a ", "output <n>\n"),
    **{f"long lines of `{unit}`": _long_lines(unit) for unit in ("=", "[", "::", " ")},
    "one line": lambda count: iter([_SIGNS, "0123456789 error at x.py::t " * (count * 50 // 28)]),
}


def measure(folder: Path, count: int) -> None:
    print(f"\n| `--json` | {count // 10:,}: CPU s, MB | {count:,}: CPU s, MB | growth |")
    print("|---|---|---|---|")
    path = folder / "awkward.log"
    for name, pieces in LOGS.items():
        costs = []
        for size in (count // 10, count):
            with path.open("w") as file:
                file.writelines(pieces(size))
            costs.append(_cost(path))
        cells = " | ".join(f"{seconds:.1f}, {megabytes:,.0f}" for seconds, megabytes in costs)
        growth = ", ".join(f"{large / small:.1f}x" for small, large in zip(*costs, strict=True))
        print(f"| {name} | {cells} | {growth} |", flush=True)
    path.unlink()


def _cost(path: Path) -> tuple[float, float]:
    capped = ["sh", "-c", f'ulimit -v {MEMORY_CAP_KB}; ulimit -t 300; exec "$@"', "sh"]
    with subprocess.Popen(
        [*capped, *LOGTUI.command, path, "--json"], stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"logtui failed on {path}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
