"""Pieces of distributed jobs' logs, written in their tools' formats, and what logtui makes of them."""

from logtui.loading.log import Log
from logtui.sources.base import Inputs
from tests.support import STRICT, Memory, fold

CLOSED = "RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [192.0.2.1]:9"
TIMED_OUT = "RuntimeError: [gloo/transport/tcp/unbound_buffer.cc:1] Timed out waiting 900ms for recv operation to complete"
TIME_LIMIT = (
    "slurmstepd: error: *** JOB 7 ON elm1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT ***\n"
)
AGENT = "0102 03:04:05.000000 50 torch/distributed/elastic/multiprocessing/api.py:1]"
LAUNCH = "Setting OMP_NUM_THREADS environment variable for each process to be 1\n"


def raised(message, rank=None, function="<module>"):
    prefix = "" if rank is None else f"[rank{rank}]: "
    lines = [
        "Traceback (most recent call last):",
        f'  File "fit.py", line 9, in {function}',
        "    go()",
        message,
    ]
    return "".join(f"{prefix}{line}\n" for line in lines)  # fmt: skip


def steps(count, prefix=""):
    return "".join(f"{prefix}step {step} loss 0.5\n" for step in range(count))


def first_exit(rank, code):
    return f"E{AGENT} failed (exitcode: {code}) local_rank: {rank} (pid: {100 + rank}) of binary: python\n"


def torchrun(codes):
    """The agent's report on workers with these exit codes. It blames the first."""
    rows = "".join(
        f"  host      : elm1\n  rank      : {rank} (local_rank: {rank})\n  exitcode  : {code} (pid: {100 + rank})\n"
        for rank, code in codes.items()
    )
    error = "torch.distributed.elastic.multiprocessing.errors.ChildFailedError: "
    stopped = [100 + rank for rank, code in codes.items() if code == -15]
    sent = "".join(f"W{AGENT} Sending process {pid} closing signal SIGTERM\n" for pid in stopped)
    return sent + first_exit(*next(iter(codes.items()))) + raised(error) + rows


def watchdog(rank, number=9, op="ALLREDUCE"):
    return f"[rank{rank}]:[E102 03:04:05.000000000 ProcessGroupNCCL.cpp:1] [Rank {rank}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum={number}, OpType={op}, NumelIn=8, NumelOut=8, Timeout(ms)=900)\n"


def failures(log):
    outcome = fold(log).outcome
    assert (outcome.verdict == "failed") == bool(outcome.failures)
    return outcome.failures


def lead(log):
    first = failures(log)[0]
    return first.kind, first.role, first.ranks


def roles(log):
    return [(failure.kind, failure.role) for failure in failures(log)]


def folder(files):
    sources = [Memory(text.encode(), name) for name, text in files.items()]
    return Log(Inputs("logs", sources), STRICT).load().outcome.failures
