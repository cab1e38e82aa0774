"""A passed or skipped test of `pytest -v`, for `engine.green_tests`.

tests/test_cart.py::test_empty PASSED [0.0100s]            [ 50%]
tests/test_cart.py::test_chatty whatever it prints under -s
SKIPPED (no database)
"""

import re
from functools import cache
from itertools import groupby
from operator import itemgetter

from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.green_tests import PRINTABLE
from logtui.parsers.runners.python.pytest.session import WORDS, PytestSession
from logtui.parsers.text.layers import COLOUR, envelope_of_length
from logtui.parsers.text.patterns import lazy

_FILE = rb"[a-zA-Z0-9_./-]{1,500}+(?<=\.py)::"
# No space, so the id is the line's first word; and brackets only as one pair at its end.
_TEST = rb"[a-zA-Z0-9_:.]{1,500}+(?:\[[!-Z_-~]{0,2000}+\]|)"
# Output may follow an id, unless that has parameters: a bracket in the output could belong to them.
_OUTPUT = rb"(?: ?|(?<!\]) (?!.*(?:%s))%s*+)\r?\n" % ("|".join(WORDS).encode(), PRINTABLE)
_SECONDS = rb" \[(?P<seconds>\d{1,9}+\.\d{1,9}+)s\]"
# A reason with brackets, double quotes or anything but ASCII is left to the rules.
_REASON = rb"(?(skip)(?: \((?P<reason>[ !#-'*-Z_-~]{1,300}+)\)|))"
_PROGRESS = rb" {1,200}+\[ {0,2}+\d{1,3}+%\]"
_NEVER = b"(?!)"


def take_green_tests(session: PytestSession, line: Line, name: str) -> bool:
    """Those from this line on, which has that id. False if there are none."""
    run, scope, before = session.run, session.scope, session.tests
    awaits = run.repeating or session.running or session.to_retry or session.parallel
    if awaits or not before or name == session.name or not (woken := scope.woken_lines()):
        return False
    envelope = envelope_of_length(line.raw.find(name.encode()))
    may_be_coloured = b"\x1b" in line.raw or b" PASSED" not in line.raw
    pattern = _pattern(envelope, may_be_coloured, session.timed, session.capturing)
    for file, of_file in groupby(woken.green_tests(line, pattern), itemgetter("file")):
        found = woken.read(list(of_file))
        session.file_name = file.decode().removesuffix("::")
        parent = run.file(session.file_name, int(found.edges[0]))
        tests = scope.take_green(found, parent, run.number)
        session.results[Status.PASSED] += len(tests) - len(found.skipped)
        session.results[Status.SKIPPED] += len(found.skipped)
        session.tests += len(tests)
        session.name, session.test, session.death = "", tests[-1], None
    return session.tests > before


@cache
def _pattern(envelope: bytes, coloured: bool, timed: bool, capturing: bool) -> re.Pattern[bytes]:
    """The first duration and percentage are left to the rules, which note them."""
    colour = f"(?:{COLOUR})*+".encode() if coloured else b""
    seconds = rb"(?:%s%s|)" % (b"" if timed else _NEVER, _SECONDS)
    ending = rb"%s(?:%s|)%s\r?\n" % (colour, _PROGRESS if capturing else _NEVER, colour)

    def test(group: bytes, result: bytes) -> bytes:
        sibling = rb"(?P=file)(?!(?P=%s)(?![\w\[:.]))" % group
        another = rb"(?=%s(?:%s|(?!(?P=file))%s)\w)" % (envelope, sibling, _FILE)
        return rb"%s(?P=file)(?P<%s>%s)%s%s%s" % (envelope, group, _TEST, result, ending, another)

    row = test(b"row", rb" %sPASSED" % colour)
    before = rb"(?: (?=[PS\x1b])|%s%s)" % (_OUTPUT, envelope)
    word = rb"%s(?:PASSED|(?P<skip>SKIPPED))%s" % (colour, colour)
    any_form = test(b"test", before + word + seconds + _REASON)
    return lazy(rb"(?=%s(?P<file>%s))(?:(?P<rows>(?:%s)++)|%s)" % (envelope, _FILE, row, any_form))
