"""A test run that another tool prints indented, or behind Maven's level, in the middle of a log.

    Running the checks:
        ===== test session starts =====
        tests/test_jam.py::test_set PASSED

So much plain output is indented that `unprefixing` leaves such a stretch alone. It is known here,
by a line that a runner can read only without its indent, and lasts while lines have that indent.
"""

from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import MAX_MATCHED, Parser, Rule
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.envelope import clean
from logtui.parsers.text.patterns import lazy

_MAX_CUT = 1000
_LEAD = lazy(r"\[(?:INFO|info)\] | {2,64}+|\t{1,8}+")


class IndentedRuns(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.lead = ""

    def sign_seen(self, line: Line) -> None:
        """A runner's sign is on this line, and no run is under way."""
        if self.lead or not (found := _LEAD.match(line.text)):
            return
        if self._readers(line.text[found.end() :]) - self._readers(line.text):
            self.lead = found[0]
            self.scope.watch(self, True)
            self.watch(line)

    def watch(self, line: Line) -> None:
        if line.text.startswith(self.lead) or line.text == self.lead.rstrip():
            self._cut(line)
        elif line.text:
            self.lead = ""
            self.scope.watch(self, False)

    def _cut(self, line: Line) -> None:
        text = line.text[len(self.lead) :]
        # The indent may follow an envelope's own space, or be broken up by colours.
        start = line.raw.find(self.lead.encode(), 0, _MAX_CUT) if text else -1
        cuts = range(start + len(self.lead), start + len(self.lead) + 3) if start >= 0 else ()
        for cut in cuts:
            if clean(line.raw[cut:]).rstrip(" ") == text:
                self.tree.cuts.put(line.number, self.tree.cuts.cells[line.number] + cut)
                line.raw = line.raw[cut:]
                break
        line.text = text

    def _readers(self, text: str) -> set[Rule]:
        """The runners' rules that read this text from its start."""
        # A rule that matches anywhere may spell only the last `=` of a banner.
        banner = "=" + text.lstrip("=") if text.startswith("=") else ""
        rules = self.scope.setup.runners_rules(text)
        return {r for r in rules if r.pattern.match(banner if r.anywhere else text, 0, MAX_MATCHED)}
