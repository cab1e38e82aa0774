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
# fmt: on


def _markers(table: Table) -> tuple[str, ...]:
    return tuple(marker for markers, _ in table for marker in markers)


_REJECTION = lazy("|".join(pattern for _, pattern in _REJECTIONS))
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
