"""The words in which evidence is given."""

from collections.abc import Iterable

# More runs than this would not fit on a row.
MAX_RUNS = 6

# Never "the log states none": it may, in words that are not understood.
NO_REASON = "no reason was found"

# By kind: what the ranks that are its subject did.
VERBS = {
    "exception": "raised this",
    "out-of-memory": "ran out of memory",
    "oom-kill": "ran out of memory",
    "shared-memory": "ran out of shared memory",
    "device-assert": "hit a device-side assertion",
    "segfault": "segfaulted",
    "crash": "crashed",
    "killed": "got SIGKILL",
    "aborted": "aborted",
    "terminated": "got SIGTERM",
    "barrier": "never reached the barrier",
    "absent": "did not join the collective",
    "stall": "fell behind",
    "network-error": "hit a network error",
    "timeout": "timed out",
    "store-timeout": "timed out",
    "stuck": "got stuck",
    "waited": "waited",
    "connection-closed": "lost a connection",
    "worker-died": "died",
    "worker-exit": "exited",
    "first-exit": "exited",
    "mpi-abort": "called MPI_Abort",
}


def verb(kind: str, otherwise: str = "reported this") -> str:
    return VERBS.get(kind, otherwise)


def name_ranks(ranks: Iterable[int]) -> str:
    """`rank 2`, `ranks 0, 1 and 3`, `ranks 0-10 and 12-15`."""
    ordered = sorted(set(ranks))
    runs: list[list[int]] = []
    for rank in ordered:
        if runs and runs[-1][-1] == rank - 1:
            runs[-1].append(rank)
        else:
            runs.append([rank])
    runs = [part for run in runs for part in ([run] if len(run) > 2 else [[rank] for rank in run])]
    names = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MAX_RUNS]]
    if more := sum(map(len, runs[MAX_RUNS:])):
        names.append(f"{more} more")
    listed = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    return f"rank {listed}" if len(ordered) == 1 else f"ranks {listed}"


def sentence(*clauses: str) -> str:
    return "; ".join(filter(None, clauses))
