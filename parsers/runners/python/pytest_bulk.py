"""Takes a run of passed or skipped `pytest -v` lines in one step. A long log is little else."""

import re
from functools import cache

import numpy as np

from logtui.model.status import Status
from logtui.model.tree import INSTANT, Tree
from logtui.parsers.engine.chunk import Line
from logtui.parsers.runners.python.pytest_session import PytestSession
from logtui.parsers.text.layers import COLOUR, ENVELOPE, FIXED_STAMP, STAMP, uncaptured
from logtui.parsers.text.patterns import lazy

_ANY_ENVELOPE = uncaptured(ENVELOPE).encode()
# The commonest, by their length. Trying for every kind would take half as long again.
_ENVELOPES = {0: b"", len(FIXED_STAMP): f"{STAMP} ".encode()}
_COLOUR = f"(?:{COLOUR})*+".encode()
# No space, so the id is the line's first word; and brackets only as one pair at its end.
_TEST = rb"[\w:.]{1,500}+(?:\[[!-Z_-~]{0,2000}+\])?+"
# A reason with brackets, double quotes or anything but ASCII is left to the rules.
_REASON = rb"(?: \([ !#-'*-Z_-~]{1,300}+\))?+"
_TOOK = rb" \[\d{1,9}+\.\d{1,9}+s\]"
_PROGRESS = rb" {1,200}+\[ {0,2}+\d{1,3}+%\]"
# What comes before a result's word, after it, and at the end of its line.
_PLAIN = b"", b"", rb"(?:%s)?+" % _PROGRESS
_COLOURED = _COLOUR, _COLOUR, rb"%s(?:%s)?+%s" % (_COLOUR, _PROGRESS, _COLOUR)
_TIMED = b"", _TOOK, _PROGRESS
_SECONDS = lazy(rb" \[([\d.]++)s\]")
# An id has no space, so this is never within one.
_SKIP = lazy(rb" %sSKIPPED%s(?:%s)?+(?: \(([^)]++))?+" % (_COLOUR, _COLOUR, _TOOK))
# The same without colour: starting with a whole word, it is found in less than half the time.
_PLAIN_SKIP = lazy(rb" SKIPPED(?:%s)?+(?: \(([^)]++))?+" % _TOOK)


def take_results(session: PytestSession, line: Line) -> None:
    """`line` is a test's result. Add the passes and skips that follow it."""
    scope, tree, run = session.scope, session.tree, session.run
    if run.repeating or session.running or session.to_retry or session.test is None:
        return
    timed = b"s] " in line.raw
    form = _TIMED if timed else _COLOURED if 0x1B in line.raw else _PLAIN
    envelope = _ENVELOPES.get(line.raw.find(session.file_name.encode()), _ANY_ENVELOPE)
    taken = scope.skim_from(line, _results(envelope, form))
    if not taken:
        return
    start, stop = line.number + 1, scope.skimmed
    scope.flush(start)
    tests = tree.add_test_lines(tree.parent(session.test), start, stop, run.number, Status.PASSED)
    skipped = _mark_skips(tree, tests.start, taken)
    if timed:
        seconds = np.array(list(map(float, _SECONDS.findall(taken))))
        tree.durations.array[tests.start : tests.stop] = np.maximum(seconds, INSTANT)
    scope.skip_to(stop)
    scope.focus(tests[-1], stop)
    last = Line(stop - 1, taken[taken.rfind(b"\n", 0, -1) + 1 : -1])
    session.name, session.test = last.text.partition(" ")[0], tests[-1]
    session.capturing |= b"%]" in taken
    session.timed |= timed
    session.tests += len(tests)
    session.results[Status.PASSED] += len(tests) - skipped
    session.results[Status.SKIPPED] += skipped


def _mark_skips(tree: Tree, test: int, lines: bytes) -> int:
    """`test` is that of the first line. Returns how many were skipped."""
    pieces = (_SKIP if 0x1B in lines else _PLAIN_SKIP).split(lines)
    for before, reason in zip(pieces[:-1:2], pieces[1::2], strict=True):
        test += before.count(b"\n")
        tree.set_status(test, Status.SKIPPED)
        if reason:
            tree.set_note(test, reason.decode())
    return len(pieces) // 2


@cache
def _results(envelope: bytes, form: tuple[bytes, bytes, bytes]) -> re.Pattern[bytes]:
    """Lines of one file, none of which names the same test as the line before."""
    before_word, after_word, ending = form
    first = rb"%s([\w./-]{1,500}+(?<=\.py)::)(%s )[^\n]*+\n" % (envelope, _TEST)
    words = rb"(?:PASSED%s|SKIPPED%s%s)" % (after_word, after_word, _REASON)
    result = rb"%s%s%s\r?\n" % (before_word, words, ending)
    more = rb"%s\1(?!\2)(%s )%s(?!%s\1\3)" % (envelope, _TEST, result, envelope)
    return re.compile(rb"%s(?:%s)*+" % (first, more))
