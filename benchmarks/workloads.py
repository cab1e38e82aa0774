"""The logs that are measured. Each has one needle near its end, and a known last line."""

import random
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

NEEDLE_LINE = "checkpoint zq81x-needle stored as shard-4417"
NEEDLE_LITERAL, NEEDLE_REGEX, NEEDLE_SEEN = "zq81x-needle", "zq[0-9]+x-n.*le", "shard-4417"
LAST_LINE = "the very last line"
RANKS = 1024
FILTERED_RANK = 777
JOBS = 60
RED_JOBS = [job for job in range(JOBS) if job % 12 in (1, 4, 6, 9, 11)]
RUN_REASONS = (
    "AttributeError: module 'shop' has no attribute 'till'",
    "NameError: name 'basket' is not defined",
    "KeyError: 'discount'",
    "ZeroDivisionError: division by zero",
)
_EXIT = "##[error]Process completed with exit code 1."
_LATE = "2026-04-01T00:00"
_SITE = "/opt/conda/envs/py_3.12/lib/python3.12/site-packages/torch"
_OPS = ("all_reduce", "all_gather", "broadcast", "reduce_scatter", "barrier", "send_recv")
_SESSION = "=" * 29 + " test session starts " + "=" * 30
_STEPS_PER_BLOCK = 8


class Workload(NamedTuple):
    name: str
    head: str
    body: Callable[[], Iterator[str]]  # endless pieces
    tail: Callable[[], str]
    # To fail part of the way through: the failure, and what then takes the place of the tail.
    failure: Callable[[], str]
    quiet_tail: Callable[[], str]
    cause: str = "assert 14 == 17"
    aftermath: Callable[[], Iterator[str]] | None = None  # where the body cannot just go on


