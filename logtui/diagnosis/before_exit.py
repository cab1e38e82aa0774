"""The reason for a failure that only a launcher reports: what the workers said just before it.

[1,3]<stderr>:error: the grid has no cells
MPI_ABORT was invoked on rank 3 in communicator MPI_COMM_WORLD
"""

from logtui.diagnosis import evidence
from logtui.diagnosis.clues import Clue
from logtui.diagnosis.recovered.harmless import Seems, only_seems
from logtui.model import weights
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.text.prefixes import body

# Other ranks carry on printing until the launcher notices.
MAX_LOOKED_BACK = 300
# Error lines this close together are one report.
MAX_GAP = 5
# The points of general evidence that a line needs: if a rank that ended printed it, if it is
# within `NEAR` lines of the end, and otherwise.
FROM_THAT_RANK, FROM_NEARBY, FROM_ANYWHERE = 3, 4.5, 5.5
NEAR = 15


def error_before_exit(
    tree: Tree, clues: list[Clue], ending: Clue, ranks: set[int], start: int
) -> list[Clue]:
    """The likeliest error before `ending`, and its copies. `ranks` are known to have ended."""
    taken = {clue.line for clue in clues}
    first = ending.line - tree.lines.locate(ending.line)[1] + 1
    start = max(ending.line - MAX_LOOKED_BACK, first, start)
    scored = []
    for number, text in enumerate(tree.lines.texts(start, ending.line), start):
        rank = tree.speakers.rank_of_line(number)
        theirs = rank in ranks
        if number in taken or (ranks and not theirs and rank != NO_RANK):
            continue
        text = body(text)[:MAX_MESSAGE]
        near = FROM_NEARBY if ending.line - number <= NEAR else FROM_ANYWHERE
        points = _points(tree, number, text)
        if points >= (FROM_THAT_RANK if theirs else near):
            scored.append(((theirs, min(points, FROM_ANYWHERE)), number, text.strip()))
    if not scored:
        return []
    best = max(score for score, _, _ in scored)
    lines = [(number, text) for score, number, text in scored if score == best]
    # An error often takes several lines: take the first of the last run of them.
    index = len(lines) - 1
    while index and lines[index][0] - lines[index - 1][0] <= MAX_GAP:
        index -= 1
    said = lines[index][1]
    return [
        Clue(
            tree,
            FailureLine(number, text, "error", weight=weights.UNCAUGHT, group=tree.owner(number)),
        )
        for number, text in lines
        if text == said
    ]


def _points(tree: Tree, line: int, text: str) -> float:
    # The tracebacks here are those that the job survived.
    if only_seems(Seems.ERROR, text) or tree.kind(tree.owner(line)) is Kind.BLOCK:
        return 0
    if "NCCL WARN " in text:
        return FROM_ANYWHERE
    reading = evidence.read(text[: evidence.MAX_READ])
    return reading.points if reading else 0
