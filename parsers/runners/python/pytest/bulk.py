"""Takes a run of passed or skipped `pytest -v` tests in one step. A long log is little else."""

import re
from functools import cache

import numpy as np

from logtui.model.status import Status
from logtui.model.tree import INSTANT, Tree
from logtui.parsers.engine.chunk import Line, Numbers
from logtui.parsers.runners.python.pytest.session import PytestSession
from logtui.parsers.text.layers import COLOUR, envelope_of_length
from logtui.parsers.text.patterns import lazy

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
# Output may follow an id, unless that has parameters: a bracket in the output could belong to them.
_ID = rb"(?P<id>(?P<file>[\w./-]{1,500}+(?<=\.py))::%s)(?: ?|(?<!\]) [^\r\n]*+)\r?\n" % _TEST
_PASS = rb"%sPASSED%s(?: \[(?P<seconds>\d{1,9}+\.\d{1,9}+)s\])?+" % (
    _COLOUR,
    _COLOUR,
) + rb"%s(?P<progress>%s)?+%s\r?\n" % (_COLOUR, _PROGRESS, _COLOUR)
# Fewer are quicker one by one.
MIN_PRINTING = 2


def take_results(session: PytestSession, line: Line) -> None:
    """`line` is a test's result. Add the passes and skips that follow it."""
    scope, tree = session.scope, session.tree
    if not _is_plain(session):
        return
    timed = b"s] " in line.raw
    form = _TIMED if timed else _COLOURED if 0x1B in line.raw else _PLAIN
    envelope = envelope_of_length(line.raw.find(session.file_name.encode()))
    taken = scope.skim_from(line, _results(envelope, form))
    if not taken:
        return
    stop = scope.skimmed
    last = Line(stop - 1, taken[taken.rfind(b"\n", 0, -1) + 1 : -1])
    tests = _add(session, np.arange(line.number + 1, stop + 1), last.text.partition(" ")[0])
    skipped = _mark_skips(tree, tests.start, taken)
    if timed:
        _time(session, tests, _SECONDS.findall(taken))
    session.capturing |= b"%]" in taken
    session.results[Status.PASSED] -= skipped
    session.results[Status.SKIPPED] += skipped


def take_printing(session: PytestSession, line: Line) -> None:
    """The same where output lies between each id and its result, so long as it wakes no parser."""
    if not _is_plain(session) or session.early_rerun is not None:
        return
    name, file = session.name.encode(), session.file_name.encode()
    edges, seconds, stop, capturing = [], [], 0, False
    an_id, a_pass = _printing(envelope_of_length(line.raw.find(b"PASSED")))
    woken = session.scope.woken_after(line, ".py::")
    for (first, opening, only_an_id), (last, closing, _) in zip(woken, woken, strict=False):
        named = an_id.fullmatch(opening) if only_an_id else None
        passed = (
            named and named["file"] == file and named["id"] != name and a_pass.fullmatch(closing)
        )
        if not (named and passed) or bool(passed["seconds"]) != session.timed:
            break
        name, stop, capturing = named["id"], last + 1, capturing or bool(passed["progress"])
        edges.append(first)
        seconds.append(passed["seconds"])
    if len(edges) >= MIN_PRINTING:
        tests = _add(session, np.array([*edges, stop]), name.decode())
        if session.timed:
            _time(session, tests, seconds)
        session.capturing |= capturing


@cache
def _printing(envelope: bytes) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    return re.compile(envelope + _ID), re.compile(envelope + _PASS)


def _is_plain(session: PytestSession) -> bool:
    """Whether the next id can only be that of a new test."""
    waiting = session.run.repeating or session.running or session.to_retry
    return not waiting and session.test is not None


def _add(session: PytestSession, edges: Numbers, last_name: str) -> range:
    """Passed tests in the file of the one before."""
    scope, tree, stop = session.scope, session.tree, int(edges[-1])
    assert session.test is not None
    scope.flush(int(edges[0]))
    tests = tree.add_test_lines(tree.parent(session.test), edges, session.run.number, Status.PASSED)
    scope.skimmed = stop
    scope.skip_to(stop)
    scope.focus(tests[-1], stop)
    session.name, session.test = last_name, tests[-1]
    session.tests += len(tests)
    session.results[Status.PASSED] += len(tests)
    return tests


def _time(session: PytestSession, tests: range, seconds: list[bytes]) -> None:
    durations = np.maximum(np.array(list(map(float, seconds))), INSTANT)
    session.tree.durations.array[tests.start : tests.stop] = durations
    session.timed = True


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
