"""Reports every line that holds a signature. What it means is left to the judge.

node4:211:260 [2] include/alloc.h:178 NCCL WARN Cuda failure 'out of memory'
  rank      : 6 (local_rank: 2)
  exitcode  : -11 (pid: 211)
"""

from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, FailureLine, Origin
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.errors.signatures.matching import MARKERS, read
from logtui.parsers.errors.tracebacks import is_hooked
from logtui.parsers.text.prefixes import body


class Spotter(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        # In torchrun's table, by the prefix of the row: several nodes' tables can be mixed.
        self.row_ranks: dict[str, int] = {}
        self.boxed = (-1, 0)  # in Intel MPI's box: the line on how a rank ended, and that rank

    @on("(local_rank: ", r"rank +: (\d{1,7}) \(local_rank: ", anywhere=True)
    def table_row(self, line: Line, match: Match) -> None:
        self.row_ranks[line.text[: match.start()][:MAX_MESSAGE].strip()] = int(match[1])

    @on(" RUNNING AT ", r"=   RANK (\d{1,7}) PID \d++ RUNNING AT ", anywhere=True)
    def box_row(self, line: Line, match: Match) -> None:
        self.boxed = line.number + 1, int(match[1])

    @on(MARKERS, "")
    def signature(self, line: Line, match: Match) -> None:
        text = body(line.text)
        reading = read(text)
        if reading is None:
            return
        ranks: tuple[int, ...] = self.boxed[1:] if self.boxed[0] == line.number else ()
        if text.startswith("exitcode", reading.start):
            rank = self.row_ranks.pop(line.text.partition("exitcode")[0].strip(), None)
            ranks = () if rank is None else (rank,)
        if reading.end > MAX_MESSAGE:
            text = text[reading.start :]
        origin = Origin.INTERPRETER if is_hooked(line.text) else Origin.PROGRAM
        failure = FailureLine(line.number, text, kinds.SPOTTED, ranks=ranks, origin=origin)
        self.tree.report(failure, stated=reading.signature.is_of_the_job)
