"""Takes a run of passing `pytest -v` lines in one step. A long log is little else."""

import numpy as np

from logtui.model.status import Status
from logtui.model.tree import INSTANT
from logtui.parsers.chunk import Line
from logtui.parsers.patterns import lazy
from logtui.parsers.python.pytest_session import PytestSession

_TIME = rb"(?:\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{1,9}+Z )?+"
_COLOUR = rb"(?:\x1b\[\d{1,2}+m)*+"
# No space, so the id is the line's first word; and brackets only as one pair at its end.
_TEST = rb"[\w:.]{1,500}+(?:\[[!-Z_-~]{0,2000}+\])?+"


def _passes(result: bytes) -> bytes:
    """Lines of one file, none of which names the same test as the line before."""
    first = rb"%s([\w./-]{1,500}+(?<=\.py)::)(%s )[^\n]*+\n" % (_TIME, _TEST)
    return rb"%s(?:%s\1(?!\2)(%s )%s(?!%s\1\3))*+" % (first, _TIME, _TEST, result, _TIME)


_PLAIN = lazy(_passes(rb"PASSED(?: {1,200}+\[ {0,2}+\d{1,3}+%\])?+\r?\n"))
_COLOURED = lazy(
    _passes(rb"%sPASSED%s(?: {1,200}+\[ {0,2}+\d{1,3}+%%\])?+%s\r?\n" % ((_COLOUR,) * 3))
)
_TIMED = lazy(_passes(rb"PASSED \[\d{1,9}+\.\d{1,9}+s\] {1,200}+\[ {0,2}+\d{1,3}+%\]\r?\n"))
_SECONDS = lazy(rb" PASSED \[([\d.]++)s")


def take_passes(session: PytestSession, line: Line) -> None:
    """`line` is a test's result. Add the passes that follow it."""
    scope, tree, run = session.scope, session.tree, session.run
    if run.repeating or session.running or session.to_retry or session.test is None:
        return
    timed = b"s] " in line.raw
    taken = scope.skim_from(line, _TIMED if timed else _COLOURED if 0x1B in line.raw else _PLAIN)
    if not taken:
        return
    start, stop = line.number + 1, scope.skimmed
    scope.flush(start)
    tests = tree.add_test_lines(tree.parent(session.test), start, stop, run.number, Status.PASSED)
    if timed:
        seconds = np.array(list(map(float, _SECONDS.findall(taken))))
        tree.durations.array[tests.start : tests.stop] = np.maximum(seconds, INSTANT)
    scope.skip_to(stop)
    scope.focus(tests[-1], stop)
    last = Line(stop - 1, taken[taken.rfind(b"\n", 0, -1) + 1 : -1])
    session.name, session.test = last.text.partition(" ")[0], tests[-1]
    session.capturing |= b"%]" in taken
    session.tests += len(tests)
    session.results[Status.PASSED] += len(tests)
