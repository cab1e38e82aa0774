"""A green process, for `engine.green_tests`. PyTorch starts one for each distributed test.

    Test results will be stored in test-reports/dist-gloo/test_jam
    test_set (__main__.JamTest) ... INFO: the test's own output
    ok (4.647s)
    Ran 1 test in 4.647s
    OK

It becomes a test with no session around it.
"""

import re
from functools import cache
from itertools import takewhile

from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.green_tests import PRINTABLE
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.python.run import Run
from logtui.parsers.runners.python.run_test_files import MAX_TRAILING_LINES
from logtui.parsers.runners.python.session import Host
from logtui.parsers.runners.python.unittest_runner import Unittest, identify
from logtui.parsers.text.layers import envelope_of_length
from logtui.parsers.text.patterns import lazy

PROCESS_BEGINS = "Test results will be stored in "

_BEGINS = PROCESS_BEGINS.encode() + rb"[\w./\\-]*+"
_NO_DOTS = rb"(?!.* \.\.\.)"  # they would end another test's name
_NAME = rb"(?P<method>test\w{0,500}+) \((?P<owner>[A-Za-z_][\w.]{0,500}+)\) \.\.\." + _NO_DOTS
# The test's own output neither is a result, nor ends in one with a duration.
_NO_RESULT = rb"(?! *+(?:ok|FAIL|ERROR|expected|unexpected|skip|SKIP))(?!.*s\) *+\r?\n)"
_SECONDS = rb"\d{1,9}+\.\d{1,9}+"
# unittest quotes a reason. xmlrunner does not, and always gives the duration.
_SKIP = rb"(?P<skip>skip)(?:: (?![( ])|(?P<quoted>ped '))(?P<reason>%s{1,500})" % PRINTABLE
_SKIP += rb"(?(quoted)'|(?= \(%ss\)))" % _SECONDS
_RESULT = rb"%s(?:ok|%s)(?: \((?P<seconds>%s)s\)|)" % (_NO_DOTS, _SKIP, _SECONDS)
_FOOTER = rb"Ran 1 test in %ss" % _SECONDS, rb"OK(?(skip) \(skipped=1\))"


def take_green_processes(scope: Scope, run: Run, line: Line) -> None:
    """As many as follow one another, from the one that begins at this line."""
    tree, unittest = scope.tree, scope.peer(Unittest)
    plain = scope.top == run.home and run.home in tree.runners
    if not unittest or not plain or run.retrying or run.repeating:
        return
    alone = all(host.run in (None, run) for host in scope.peers(Host))
    if not alone or not (woken := scope.woken_lines()):
        return
    envelope = envelope_of_length(line.raw.find(PROCESS_BEGINS.encode()))
    green = woken.green_tests(line, _pattern(envelope))
    found = list(takewhile(lambda each: woken.lines_trailing(each) <= MAX_TRAILING_LINES, green))
    if not found:
        return
    tests = scope.take_green(woken.read(found), run.home, run.number)
    for test, match in zip(tests, found, strict=True):
        tree.rename(test, identify(*map(bytes.decode, match.group("method", "owner")))[0])
    run.last_failed, run.green, unittest.last_run = None, True, run


@cache
def _pattern(envelope: bytes) -> re.Pattern[bytes]:
    next_line = rb"\r?\n" + envelope
    test = _NAME + rb"(?:%s%s*+%s| )" % (_NO_RESULT, PRINTABLE, next_line) + _RESULT
    lines = envelope + _BEGINS, test, *_FOOTER
    return lazy(next_line.join(lines) + rb"\r?\n(?=%s%s)" % (envelope, _BEGINS))
