"""Reports every line that holds a signature. What it means is left to the judge.

node4:211:260 [2] include/alloc.h:178 NCCL WARN Cuda failure 'out of memory'
  rank      : 6 (local_rank: 2)
  exitcode  : -11 (pid: 211)
"""

from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, FailureLine, Origin
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.errors.signatures.matching import MARKERS, read
from logtui.parsers.errors.tracebacks import is_hooked
from logtui.parsers.ranks.launchers import Launchers
from logtui.parsers.text.prefixes import body


class Spotter(Parser):
    @on(MARKERS, "")
    def signature(self, line: Line, match: Match) -> None:
        text = body(line.text)
        reading = read(text)
        if reading is None:
            return
        launchers = self.scope.peer(Launchers)
        ranks = launchers.exit_row.get(line.number, ()) if launchers else ()
        if reading.end > MAX_MESSAGE:
            text = text[reading.start :]
        origin = Origin.INTERPRETER if is_hooked(line.text) else Origin.PROGRAM
        failure = FailureLine(line.number, text, kinds.SPOTTED, ranks=ranks, origin=origin)
        self.tree.report(failure, stated=reading.signature.is_of_the_job)
