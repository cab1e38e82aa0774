"""The reason for a failure that only a launcher reports: what the workers said just before it.

[1,3]<stderr>:error: the grid has no cells
MPI_ABORT was invoked on rank 3 in communicator MPI_COMM_WORLD
"""

from logtui.model.failure import MAX_MESSAGE, Failure
from logtui.model.speakers import NO_RANK
from logtui.model.tree import Tree
from logtui.parsers.blame.clues import Clue
from logtui.parsers.distributed.prefixes import body
from logtui.parsers.patterns import lazy

# Other ranks carry on printing until the launcher notices.
MAX_LOOKED_BACK = 300
# Error lines this close together are one report.
MAX_GAP = 5
# Above the guesses from general evidence, below an uncaught exception.
WEIGHT = 47

_ERROR = lazy(
    r"(?i:\b(?:fatal|error|panic|abort(?:ing)?)(?:\]|:|!| in | -|\s\s))"
    r"|\b(?:ERROR|FATAL|CRITICAL)\b"
    r"|\w(?:Error|Exception): |[Aa]ssertion .{0,200}failed|NCCL WARN |command not found"
    r"|No such file or directory|Permission denied|error while loading shared libraries"
)
_MISHAP = lazy(r"(?i)\b(?:cannot|can't|could not|couldn't|failed|unable to|invalid|not found)\b")
_NOISE = lazy(
    r"(?i:warn(?:ing)?[:\]])|NCCL INFO|couldn't chdir|shm_unlink|NUMA auto|iommu=pt|level=error"
    r"|^(?:srun|slurmstepd): |error_file|error messages|^\s*(?:raise |File \"|traceback )"
)


def last_words(
    tree: Tree, clues: list[Clue], ending: Clue, ranks: set[int], start: int
) -> list[Clue]:
    """The likeliest error before `ending`, and its copies. `ranks` are known to have ended."""
    taken = {clue.line for clue in clues}
    group = ending.failure.group
    first = ending.line - tree.lines.locate(ending.line)[1] + 1
    start = max(ending.line - MAX_LOOKED_BACK, first, start)
    scored = []
    for number, text in enumerate(tree.lines.texts(start, ending.line), start):
        text = body(text)[:MAX_MESSAGE]
        rank = tree.speakers.rank_of_line(number)
        theirs = rank in ranks
        if number in taken or _NOISE.search(text) or not (theirs or rank == NO_RANK or not ranks):
            continue
        if score := 2 if _ERROR.search(text) else int(theirs and bool(_MISHAP.search(text))):
            scored.append(((theirs, score), number, text.strip()))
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
        Clue(tree, Failure(number, text, "error", weight=WEIGHT, group=group))
        for number, text in lines
        if text == said
    ]
