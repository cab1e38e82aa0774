"""The errors of compilers, linkers and type checkers.

    cart.c:12:5: error: expected ';' before 'return'
    error[E0425]: cannot find value `total` in this scope
    cart.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.
    cart.c:(.text+0x1c): undefined reference to `tax_rate'

None proves a failure alone, since configure scripts and tests compile bad code on purpose.
"""

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import MAX_MATCHED, Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

# One bad header can cause errors without end. A linter's findings stay far below this.
MAX_IN_A_ROW = 20_000
# After this many lines without an error, the next one begins a new row.
QUIET_LINES = 200

# A problem matcher's mark, and MSBuild's node.
_LEAD = r"(?:##\[error\])?\s{0,16}+(?:\d{1,3}>)?"
_FILE = r"(?:[A-Za-z]:)?[^\s:(][^:(]{0,400}\.[A-Za-z][\w+]{0,7}+"
_PLACE = rf"{_FILE}(?::\d{{1,9}}(?::\d{{1,9}})?|\(\d{{1,9}}(?:,\d{{1,9}}){{0,3}}\))"
_ABOVE_A_PLACE = lazy(r"(?:error(?:\[[a-z-]++\])?|invalid-syntax|unformatted): |[A-Z]{1,5}\d{3,4} ")
# MSBuild words the exit of a custom step, a command or a tool like a compiler's error.
_CHILD_EXITED = "MSB(?:8066|3073|6006)"

_MARKERS = (
    *("error: ", "error\n", "error TS", "error C", "error MSB", "error NETSDK", "error[E"),
    *(".java:[", ".scala:", ".kt:"),
)
_REJECTION = lazy(
    rf"{_LEAD}({_PLACE}(?: ?:| -) (?:fatal )?error(?! {_CHILD_EXITED})"  # C, TypeScript, MSBuild
    r"(?: [A-Z]{1,6}\d{1,5})?: .*)"
    rf"|{_LEAD}(error\[E\d{{4}}\]: .*)"  # Rust
    rf"|\[(?:ERROR|error)\] ({_FILE}:(?:\[\d++,\d++\]|\d++:(?:\d++:)?) .*)"  # Maven, sbt
    rf"|e: ((?:file://)?{_FILE}:.*)"  # Kotlin
)
_POINTER = lazy(rf"{_LEAD}--> {_PLACE}")


class Builds(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.in_a_row = 0
        self.last = 0, 0  # the latest report's line, and the group that was open

    @on(_MARKERS, "")
    def compile_error(self, line: Line, match: Match) -> None:
        if found := _REJECTION.match(body(line.text[:MAX_MATCHED])):
            self._report(line.number, found[found.lastindex or 0])

    @on("--> ", "")
    def rust_place(self, line: Line, match: Match) -> None:
        """Rust and Ruff give the place on the next line."""
        if line.number and _POINTER.match(body(line.text[:MAX_MATCHED])):
            above = body(self.tree.lines.text(line.number - 1))
            if _ABOVE_A_PLACE.match(above):
                self._report(line.number - 1, above)

    @on(
        ("undefined reference to ", "multiple definition of ", "error LNK", "Undefined symbols "),
        r": (?:undefined reference to|multiple definition of) [`'‘]|error LNK\d{4}: "
        r"|^Undefined symbols for architecture",
        anywhere=True,
    )
    def link_error(self, line: Line, match: Match) -> None:
        evidence = "The linker cannot resolve this symbol."
        self._report(line.number, body(line.text), kinds.LINK_ERROR, evidence)

    def _report(self, at: int, text: str, kind: str = kinds.COMPILE_ERROR, why: str = "") -> None:
        line, top = self.last
        if at - line > QUIET_LINES or top != self.scope.top:
            self.in_a_row = 0
        self.in_a_row += 1
        if self.in_a_row <= MAX_IN_A_ROW:
            self.last = at, self.scope.top
            self.tree.report(FailureLine(at, text, kind, weight=weights.STATED, evidence=why))
