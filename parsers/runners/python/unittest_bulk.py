"""PyTorch starts a unittest process for each distributed test, so its logs are mostly these:

    Test results will be stored in test-reports/dist-gloo/test_jam
    test_set (__main__.JamTest) ... INFO: the test's own output
    ok (4.647s)
    Ran 1 test in 4.647s
    OK

One that is green, and whose lines wake no other rule, becomes a test with no session around it.
This is only a fast path: `Unittest` gives the same tree.
"""

from collections.abc import Iterator
from typing import NamedTuple

from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import MAX_MATCHED, Handler, Match
from logtui.parsers.engine.scope import Scope
from logtui.parsers.engine.streams import Streams
from logtui.parsers.runners.python.run import Run
from logtui.parsers.runners.python.run_test_files import MAX_TRAILING_LINES
from logtui.parsers.runners.python.session import Host
from logtui.parsers.runners.python.unittest_runner import (
    MAX_RESULT,
    NAMED,
    RESULT,
    TEST_LIKE,
    Unittest,
    identify,
    skip_reason,
)
from logtui.parsers.text.patterns import lazy

PROCESS_BEGINS = "Test results will be stored in "

_RAN_ONE = lazy(r"Ran 1 test in \d{1,9}\.\d{1,9}s")
_PASSED, _SKIPPED = (Status.PASSED, "OK"), (Status.SKIPPED, "OK (skipped=1)")
# `sign_seen` does nothing within a runner's group.
_FORESEEN = (
    Unittest.test_line,
    Unittest.lone_result,
    Unittest.ran,
    Unittest.footer,
    Streams.sign_seen,
)
_NO_LINE = 0, ""


class _Process(NamedTuple):
    name: str
    status: Status
    result: Match
    stop: int  # the first line of the next


def read_green_processes(scope: Scope, run: Run, line: Line, caller: Handler) -> None:
    """Take as many as follow one another, from the one that begins at this line."""
    tree, unittest = scope.tree, scope.peer(Unittest)
    plain = scope.top == run.home and run.home in tree.runners
    if not unittest or not plain or run.retrying or run.repeating:
        return
    if any(host.run and host.run is not run for host in scope.peers(Host)):
        return
    woken = scope.woken_only(line, (*_FORESEEN, caller))
    start = line.number
    while process := _next_process(woken):
        name, status, result, stop = process
        test = tree.add_test(run.home, start, name, run.number, status)
        tree.give(start, stop, test)
        if seconds := result["seconds"]:
            tree.set_duration(test, float(seconds))
        if result["reason"]:
            tree.set_note(test, skip_reason(result))
        scope.skip_to(start := stop)
    if start > line.number:
        scope.skimmed = start + 1
        run.process_start, run.last_failed, run.green = start, None, True
        unittest.last_run = run


def _next_process(woken: Iterator[tuple[int, str]]) -> _Process | None:
    _, text = next(woken, _NO_LINE)
    named = NAMED.match(text, 0, MAX_MATCHED)
    if not named or named["subtest"] or not TEST_LIKE.search(named[0]):
        return None
    result = _result(text, named.end(), woken)
    if not result or not (result["skip"] or result["word"] == "ok"):
        return None
    status, verdict = _SKIPPED if result["skip"] else _PASSED
    if not _RAN_ONE.fullmatch(next(woken, _NO_LINE)[1]):
        return None
    footer, text = next(woken, _NO_LINE)
    if text != verdict:
        return None
    stop, text = next(woken, _NO_LINE)
    if not text.startswith(PROCESS_BEGINS) or " ..." in text:
        return None
    too_far = stop - footer - 1 > MAX_TRAILING_LINES
    return None if too_far else _Process(identify(named)[0], status, result, stop)


def _result(text: str, start: int, woken: Iterator[tuple[int, str]]) -> Match | None:
    """Right after the test's name, or else on a line of its own."""
    if len(text) > MAX_RESULT or NAMED.match(text, start):
        return None
    if (result := RESULT.match(text, start)) or text.endswith("s)"):  # it may follow some output
        return result
    _, text = next(woken, _NO_LINE)
    return None if len(text) > MAX_RESULT or " ..." in text else RESULT.match(text)
