"""What a Python process prints as it dies under a test, often glued to the test's name.

tests/test_codec.py::test_decode Fatal Python error: Segmentation fault
tests/test_pool.py::test_join +++++++++++++++ Timeout +++++++++++++++
"""

from logtui.parsers.chunk import Line
from logtui.parsers.python import reasons
from logtui.parsers.python.session import Death, runners
from logtui.parsers.rules import Match, Parser, on

CRASH_WEIGHT = 80
_FATAL = ("Fatal Python error: ", "Windows fatal exception: ")


class Deaths(Parser):
    signs = (*_FATAL, "+ Timeout +")

    @on(_FATAL, rf"(?:{'|'.join(_FATAL)}).{{1,200}}", anywhere=True)
    def fatal_error(self, line: Line, match: Match) -> None:
        self._note(Death(line.number, match[0], "crash", CRASH_WEIGHT))

    @on("+ Timeout +", r"\+ Timeout \+", anywhere=True)
    def timeout(self, line: Line, match: Match) -> None:
        message = "Timeout: pytest-timeout stopped the process"
        self._note(Death(line.number, message, "timeout", reasons.FINAL))

    def _note(self, death: Death) -> None:
        for runner in runners(self.scope):
            if (session := runner.session) and not session.reporting and not session.death:
                session.death = death
