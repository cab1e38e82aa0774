"""What a Python process prints as it dies under a test, often glued to the test's name.

tests/test_codec.py::test_decode Fatal Python error: Segmentation fault
tests/test_pool.py::test_join +++++++++++++++ Timeout +++++++++++++++
"""

from logtui.model import weights
from logtui.model.failure import FailureLine
from logtui.parsers.engine.rules import Line, Match, Parser, on
from logtui.parsers.runners.python.session import runners

_FATAL = ("Fatal Python error: ", "Windows fatal exception: ")


class Deaths(Parser):
    @on(_FATAL, rf"(?:{'|'.join(_FATAL)}).{{1,200}}", anywhere=True)
    def fatal_error(self, line: Line, match: Match) -> None:
        self._note(FailureLine(line.number, match[0], "crash", weight=weights.ROOT_CAUSE))

    @on("+ Timeout +", r"\+ Timeout \+", anywhere=True)
    def timeout(self, line: Line, match: Match) -> None:
        message = "Timeout: pytest-timeout stopped the process"
        self._note(FailureLine(line.number, message, "timeout", weight=weights.REASON))

    def _note(self, death: FailureLine) -> None:
        for runner in runners(self.scope):
            if (session := runner.session) and not session.reporting and not session.death:
                session.death = death
