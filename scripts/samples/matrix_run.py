"""A made-up GitHub Actions run of many jobs, laid out as its unpacked ZIP."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from logtui.model.jobs import MAX_FILE_NAME
from scripts.samples.actions import ActionsJob


class Ending(Enum):
    PASSES = auto()
    FLAKY = auto()
    LOST_ATTRIBUTE = auto()
    OUT_OF_MEMORY = auto()
    NO_WHEEL = auto()
    CANCELLED = auto()


class MatrixJob(NamedTuple):
    name: str
    ending: Ending = Ending.PASSES


RED_RUN = (
    MatrixJob("lint"),
    MatrixJob("linux-cpu-py3.11 / test"),
    MatrixJob("linux-cpu-py3.12 / test", Ending.FLAKY),
    MatrixJob("linux-cuda12.8-py3.11 / test"),
    MatrixJob("linux-cuda12.8-py3.12 / test (large)", Ending.OUT_OF_MEMORY),
    MatrixJob("linux-cuda13.0-py3.12 / test (large)", Ending.OUT_OF_MEMORY),
    MatrixJob("linux-rocm6.4-py3.11 / test", Ending.LOST_ATTRIBUTE),
    MatrixJob("linux-rocm6.4-py3.12 / test", Ending.LOST_ATTRIBUTE),
    MatrixJob("linux-rocm7.0-py3.11 / test", Ending.LOST_ATTRIBUTE),
    MatrixJob("linux-rocm7.0-py3.12 / test", Ending.LOST_ATTRIBUTE),
    MatrixJob("macos-arm64-py3.14 / test", Ending.NO_WHEEL),
    MatrixJob("windows-cpu-py3.12 / test", Ending.CANCELLED),
)
RUN_BEFORE = tuple(
    job if job.name.startswith("linux-cuda12") else MatrixJob(job.name) for job in RED_RUN
)

_TESTS = (
    *(f"tests/test_tiles.py::test_split[{size}]" for size in (64, 128, 256)),
    "tests/test_tiles.py::test_merge",
    "tests/test_cache.py::test_evicts_oldest",
    "tests/test_streams.py::test_overlap[float16]",
    "tests/test_streams.py::test_overlap[float32]",
    "tests/test_render.py::test_full_frame",
)


class _Failing(NamedTuple):
    tests: str  # part of their ids
    statement: str
    message: Callable[[ActionsJob], str]


_FAILING = {
    Ending.LOST_ATTRIBUTE: _Failing(
        "test_overlap",
        "queue = tiler._C.priority_stream(device)",
        lambda _: "AttributeError: module 'tiler._C' has no attribute 'priority_stream'",
    ),
    Ending.OUT_OF_MEMORY: _Failing(
        "test_full_frame",
        "frame = render(scene, tiles=1)",
        lambda job: (
            "torch.OutOfMemoryError: CUDA out of memory."
            f" Tried to allocate {job.random.uniform(2, 9):.2f} GiB."
        ),
    ),
}


def write(folder: Path, jobs: Iterable[MatrixJob], earlier: bool = False) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, job in enumerate(jobs):
        name = job.name.replace("/", "_")[:MAX_FILE_NAME]
        (folder / f"{number}_{name}.txt").write_text(log_of(job, number, earlier), newline="\n")


def log_of(planned: MatrixJob, number: int = 0, earlier: bool = False) -> str:
    job = ActionsJob(f"2026-03-0{3 if earlier else 4}T09:{number // 60 % 60:02}:{number % 60:02}")
    _set_up(job, planned.name, earlier)
    if planned.name == "lint":
        job.run("ruff check .")
        job.say("All checks passed!")
    elif planned.ending is Ending.NO_WHEEL:
        _fail_to_install(job)
    else:
        job.install("numpy-2.3.1", "pytest-8.4.1")
        _test(job, planned.ending)
    return job.complete()


def _set_up(job: ActionsJob, name: str, earlier: bool) -> None:
    system, _, rest = name.partition("-")
    pool = "-".join(filter(None, [system, rest.partition("-")[0]]))
    image = {"macos": "macos-15", "windows": "windows-2025"}.get(system, "ubuntu-24.04")
    version = "20260301.1" if "rocm" in name and not earlier else "20260215.2"
    commit = "5d02be7" if earlier else "c41f9a3"
    job.say("Current runner version: '2.331.0'", f"Runner name: '{pool}-01'")
    job.group("Runner Image", f"Image: {image}", f"Version: {version}")
    job.say(f"Complete job name: {name}")
    job.group("Run actions/checkout@v4", "with:", "  fetch-depth: 1")
    job.wait(4)
    subject = "Cache the tile index" if earlier else "Copy tiles on a stream of their own"
    job.group("Checking out the ref", f"HEAD is now at {commit} {subject}")


def _fail_to_install(job: ActionsJob) -> None:
    job.run("python -m pip install -r requirements-ci.txt")
    job.wait(6)
    job.say(
        "ERROR: Could not find a version that satisfies the requirement tilecodec==0.9.2"
        " (from versions: none)",
        "ERROR: No matching distribution found for tilecodec==0.9.2",
        "##[error]Process completed with exit code 1.",
    )


def _test(job: ActionsJob, ending: Ending) -> None:
    failing = _FAILING.get(ending)
    failed = [test for test in _TESTS if failing and failing.tests in test]
    job.run("python -m pytest -v --reruns 1 --only-rerun TimeoutError")
    began = job.now
    job.say(" test session starts ".center(80, "="), f"collected {len(_TESTS)} items", "")
    for done, test in enumerate(_TESTS, 1):
        job.wait(job.random.uniform(20, 200))
        if ending is Ending.CANCELLED and done == len(_TESTS) - 2:
            job.say("##[error]The operation was canceled.")
            return
        reruns = ["RERUN"] * (ending is Ending.FLAKY and "test_evicts" in test)
        for result in (*reruns, "FAILED" if test in failed else "PASSED"):
            job.say(f"{test} {result}".ljust(73) + f"[{100 * done // len(_TESTS):3}%]")
    job.say("")
    if failing:
        _report(job, failed, failing.statement, failing.message(job))
    counts = {
        "failed": len(failed),
        "passed": len(_TESTS) - len(failed),
        "rerun": int(ending is Ending.FLAKY),
    }
    totals = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    job.say(f" {totals} in {(job.now - began).total_seconds():.2f}s ".center(80, "="))
    if failing:
        job.say("##[error]Process completed with exit code 1.")


def _report(job: ActionsJob, tests: list[str], statement: str, message: str) -> None:
    job.say(" FAILURES ".center(80, "="))
    for test in tests:
        file, _, name = test.partition("::")
        job.say(f" {name} ".center(80, "_"), "", f"    def {name.partition('[')[0]}(device):")
        job.say(f">       {statement}", f"E       {message}", "")
        job.say(f"{file}:31: {message.partition(':')[0].rpartition('.')[2]}")
    job.say(" short test summary info ".center(80, "="))
    job.say(*(f"FAILED {test} - {message}" for test in tests))
