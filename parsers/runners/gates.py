"""Checks that fail a run after all its tests have passed, whichever runner ran them.

1 example, 0 failures
Line coverage (75.00%) is below the expected minimum coverage (99.00%).
"""

from logtui.model import weights
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners.tool import ToolParser

# A literal in each message, and a pattern for the message.
_COVERAGE = {
    # coverage.py
    "Coverage failure: ": r"Coverage failure: total of ",
    # Vitest, nyc and c8
    "ERROR: Coverage for ": r"ERROR: Coverage for .{1,100} does not meet ",
    "ERROR: Uncovered ": r"ERROR: Uncovered .{1,100} exceeds? ",
    # SimpleCov
    " is below the expected minimum ": r"[\w ]{0,30}[Cc]overage .{1,300} is below the expected min",
    "overage has dropped by ": r"\w{0,9} ?[Cc]overage has dropped by ",
    # Coverlet
    " coverage is below the specified ": r".{0,300}\berror : The \w++ \w++ coverage is below ",
    # Tarpaulin
    "Coverage is below the failure ": r".{0,100}Coverage is below the failure threshold \d",
}
# Ginkgo fails a run in which `FIt` has left out the other specs.
_FOCUS = "Detected Programmatic Focus - setting exit status"


class Gates(ToolParser):
    @on((*_COVERAGE, _FOCUS), rf"{'|'.join(_COVERAGE.values())}|({_FOCUS})")
    def failed(self, line: Line, match: Match) -> None:
        self.explain(line, "focus" if match[1] else "coverage", weights.STATED, proof=True)
