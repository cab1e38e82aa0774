"""Two made-up PyTorch jobs in the format of test/run_test.py: one red, one green."""

from itertools import product
from typing import NamedTuple

from scripts.samples.actions import WORKSPACE, ActionsJob

SITE = "/opt/venv/lib/python3.12/site-packages"
HARNESS = "torch/testing/_internal/common_distributed.py"
WORLD_SIZE = 4
ATTEMPTS_PER_PROCESS = 3
COLLECTIVES = ("all_gather", "all_reduce", "all_to_all", "broadcast", "reduce", "reduce_scatter")
DTYPES = ("bfloat16", "float16", "float32", "int64")
OUT_OF_MEMORY = (
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 1 has a total "
    "capacity of 22.07 GiB of which 1.12 GiB is free."
)
PEER_GONE = (
    "RuntimeError: [../third_party/gloo/gloo/transport/tcp/pair.cc:534] "
    "Connection closed by peer [10.0.4.17]:41873"
)


class SampleTest(NamedTuple):
    name: str  # Class::method
    skip: str = ""


def variants(
    owner: str, *choices: tuple[str, ...], skip: tuple[str, str] | None = None
) -> list[SampleTest]:
    names = (f"{owner}::test_{'_'.join(words)}" for words in product(*choices))
    return [SampleTest(name, skip[1] if skip and skip[0] in name else "") for name in names]


def rule(title: str, fill: str = "=") -> str:
    return f" {title} ".center(max(80, len(title) + 4), fill)


def traceback(error: str, *frames: tuple[str, int, str, str]) -> list[str]:
    lines = ["Traceback (most recent call last):"]
    for path, number, function, source in frames:
        lines += [f'  File "{path}", line {number}, in {function}', f"    {source}"]
    return [*lines, error]


