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
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy

# One bad header can cause thousands of errors, and only the first few are of any use.
MAX_IN_A_ROW = 50
# After this many lines without an error, the next one begins a new row.
QUIET_LINES = 200

# A problem matcher's mark, BuildKit's step and time, MSBuild's node.
_LEAD = r"(?:##\[error\])?(?:#\d{1,4} [\d.]{1,9} )?\s{0,16}+(?:\d{1,3}>)?"
_FILE = r"(?:[A-Za-z]:)?[^\s:(][^:(]{0,400}\.[A-Za-z][\w+]{0,7}+"
_PLACE = rf"{_FILE}(?::\d{{1,9}}(?::\d{{1,9}})?|\(\d{{1,9}}(?:,\d{{1,9}}){{0,3}}\))"
_ABOVE_A_PLACE = lazy(r"(?:error(?:\[[a-z-]++\])?|invalid-syntax|unformatted): |[A-Z]{1,5}\d{3,4} ")
_SOME = r"[1-9]\d{0,8}+"


class Builds(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.in_a_row = 0
        self.last = 0, 0  # the latest report's line, and the group that was open

    @on(
        ("error: ", "error\n", "error TS", "error C"),
        rf"{_LEAD}({_PLACE}(?: ?:| -) (?:fatal )?error(?: (?:TS|CS?)\d{{1,5}})?: .*)",
    )
    @on("error[E", rf"{_LEAD}(error\[E\d{{4}}\]: .*)")
    @on(
        (".java:[", ".scala:"),
        rf"\[(?:ERROR|error)\] ({_FILE}:(?:\[\d++,\d++\]|\d++:(?:\d++:)?) .*)",
    )
    @on(".kt:", rf"e: ((?:file://)?{_FILE}:.*)")
    def compile_error(self, line: Line, match: Match) -> None:
        self._rejected(line.number, match[1])

    @on("--> ", rf"{_LEAD}--> {_PLACE}")
    def rust_place(self, line: Line, match: Match) -> None:
        """Rust and Ruff give the place on the next line."""
        if line.number and _ABOVE_A_PLACE.match(text := self.tree.lines.text(line.number - 1)):
            self._rejected(line.number - 1, text)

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
                line.number, line.text, kinds.LINK_ERROR, weight=weights.STATED, evidence=evidence
            )
        )

    @on(
        ": *** ",
        rf"{_LEAD}[\w.-]{{0,12}}make(?:\.exe)?(?:\[\d++\])?: \*\*\* (?!Waiting|.*ignored\))",
    )
    @on("ninja: ", r"\s*+ninja: (?:build stopped|error: )")
    @on("FAILED: [code=", r"FAILED: \[code=")
    @on("Configuring incomplete", r"-- Configuring incomplete, errors occurred")
    @on("Build did NOT complete", r"(?:FAILED|ERROR): Build did NOT complete")
    @on(("BUILD FAILED", "BUILD FAILURE"), r"(?:\[INFO\] |\*\* )?BUILD FAIL(?:ED|URE)")
    @on("Build FAILED.", r"Build FAILED\.")
    @on("could not compile `", r"error: could not compile `")
    @on(("ERR!", "npm error", "error\n"), r"npm (?:ERR!|error) +(?:code|A complete log)")
    @on(
        "ommand failed with exit code", r"\s*+(?:error|ELIFECYCLE)\s++Command failed with exit code"
    )
    @on("failed to solve", r"ERROR: (?:failed to build: )?failed to solve")
    @on(
        (
            *("No matching distribution", "Could not install packages", "Could not build wheels"),
            *("Failed to build installable", "ResolutionImpossible", "metadata-generation-failed"),
            "Could not open requirements",
        ),
        r"(?:ERROR: ){1,2}(?:No matching distribution|Could not install packages"
        r"|Could not build wheels|Failed to build installable|Could not open requirements"
        r"|ResolutionImpossible)|error: metadata-generation-failed",
    )
    # The red footers of test runners and linters that have no parser.
    @on(
        tuple(f"{digit} {word}" for digit in range(10) for word in ("failure", "failing")),
        rf"\s*+{_SOME} failing$|\d++ (?:example|spec|test|run)s?, (?:\d++ assertions?, )?"
        rf"(?:{_SOME} failure|0 failures, {_SOME} error)",
    )
    @on(("FAILURES!", "ERRORS!", "Result: FAIL"), r"(?:FAILURES!|ERRORS!|Result: FAIL)$")
    @on(("** TEST FAILED", "rake aborted!"), r"\*\* TEST FAILED \*\*|rake aborted!")
    @on("Error while loading conftest", r"ImportError while loading conftest ")
    @on("✖ ", rf"✖ \d++ problems? \({_SOME} error")
    @on("Test Files ", rf"\s*+Test Files ++{_SOME} failed")
    @on(" fail ", rf"[#ℹ] fail ++{_SOME}$")
    def gave_up(self, line: Line, match: Match) -> None:
        self._report(
            FailureLine(line.number, line.text, kinds.GAVE_UP, Role.WRAPPER, weights.GAVE_UP)
        )

    def _rejected(self, line: int, message: str) -> None:
        evidence = "A compiler or checker rejects this place in the source."
        self._report(
            FailureLine(
                line, message, kinds.COMPILE_ERROR, weight=weights.STATED, evidence=evidence
            )
        )

    def _report(self, failure: FailureLine) -> None:
        line, top = self.last
        if failure.line - line > QUIET_LINES or top != self.scope.top:
            self.in_a_row = 0
        self.in_a_row += 1
        if self.in_a_row <= MAX_IN_A_ROW:
            self.last = failure.line, self.scope.top
            self.tree.report(failure)
