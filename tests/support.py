"""Folding logs in tests, and checking the fast paths against the plain one."""

import random
import textwrap
from pathlib import Path

import pytest

from logtui.loading.log import Log
from logtui.model.lines import Source
from logtui.model.status import STATUSES, Kind
from logtui.model.tree import ROOT
from logtui.parsers.registry import BUILT_IN
from logtui.query.query import Query
from logtui.query.rows.outline import ALL_OPEN, FoldState, Outline
from logtui.query.rows.row import What
from logtui.sources.base import Inputs

PROJECT = Path(__file__).parent.parent
SAMPLES = sorted((PROJECT / "sample_logs").glob("*.log"))
RECORDED = sorted((PROJECT / "tests" / "parsers" / "runners" / "recorded").glob("*.log"))
CORPUS = PROJECT.parent / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpus is absent")
CHECKS_EVERY_WAY = True  # `make quick` turns it off
STRICT = BUILT_IN._replace(safety_net=False)


class Memory(Source):
    def __init__(self, data=b"", name="job.log"):
        self.name, self.data, self.size = name, data, len(data)

    def append(self, data):
        self.data += data
        self.size = len(self.data)

    def read(self, offset, length):
        return self.data[offset : offset + length]


def recorded(name):
    return next(path for path in RECORDED if path.stem == name).read_bytes()


def as_bytes(log):
    """Inline logs are indented with the test, and start on the line after the quotes."""
    return log if isinstance(log, bytes) else textwrap.dedent(log).removeprefix("\n").encode()


def load(log, setup=STRICT):
    return Log(Inputs("job.log", [Memory(as_bytes(log))]), setup).load()


def catch_up(log):
    log.poll()
    while not log.settled:
        log.step()
    return log


def follow(pieces, setup=STRICT):
    """Yield the same live log after each piece has been appended to it."""
    source = Memory()
    log = Log(Inputs("job.log", [source]), setup)
    for piece in pieces:
        source.append(piece)
        yield catch_up(log)


def cut(data, pieces, seed):
    points = sorted(random.Random(seed).choices(range(len(data) + 1), k=pieces - 1))
    return [data[a:b] for a, b in zip([0, *points], [*points, len(data)], strict=True)]


def fold(log, setup=STRICT):
    """Fold a log, after checking that every way of reading it gives the same facts."""
    data = as_bytes(log)
    whole = load(data, setup)
    if not CHECKS_EVERY_WAY:
        return whole
    expected = facts(whole)
    assert facts(load(data, setup._replace(every_line=True))) == expected, "a marker is missing"
    *_, followed = follow(cut(data, min(len(data) // 20 + 2, 40), seed=1), setup)
    assert facts(followed) == expected, "following in pieces gives another tree"
    return whole


def facts(log):
    """All that is known about a log, in a form that does not depend on the order of discovery."""
    tree, count = log.tree, len(log.lines)
    speakers = tree.speakers
    who = [(speakers.rank(s), process) for s, process in enumerate(speakers.processes)]
    groups = [
        (
            *(tree.parent(g), tree.kind(g), tree.name(g), tree.status(g), tree.first(g)),
            *(tree.duration(g), tree.kind(g) is Kind.TEST and tree.run(g), tuple(tree.counts(g))),
        )
        for g in range(tree.size)
    ]
    return {
        "groups": groups,
        "owners": tree.owners.array[:count].tolist(),
        "details": [tree.notes, tree.backends, tree.runners, tree.reruns, tree.attempts],
        "speakers": [who[s] for s in speakers.of_line.array[:count].tolist()],
        "libraries": speakers.library_of_line.array[:count].tolist(),
        "ranks": speakers.ranks(),
        "outcome": log.outcome,
    }


def rows(view):
    row = view.first()
    while row:
        yield row
        row = view.step(row)


def unfolded_lines(log):
    """The numbers of the lines that are on show when every group is open."""
    view = Outline(Query(log), FoldState(ALL_OPEN))
    return sorted(row.id for row in rows(view) if row.what is What.LINE)


def outline(log, lines=False):
    """The tree as indented text: kind, name, own status and, if asked, own line numbers."""
    tree = log.tree

    def below(group, depth):
        for child in sorted(tree.children(group).tolist(), key=tree.first):
            row = f"{'  ' * depth}{tree.kind(child).name.lower()} {tree.name(child)}"
            if tree.status(child):
                row += f" [{tree.status(child).label}]"
            if lines:
                row += f" {ranges(tree.own_lines(child) + 1)}"
            yield row.rstrip()
            yield from below(child, depth + 1)

    sources = tree.children(ROOT).tolist()
    return list(below(sources[0] if len(sources) == 1 else ROOT, 0))


def ranges(numbers):
    runs = []
    for number in numbers.tolist():
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(f"{a}-{b}" if b > a else f"{a}" for a, b in runs)


def statuses(log):
    tree = log.tree
    return {tree.name(t): tree.status(t).label for t in tree.of_kind(Kind.TEST).tolist()}


def counts(log):
    return {s.label: n for s, n in zip(STATUSES, log.tree.counts(ROOT), strict=True) if n}


def causes(log):
    """The failures in order, as (line number from 1, message)."""
    return [(failure.line + 1, failure.message) for failure in log.outcome.failures]