class SampleFile:
    """A file's output is held back, as run_test.py prints it only once the file has ended."""

    def __init__(self, job: ActionsJob, name: str, backend: str = "", init: str = "") -> None:
        self.job, self.name, self.label = job, name, f"{name} 1/1"
        self.started = job.now
        self.output: list[str] = []
        self.seconds = 0.0
        if init != "file":
            job.say(f"Running {self.label} ... [{job.now}]")
        if backend:
            job.say(f"Running distributed tests for the {backend} backend with {init} init_method")
        options = "'-v', '-vv', '-rfEX', '-p', 'no:xdist', '--use-pytest', '-x', '--reruns=2'"
        job.say(
            f"Executing ['/opt/venv/bin/python', '-bb', '{name}.py', {options}] ... [{job.now}]"
        )

    def session(
        self, collected: int, resume: str = "Cannot find last run test, not skipping"
    ) -> None:
        module = self.name.replace("/", ".")
        self.seconds = 0.0
        self.job.wait(4.2)
        self.output += [
            "Test results will be stored in "
            f"test-reports/python-pytest/{module}/{module}-{self.job.digits(16)}.xml",
            rule("test session starts"),
            "platform linux -- Python 3.12.7, pytest-7.3.2, pluggy-1.6.0 -- /opt/venv/bin/python",
            f"rootdir: {WORKSPACE}",
            "plugins: rerunfailures-14.0, xdist-3.3.1",
            f"collecting ... collected {collected} items",
            f"stepcurrent: {resume}",
            "",
        ]

    def result(self, test: SampleTest, word: str, seconds: float, percent: int) -> None:
        self.seconds += seconds
        self.job.wait(seconds)
        reason = f" ({test.skip})" if test.skip else ""
        self.output.append(f"{self.id(test)} {word} [{seconds:.4f}s]{reason} [{percent:3}%]")

    def passes(self, tests: list[SampleTest], typical: float, of: int = 0) -> str:
        for done, test in enumerate(tests, 1):
            seconds = 0.0004 if test.skip else typical * self.job.random.lognormvariate(0, 0.5)
            word = "SKIPPED" if test.skip else "PASSED"
            self.result(test, word, seconds, 100 * done // (of or len(tests)))
        skipped = sum(bool(test.skip) for test in tests)
        return f"{len(tests) - skipped} passed" + (f", {skipped} skipped" if skipped else "")

    def fails(
        self, test: SampleTest, report: list[str], reason: str, counts: str, percent: int
    ) -> None:
        seconds = 0.0
        for word in ["('RERUN', {'yellow': True})"] * (ATTEMPTS_PER_PROCESS - 1) + ["FAILED"]:
            self.result(test, word, seconds := self.job.random.uniform(11, 13), percent)
        title = test.name.replace("::", ".")
        part = [
            rule(title, "_"),
            *report,
            "",
            "To execute this test, run the following from the base repo dir:",
            f"    python test/{self.name}.py {title}",
            "",
            "This message can be suppressed by setting PYTORCH_PRINT_REPRO_ON_FAILURE=0",
        ]
        part += self.rank_output(test) if reason.startswith("RuntimeError: Process") else []
        self.output += ["", rule("RERUNS"), *part * (ATTEMPTS_PER_PROCESS - 1)]
        self.output += [rule("FAILURES"), *part, rule("short test summary info")]
        self.output += [f"FAILED [{seconds:.4f}s] {self.id(test)} - {reason}"]
        self.output += [rule("stopping after 1 failures", "!")]
        self.footer(f"1 failed, {counts}, 2 rerun")
        self.output += ["Got exit code 1"]

    def rank_output(self, test: SampleTest) -> list[str]:
        lines = [rule("Captured stderr call", "-")]
        logged = f"{self.job.now:%m%d %H:%M:%S.%f}"
        for rank in range(WORLD_SIZE):
            lines += [
                f"I{logged} 8120 {HARNESS}:849] Started process {rank} with pid {8201 + rank}"
            ]
        for rank in (1, 0, 2, 3):
            failure = out_of_memory(self.name, test) if rank == 1 else peer_gone(self.name, test)
            ending = f" exiting process {rank} with exit code: 10"
            prefix = f"[rank{rank}]:E{logged} {8201 + rank} {HARNESS}:912]"
            lines += [f"{prefix} {text}" for text in ("Caught exception:", *failure, ending)]
        return lines

    def retry(self, test: SampleTest, collected: int, done: int) -> None:
        self.output += ["Retrying single test..."]
        only = f"Running only test/{self.id(test)}"
        self.session(collected, f"skipping {done} already run items. {only}")

    def footer(self, counts: str) -> None:
        self.output += [rule(f"{counts} in {self.seconds:.2f}s")]

    def id(self, test: SampleTest) -> str:
        return f"{self.name}.py::{test.name}"

    def end(self, *, last: bool = True) -> None:
        job = self.job
        where = (
            f"{self.label} (test/test-reports/{self.name.replace('/', '.')}_{job.digits(16)}_.log)"
        )
        job.say("", f"PRINTING LOG FILE of {where}", *self.output, "")
        job.say(f"FINISHED PRINTING LOG FILE of {where}", "")
        if last:
            minutes = (job.now - self.started).total_seconds() / 60
            job.say(f"Finished {self.label} ... [{job.now}], took {minutes:.2f}min")


def out_of_memory(file: str, test: SampleTest) -> list[str]:
    return traceback(
        OUT_OF_MEMORY,
        (f"{SITE}/{HARNESS}", 905, "run_test", "getattr(self, test_name)()"),
        (
            f"{WORKSPACE}/test/{file}.py",
            412,
            test.name.partition("::")[2],
            "loss = model(batch).sum()",
        ),
        (f"{SITE}/torch/nn/modules/module.py", 1751, "_call_impl", "return forward_call(*args)"),
        (
            f"{WORKSPACE}/test/{file}.py",
            88,
            "forward",
            "full = torch.empty(size, device=self.device)",
        ),
    )


def peer_gone(file: str, test: SampleTest) -> list[str]:
    return traceback(
        PEER_GONE,
        (f"{SITE}/{HARNESS}", 905, "run_test", "getattr(self, test_name)()"),
        (
            f"{WORKSPACE}/test/{file}.py",
            414,
            test.name.partition("::")[2],
            "dist.barrier(cpu_group)",
        ),
        (f"{SITE}/torch/distributed/distributed_c10d.py", 4640, "barrier", "work.wait()"),
    )


def passing_file(
    job: ActionsJob, name: str, tests: list[SampleTest], typical: float, *run: str
) -> None:
    file = SampleFile(job, name, *run)
    file.session(len(tests))
    file.footer(file.passes(tests, typical))
    file.end(last="env" not in run)


def flaky_file(job: ActionsJob) -> None:
    tests = variants("StoreTest", ("file", "hash", "tcp"), ("append", "compare_set", "get", "wait"))
    *before, flaky, after = tests
    file = SampleFile(job, "distributed/test_store")
    reason = (
        "torch.distributed.DistNetworkError: The server socket has failed to listen on port 29500"
    )
    source = (f"{WORKSPACE}/test/{file.name}.py", 271, "test_tcp_get", "store = self.make_store()")
    file.session(len(tests))
    file.fails(flaky, traceback(reason, source), reason, file.passes(before, 0.3, len(tests)), 91)
    file.retry(flaky, len(tests), len(before))
    file.footer(f"{file.passes([flaky], 0.4)}, {len(tests) - 1} deselected")
    file.output += ["Got exit code 0"]
    file.output += ["Test succeeded in new process, continuing with the rest of the tests"]
    file.session(len(tests), f"skipping {len(tests) - 1} already run items.")
    file.footer(f"{file.passes([after], 0.4)}, {len(tests) - 1} deselected")
    listed = [f"test/{file.id(flaky)}"]
    file.output += [
        f"The following tests failed and then succeeded when run in a new process{listed}"
    ]
    file.end()


def failing_file(job: ActionsJob) -> str:
    tests = variants("TestOverlap", ("backward", "forward"), ("eager", "prefetch"), DTYPES[:3])
    broken = SampleTest("TestOverlap::test_large_all_gather")
    file = SampleFile(job, "distributed/fsdp/test_fsdp_overlap", "nccl", "env")
    reason = "RuntimeError: Process 1 exited with error code 10 and exception:"
    report = traceback(
        reason,
        (f"{SITE}/{HARNESS}", 772, "wrapper", "self._join_processes(fn)"),
        (
            f"{SITE}/{HARNESS}",
            1046,
            "_join_processes",
            "self._check_return_codes(fn, elapsed_time)",
        ),
        (f"{SITE}/{HARNESS}", 1086, "_check_return_codes", "raise RuntimeError(error)"),
    )
    report += out_of_memory(file.name, broken)
    total = len(tests) + 1
    file.session(total)
    file.fails(broken, report, reason, file.passes(tests, 7, total), 100)
    for _ in range(2):
        file.retry(broken, total, len(tests))
        file.fails(broken, report, reason, f"{len(tests)} deselected", 100)
    listed = f"test/{file.id(broken)}"
    file.output += [f"FAILED CONSISTENTLY: {listed}", "Stopping at first consistent failure"]
    file.output += [f"The following tests failed consistently: {[listed]}"]
    file.end()
    return file.label


def write(*, failing: bool) -> str:
    job = ActionsJob("2026-03-09 14:02:11.204817" if failing else "2026-03-08 09:47:30.518342")
    job.set_up("linux-cuda12.8-py3.12 / test (distributed, 1, 2)")
    job.install(
        "expecttest-0.3.0", "hypothesis-6.56.4", "pytest-7.3.2", "pytest-rerunfailures-14.0"
    )
    job.run("python test/run_test.py --distributed-tests --verbose", TEST_CONFIG="distributed")
    job.wait(6)
    no_bfloat16 = ("bfloat16", "gloo has no bfloat16 kernels")
    for backend, init in product(("gloo", "nccl"), ("env", "file")):
        skip = no_bfloat16 if backend == "gloo" else None
        tests = variants("TestDistBackend", COLLECTIVES, DTYPES, skip=skip)
        passing_file(job, "distributed/test_distributed_spawn", tests, 4.5, backend, init)
    tests = variants("TestMesh", ("init", "slice", "flatten"), ("1d", "2d", "3d"), ("cpu", "cuda"))
    passing_file(job, "distributed/test_device_mesh", tests, 3)
    eight = ("3d", "needs at least 8 GPUs")
    tests = variants(
        "TestRedistribute", ("partial", "replicate", "shard"), ("2d", "3d"), DTYPES, skip=eight
    )
    passing_file(job, "distributed/tensor/test_redistribute", tests, 5)
    tests = variants("TestCheckpoint", ("load", "reshard", "save"), ("async", "sync"), DTYPES)
    passing_file(job, "distributed/checkpoint/test_state_dict", tests, 2)
    if failing:
        flaky_file(job)
        message = f"{failing_file(job)} failed!"
        main = (
            f"{WORKSPACE}/test/run_test.py",
            2183,
            "run_tests",
            "raise RuntimeError(failure.message)",
        )
        job.say(message, *traceback(f"RuntimeError: {message}", main))
        job.say("##[error]Process completed with exit code 1.")
    job.run("zip -qr test-reports.zip test/test-reports", "du -h test-reports.zip")
    job.wait(3)
    job.say("1.4M\ttest-reports.zip")
    return job.complete()