def write(workload: Workload, size: int, folder: Path, failing_at: int | None = None) -> Path:
    """`failing_at` is a percentage of the size."""
    suffix = "" if failing_at is None else f"-failing-at-{failing_at}"
    path = folder / f"{workload.name}-{size // 10**6}MB{suffix}.log"
    if not path.exists():
        with open(partial := path.with_suffix(".part"), "wb") as file:
            file.write(workload.head.encode())
            body = workload.body()
            if failing_at is not None:
                _fill(file, body, size * failing_at // 100)
                file.write(workload.failure().encode())
                body = workload.aftermath() if workload.aftermath else body
            _fill(file, body, size)
            file.write((workload.tail if failing_at is None else workload.quiet_tail)().encode())
        partial.rename(path)
    return path


def write_tests(count: int, folder: Path) -> Path:
    """A small `pytest -v` log, in which one more test fails."""
    passed = (
        f"tests/test_cart.py::test_total[{n}] PASSED [{100 * n // count:3}%]" for n in range(count)
    )
    path = folder / f"{count}-tests.log"
    path.write_text(_DENSE_HEAD + _text([*passed, *_dense_footer(failed=True)]))
    return path


def write_run(size: int, folder: Path) -> Path:
    """An unpacked GitHub run of jobs like A. The red ones fail at all depths, for a few reasons."""
    run = folder / f"run-{size // 10**6}MB"
    if not run.exists():
        (partial := run.with_suffix(".part")).mkdir(exist_ok=True)
        body = _job_body()
        for job in range(JOBS):
            red = job in RED_JOBS
            with open(partial / f"{job}_test (shard {job + 1}, {JOBS}).txt", "wb") as file:
                file.write(_stamped(_JOB_HEAD).encode())
                if red:
                    _fill(file, body, size // JOBS * (job % 10 + 1) // 10)
                    reason = RUN_REASONS[RED_JOBS.index(job) % len(RUN_REASONS)]
                    file.write(_stamped(_failed_file(reason), _LATE).encode())
                _fill(file, body, size // JOBS)
                ending = [_EXIT] * red + ["Post job cleanup.", "Cleaning up orphan processes"]
                file.write(_stamped(ending, _LATE).encode())
        partial.rename(run)
    return run


def _fill(file: BinaryIO, body: Iterator[str], size: int) -> None:
    while file.tell() < size:
        file.write(next(body).encode(errors="surrogateescape"))


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _ending(before: list[str], after: list[str]) -> list[str]:
    return [*before, NEEDLE_LINE, *(f"uploading part {n}" for n in range(200)), *after, LAST_LINE]


def _stamped(lines: Iterable[str], minute: str = "2026-03-09T14:00") -> str:
    return _text(
        f"{minute}:{n // 400 % 60:02}.{n % 400 * 2497:06}0Z {line}" for n, line in enumerate(lines)
    )


def _test_output(rng: random.Random) -> Iterator[str]:
    pid = rng.randrange(1000, 900_000)
    header = f"I0309 14:00:07.{rng.randrange(999):03}000 {pid} torch/testing/_internal/common_distributed.py:989]"
    for rank in range(2):
        yield f"{header} Started process {rank} with pid {pid + 70 + rank}"
    for rank in range(2):
        yield f"{_SITE}/distributed/distributed_c10d.py:4807: UserWarning: No device id is provided"
        yield "  warnings.warn(  # warn only once"
        for step in range(6):
            yield f"[rank{rank}]:I0309 14:00:08.{step}00000 {pid + 70 + rank} fit.py:88] step {step} loss {rng.random():.4f}"
        for channel in range(3):
            yield f"runner:{pid + 70 + rank}:{pid + 99} [{rank}] NCCL INFO Channel 0{channel}/0 : 0[0] -> 1[1] via P2P/IPC"


def _test_file(name: str, rng: random.Random) -> Iterator[str]:
    yield f"Running {name} 1/1 ... [2026-03-09 14:00:01.009261]"
    yield f"Executing ['python', '-bb', '{name}.py', '-v', '--use-pytest'] ... [2026-03-09 14:00:01.01]"
    yield f"##[group]PRINTING LOG FILE of {name} 1/1 (test/test-reports/report.log)"
    yield from (_SESSION, "platform linux -- Python 3.12.7, pytest-7.3.2", "collected 60 items", "")
    for test in range(60):
        yield f"{name}.py::CommTest::test_{_OPS[test % 6]}_case_{test} "
        yield from _test_output(rng)
        yield f"PASSED [{rng.uniform(1, 9):.4f}s] [{(test + 1) * 100 // 60:3}%]"
    yield from ("=" * 25 + " 60 passed in 301.20s " + "=" * 25, "##[endgroup]")
    yield f"FINISHED PRINTING LOG FILE of {name} 1/1 (test/test-reports/report.log)"


def _job_body() -> Iterator[str]:
    rng = random.Random(1)
    templates = [_stamped(_test_file("distributed/test_NAME", rng), "MINUTE") for _ in range(50)]
    for file in count():
        minute = f"{datetime(2026, 3, 9, 14) + timedelta(minutes=file):%Y-%m-%dT%H:%M}"
        yield templates[file % 50].replace("NAME", f"suite_{file}").replace("MINUTE", minute)


def _failures(test_id: str, reason: str = "assert 14 == 17") -> list[str]:
    return [
        f"{test_id} FAILED [100%]",
        "=" * 35 + " FAILURES " + "=" * 35,
        f"________ {test_id.partition('::')[2].replace('::', '.')} ________",
        ">       assert total == 17",
        f"E       {reason}",
        "=" * 27 + " short test summary info " + "=" * 28,
        f"FAILED {test_id} - {reason}",
    ]


def _failed_file(reason: str = "assert 14 == 17") -> list[str]:
    return [
        "Running test_last 1/1 ... [2026-03-09 14:00:01.009261]",
        *(_SESSION, "collected 1 item", *_failures("test_last.py::Last::test_total", reason)),
        *("===== 1 failed in 2.00s =====", "test_last 1/1 failed!"),
    ]


def _job_failure() -> str:
    return _stamped(_failed_file(), _LATE)


def _job_end() -> str:
    return _stamped(_ending([_EXIT, "Post job cleanup."], ["Cleaning up orphan processes"]), _LATE)


_DENSE_HEAD = _text([_SESSION, "collected 99999999 items", ""])
_written = [0]  # files in the dense log's open session, whose footer must agree with its body


def _dense_body() -> Iterator[str]:
    lines = []
    for test in range(400):
        result = "SKIPPED (needs a GPU)" if test % 50 == 49 else "PASSED"
        lines.append(
            f"tests/unit/test_NAME.py::TestOps::test_{_OPS[test % 6]}[case-{test}] {result}".ljust(
                73
            )
            + " [ 50%]"
        )
    template = _text(lines)
    _written[0] = 0
    for file in count(1):
        _written[0] += 1
        yield template.replace("NAME", f"suite_{file}")


def _dense_footer(failed: bool) -> list[str]:
    files, _written[0] = _written[0], 0
    counts = f"{'1 failed, ' * failed}{392 * files} passed, {8 * files} skipped"
    report = _failures("tests/unit/test_last.py::test_total") if failed else []
    return [*report, f"===== {counts} in 900.00s ====="]


def _training_line(rank: int, step: int, rng: random.Random) -> str:
    pid, host = 40_000 + rank % 8, f"gpu-{rank // 8:03}"
    if (rank + step) % 8 == 0:
        return f"[rank{rank}]: {host}:{pid}:{pid + 90} [{rank % 8}] NCCL INFO AllReduce: opCount {step:x} count 4194304 datatype 7 op 0"
    if (rank + step) % 8 == 1:
        bars = (
            f"[rank{rank}]: Epoch 3: {p:3}%|{'█' * (p // 10):10}| {p}/100 [00:41<00:52, 1.2it/s]"
            for p in (40, 41)
        )
        return "\r".join(bars)
    return f"[rank{rank}]: 2026-03-09 14:00:07,118 INFO step BLOCK{step} loss {rng.random():.4f} lr 3.0e-04 grad_norm {rng.random():.3f}"


def _training_body(first_block: int = 1, dead: int | None = None) -> Iterator[str]:
    rng = random.Random(3)
    order = (rng.sample(range(RANKS), RANKS) for _ in count())
    template = _text(
        _training_line(r, step, rng)
        for step in range(_STEPS_PER_BLOCK)
        for r in next(order)
        if r != dead
    )
    for block in count(first_block):
        yield template.replace("BLOCK", str(block))


def _crash() -> list[str]:
    lines: list[str] = []
    for rank in (613, *range(600, 613)):
        reason = "RuntimeError: Connection closed by peer [192.0.2.7]:40112"
        if rank == 613:
            reason = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
        traceback = (
            "Traceback (most recent call last):",
            '  File "fit.py", line 88, in step',
            reason,
        )
        lines += (f"[rank{rank}]: {line}" for line in traceback)
    exited = "srun: error: gpu-076: task 613: Exited with exit code 1"
    return [f"[rank{FILTERED_RANK}]: last words", *lines, exited]


_JOB_HEAD = (
    "Current runner version: '2.325.0'",
    "##[group]Run test.sh",
    "shell: bash",
    "##[endgroup]",
)
GENERATED = {
    "A": Workload(
        "A",
        _stamped(_JOB_HEAD),
        _job_body,
        tail=lambda: _job_failure() + _job_end(),
        failure=_job_failure,
        quiet_tail=_job_end,
    ),
    "B": Workload(
        "B",
        _DENSE_HEAD,
        _dense_body,
        tail=lambda: _text(_ending([], _dense_footer(failed=True))),
        failure=lambda: _text(_dense_footer(failed=True)) + _DENSE_HEAD,  # a second session passes
        quiet_tail=lambda: _text(_ending([], _dense_footer(failed=False))),
    ),
    "C": Workload(
        "C",
        "",
        _training_body,
        tail=lambda: _text(_ending(_crash(), [])),
        failure=lambda: _text(_crash()[:4]),  # one rank dies, and the others go on printing
        quiet_tail=lambda: _text(_ending(_crash()[4:], [])),
        cause="CUDA out of memory",
        aftermath=lambda: _training_body(first_block=20_000, dead=613),
    ),
}


def repeating(path: Path) -> Workload:
    """Any log, over and over. Its failure, where one is asked for, is a failed step like A's."""
    text = path.read_bytes().decode(errors="surrogateescape").removesuffix("\n") + "\n"

    def tail() -> str:
        return _text(_ending([], []))

    def failure() -> str:
        return _stamped([*_JOB_HEAD, *_failed_file(), _EXIT], _LATE)

    return Workload(path.stem, "", lambda: (text for _ in count()), tail, failure, tail)
