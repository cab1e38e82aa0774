"""The errors of compilers, linkers and type checkers, and the lines with which tools give up.

    cart.c:12:5: error: expected ';' before 'return'
    error[E0425]: cannot find value `total` in this scope
    cart.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.
    cart.c:(.text+0x1c): undefined reference to `tax_rate'
    make: *** [Makefile:8: cart.o] Error 1

Neither proves a failure alone, since configure scripts and tests compile bad code on purpose.
"""

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import MAX_MATCHED, Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

# One bad header can cause thousands of errors, and only the first few are of any use.
MAX_IN_A_ROW = 50
# After this many lines without an error, the next one begins a new row.
QUIET_LINES = 200

# A problem matcher's mark, and MSBuild's node.
_LEAD = r"(?:##\[error\])?\s{0,16}+(?:\d{1,3}>)?"
_FILE = r"(?:[A-Za-z]:)?[^\s:(][^:(]{0,400}\.[A-Za-z][\w+]{0,7}+"
_PLACE = rf"{_FILE}(?::\d{{1,9}}(?::\d{{1,9}})?|\(\d{{1,9}}(?:,\d{{1,9}}){{0,3}}\))"
_ABOVE_A_PLACE = lazy(r"(?:error(?:\[[a-z-]++\])?|invalid-syntax|unformatted): |[A-Z]{1,5}\d{3,4} ")
# MSBuild words the exit of a custom step, a command or a tool like a compiler's error.
_CHILD_EXITED = "MSB(?:8066|3073|6006)"
_SOME = r"[1-9]\d{0,8}+"

# Markers, and a pattern for the line without its prefixes.
Table = tuple[tuple[tuple[str, ...], str], ...]

# fmt: off
_REJECTIONS: Table = (
    (("error: ", "error\n", "error TS", "error C", "error MSB", "error NETSDK"),
     rf"{_LEAD}({_PLACE}(?: ?:| -) (?:fatal )?error(?! {_CHILD_EXITED})"
     r"(?: [A-Z]{1,6}\d{1,5})?: .*)"),
    (("error[E",), rf"{_LEAD}(error\[E\d{{4}}\]: .*)"),
    ((".java:[", ".scala:"),
     rf"\[(?:ERROR|error)\] ({_FILE}:(?:\[\d++,\d++\]|\d++:(?:\d++:)?) .*)"),
    ((".kt:",), rf"e: ((?:file://)?{_FILE}:.*)"),
)
_LAST_LINES: Table = (
    ((": *** ",),
     rf"{_LEAD}[\w.-]{{0,12}}make(?:\.exe)?(?:\[\d++\])?: \*\*\* (?!Waiting|.*ignored\))"),
    (("ninja: ",), r"\s*+ninja: (?:build stopped|error: )"),
    (("FAILED: [code=",), r"FAILED: \[code="),
    (("Configuring incomplete",), r"-- Configuring incomplete, errors occurred"),
    (("Build did NOT complete",), r"(?:FAILED|ERROR): Build did NOT complete"),
    (("BUILD FAILED", "BUILD FAILURE"), r"(?:\[INFO\] |\*\* )?BUILD FAIL(?:ED|URE)"),
    (("error MSB",), rf"{_LEAD}{_PLACE}: error {_CHILD_EXITED}"),
    (("Build FAILED.",), r"Build FAILED\."),
    (("could not compile `",), r"error: could not compile `"),
    (("ERR!", "npm error", "error\n"), r"npm (?:ERR!|error) +(?:code|A complete log)"),
    (("ommand failed with exit code",),
     r"\s*+(?:error|ELIFECYCLE)\s++Command failed with exit code"),
    (("failed to solve",), r"ERROR: (?:failed to build: )?failed to solve"),
    (("No matching distribution", "Could not install packages", "Could not build wheels",
      "Failed to build installable", "ResolutionImpossible", "metadata-generation-failed",
      "Could not open requirements"),
     r"(?:ERROR: ){1,2}(?:No matching distribution|Could not install packages"
     r"|Could not build wheels|Failed to build installable|Could not open requirements"
     r"|ResolutionImpossible)|error: metadata-generation-failed"),
    # The red footers of test runners and linters, for where no parser has read their run.
    (tuple(f"{digit} {word}" for digit in range(10) for word in ("failure", "failing")),
     rf"\s*+{_SOME} failing$|\d++ (?:example|spec|test|run)s?, (?:\d++ assertions?, )?"
     rf"(?:{_SOME} failure|0 failures, {_SOME} error)"),
    (("FAILURES!", "ERRORS!", "Result: FAIL"), r"(?:FAILURES!|ERRORS!|Result: FAIL)$"),
    (("** TEST FAILED", "rake aborted!"), r"\*\* TEST FAILED \*\*|rake aborted!"),
    (("Error while loading conftest",), r"ImportError while loading conftest "),
    (("✖ ",), rf"✖ \d++ problems? \({_SOME} error"),
    (("Test Files ",), rf"\s*+Test Files ++{_SOME} failed"),
    ((" fail ",), rf"[#ℹ] fail ++{_SOME}$"),
)
# fmt: on


def _markers(table: Table) -> tuple[str, ...]:
    return tuple(marker for markers, _ in table for marker in markers)


_REJECTION = lazy("|".join(pattern for _, pattern in _REJECTIONS))
_LAST_LINE = lazy("|".join(pattern for _, pattern in _LAST_LINES))
_POINTER = lazy(rf"{_LEAD}--> {_PLACE}")


class Builds(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.in_a_row = 0
        self.last = 0, 0  # the latest report's line, and the group that was open

    @on(_markers(_REJECTIONS), "")
    def compile_error(self, line: Line, match: Match) -> None:
        if found := _REJECTION.match(body(line.text[:MAX_MATCHED])):
            self._rejected(line.number, found[found.lastindex or 0])

    @on("--> ", "")
    def rust_place(self, line: Line, match: Match) -> None:
        """Rust and Ruff give the place on the next line."""
        if line.number and _POINTER.match(body(line.text[:MAX_MATCHED])):
            above = body(self.tree.lines.text(line.number - 1))
            if _ABOVE_A_PLACE.match(above):
                self._rejected(line.number - 1, above)

    @on(
        (
            "undefined reference to ",
            "error LNK",
            "Undefined symbols for ",
            "multiple definition of ",
        ),
        r": (?:undefined reference to|multiple definition of) [`'‘]|error LNK\d{4}: "
        r"|^Undefined symbols for architecture",
        anywhere=True,
    )
    def link_error(self, line: Line, match: Match) -> None:
        evidence = "The linker cannot resolve this symbol."
        self._report(
            FailureLine(
                line.number,
                body(line.text),
                kinds.LINK_ERROR,
                weight=weights.STATED,
                evidence=evidence,
            )
        )

    @on(_markers(_LAST_LINES), "")
    def gave_up(self, line: Line, match: Match) -> None:
        if _LAST_LINE.match(text := body(line.text[:MAX_MATCHED])):
            self._report(
                FailureLine(line.number, text, kinds.GAVE_UP, Role.WRAPPER, weights.GAVE_UP)
            )

    def _rejected(self, line: int, message: str) -> None:
        self._report(FailureLine(line, message, kinds.COMPILE_ERROR, weight=weights.STATED))

    def _report(self, failure: FailureLine) -> None:
        line, top = self.last
        if failure.line - line > QUIET_LINES or top != self.scope.top:
            self.in_a_row = 0
        self.in_a_row += 1
        if self.in_a_row <= MAX_IN_A_ROW:
            self.last = failure.line, self.scope.top
            self.tree.report(failure)
