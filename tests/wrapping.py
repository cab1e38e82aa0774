"""A log as it looks inside each envelope, and behind each stream's label."""

import json
from collections import Counter
from itertools import zip_longest

from logtui.model.status import Kind
from logtui.model.tree import ROOT


def _before(prefix, after=""):
    return lambda line: f"{prefix}{line}{after}"


def _docker(line):
    record = {"log": f"{line}\n", "stream": "stdout", "time": "2026-01-02T03:04:05.123456789Z"}
    text = json.dumps(record, separators=(",", ":"), ensure_ascii=False)
    return text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")


ENVELOPES = {
    "GitHub": _before("2026-01-02T03:04:05.1234567Z "),
    "a damaged mark": _before("´╗┐2026-01-02T03:04:05.1234567Z "),
    "GitHub's page": _before("Fri, 02 Jan 2026 03:04:05 GMT "),
    "GitLab": _before("2026-01-02T03:04:05.123456Z 01O "),
    "Buildkite": _before("\x1b_bk;t=1767323045000\x07"),
    "Jenkins": _before("[2026-01-02T03:04:05.123Z] "),
    "Jenkins' page": _before("03:04:05  "),
    "Taskcluster": _before("[task 2026-01-02T03:04:05.123Z] "),
    "Kubernetes": _before("2026-01-02T03:04:05.123456789Z stdout F "),
    "a zone": _before("2026-01-02T11:04:05.123456789+08:00 "),
    "Docker": _docker,
    "colour": _before("\x1b[32m", "\x1b[0m"),
    "spelt escapes": _before("^[[0m", "^[[0m"),
    "erasure": _before("\x1b[K", "\x1b[K"),
}
# The envelopes that are only a prefix, which bulk readers step over.
STAMPS = [wrap("") for wrap in list(ENVELOPES.values())[: list(ENVELOPES).index("Docker")]]
# For each launcher: the label of stream N, and the name of its fold.
LABELS = {
    "torchrun --tee": ("[default{}]:", "default{}"),
    "Open MPI 4": ("[1,{}]<stdout>:", "rank {}"),
    "Open MPI 5": ("[Fri Dec 25 17:09:18 2026][1,{}]<stdout>: ", "rank {}"),
    "MPICH": ("[{}] ", "rank {}"),
    "srun --label": (" {}: ", "task {}"),
    "PALS": ("nid0042 {}: ", "rank {}"),
    "pdsh": ("oak{}: ", "oak{}"),
    "compose": ("\x1b[36mjam-{}  |\x1b[0m ", "jam-{}"),
    "a named container": ("jam{}x | ", "jam{}x"),
    "kubectl": ("[pod/jam-{}/main] 2026-01-02T03:04:05.123456789Z ", "jam-{}/main"),
    "BuildKit": ("#1{} 3.207 ", "#1{}"),
    "Turborepo": ("@shop/web{}:test: ", "@shop/web{}:test"),
    "pnpm": ("packages/web{} test: ", "packages/web{} test"),
    "Ray": ("(Checker[rank={0}] pid=41{0}) ", "(Checker[rank={0}] pid=41{0})"),
}


def lines_of(data):
    return data.decode().removesuffix("\n").split("\n")


def joined(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def wrapped(data, envelope):
    return joined(map(ENVELOPES[envelope], lines_of(data)))


def interleaved(label, *logs):
    """Each log behind its own label, a line of each in turn."""
    streams = [[label.format(n) + line for line in lines_of(log)] for n, log in enumerate(logs)]
    return joined(line for turn in zip_longest(*streams) for line in turn if line is not None)


def runs_of(log):
    """Each test with its status and reason, and the counts, wherever in the tree they lie."""
    tree = log.tree
    reasons = {tree.enclosing(f.group, Kind.TEST): f.message for f in log.outcome.failures}
    tests = tree.of_kind(Kind.TEST).tolist()
    found = Counter((tree.name(t), tree.status(t), tree.duration(t), reasons.get(t)) for t in tests)
    return found + Counter(dict(enumerate(tree.counts(ROOT))))
