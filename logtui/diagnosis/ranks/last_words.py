"""Where only symptoms and wrappers are left: what the workers said just before the first exit.

[1,3]<stderr>:error: the grid has no cells
MPI_ABORT was invoked on rank 3 in communicator MPI_COMM_WORLD
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from logtui.diagnosis import evidence
from logtui.diagnosis.ranks.events import Clue
from logtui.diagnosis.ranks.harmless import Seems, only_seems
from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.roles import STOPPING, WAITS
from logtui.diagnosis.ranks.survived import AFTER_FATAL, AFTER_HANDLED
from logtui.diagnosis.ranks.wording import NO_REASON
from logtui.diagnosis.recovered import signs
from logtui.model import kinds, weights
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.likeness import gist
from logtui.parsers.text.prefixes import body

# Other ranks carry on printing until the launcher notices.
MAX_LOOKED_BACK = 300
# Error lines this close together are one report.
MAX_GAP = 5
# The points of general evidence that a line needs: if a rank that ended printed it, if it is
# within `NEAR` lines of the end, and otherwise.
FROM_THAT_RANK, FROM_NEARBY, FROM_ANYWHERE = 3, 4.5, 5.5
NEAR = 15
# Added for a line near the end that several processes print.
REPEATED_POINTS = 1.5
GUESSED = "a guess: this is the likeliest error just before the first exit"

# These say that a call or a worker failed, and leave it to an earlier line to say why.
_UNEXPLAINED = frozenset({kinds.MPI_ERROR, kinds.NCCL_ERROR, kinds.WORKER_DIED})


class LastWords(NamedTuple):
    line: int
    text: str
    points: float
    theirs: bool  # it is among the last lines of a rank that is known to have ended


def with_last_words(tree: Tree, clues: list[Clue], stage: int) -> list[Clue]:
    """If no rank gave a cause, one that left without an error is it, or its last words are."""
    torn_down = next((c.line for c in clues if c.kind == kinds.CANCELLED), len(tree.lines))
    late = {c for c in clues if c.line > torn_down and c.weight < weights.ROOT_CAUSE}
    causes = [clue for clue in clues if clue.part is Part.CAUSE]
    if any(clue.kind not in _UNEXPLAINED and clue not in late for clue in causes):
        return clues
    job = JobRanks(tree, [c for c in clues if c not in late or c.launcher], stage)
    ranks = {rank for clue in job.left_silently() for rank in clue.ranks}
    if job.errors and (NO_RANK in job.loud or len(ranks) > len(job.loud)):
        ranks = set()
    died = {rank for clue in causes if clue.kind == kinds.WORKER_DIED for rank in clue.named}
    if words := _last_words(job, died or ranks):
        for clue in causes:
            clue.demote(Part.SYMPTOM, STOPPING if clue in late else "")
        return sorted(clues + words, key=lambda clue: clue.line)
    if not causes and ranks and (job.errors or len(ranks) == 1):
        for clue in job.left_silently():
            clue.part, clue.sentence = Part.CAUSE, NO_REASON
            clue.weight = weights.SILENT_EXIT - (clue.stated == kinds.FIRST_EXIT)
            clue.kind = kinds.WORKER_EXIT if clue.kind == kinds.FIRST_EXIT else clue.kind
    return clues


def _last_words(job: JobRanks, ranks: set[int]) -> list[Clue]:
    """The likeliest error before the ending, and its copies. `ranks` are known to have ended."""
    endings = [clue for clue in job.clues if clue.fatal and clue.part is Part.WRAPPER]
    causes = [clue for clue in job.clues if clue.part is Part.CAUSE and clue.fatal]
    if not endings and not causes:
        return []
    # What stands between the first symptom and the exit is about the symptoms, unless it is signed.
    ending = min(clue.line for clue in endings + causes + ([] if ranks else job.errors))
    found = _best(list(_candidates(job, ending, ranks)), ending)
    clues = []
    for line, text, _, _ in found:
        owner = job.tree.owner(line)
        failure = FailureLine(line, text, "error", group=owner, evidence=GUESSED)
        clues.append(clue := Clue(job.tree, failure))
        # With no other cause in sight, a doubtful one is it.
        clue.part = Part.CAUSE if clue.part in (Part.EITHER, Part.STOP) else clue.part
    return clues


def _candidates(job: JobRanks, ending: int, ranks: set[int]) -> Iterator[LastWords]:
    """The nearest first, back to where the job was still making progress."""
    tree = job.tree
    first = ending - tree.lines.locate(ending)[1] + 1
    start = max(ending - MAX_LOOKED_BACK, first, tree.first(job.stage))
    taken = {clue.line for clue in job.clues}
    # In a hang, the ranks that timed out had lived through all that they printed.
    waited = {clue.rank for clue in job.errors if clue.kind in WAITS}
    if waited and not ranks:
        waited.add(NO_RANK)
    patience = AFTER_HANDLED if job.errors else AFTER_FATAL
    printed_later: Counter[int] = Counter()
    for line, text in reversed(list(enumerate(tree.lines.texts(start, ending), start))):
        rank, text = tree.speakers.rank_of_line(line), body(text)[:MAX_MESSAGE]
        theirs = rank in ranks
        printed_later[rank] += bool(text.strip())
        may_be = not ranks or rank == NO_RANK
        wanted = theirs or (may_be and rank not in waited and patience > 0)
        if wanted and line not in taken and (points := _points(tree, line, text)):
            yield LastWords(line, text.strip(), points, theirs and printed_later[rank] <= NEAR)
        elif rank == NO_RANK or not ranks:
            patience -= signs.shows_progress(text.lower())


def _best(candidates: list[LastWords], ending: int) -> list[LastWords]:
    copies = Counter(gist(words.text) for words in candidates)
    scored: dict[tuple[bool, float], list[LastWords]] = {}
    for words in candidates:
        near = ending - words.line <= NEAR
        points = words.points + REPEATED_POINTS * (near and copies[gist(words.text)] > 1)
        if points >= (FROM_THAT_RANK if words.theirs else FROM_NEARBY if near else FROM_ANYWHERE):
            scored.setdefault((words.theirs, min(points, FROM_ANYWHERE)), []).append(words)
    if not scored:
        return []
    # An error often takes several lines: take the first of the last run of them.
    first, *earlier = scored[max(scored)]
    for words in earlier:
        first = words if first.line - words.line <= MAX_GAP else first
    return [words for words in candidates if gist(words.text) == gist(first.text)]


def _points(tree: Tree, line: int, text: str) -> float:
    # The tracebacks here are those that the job survived.
    if only_seems(Seems.ERROR, text) or tree.kind(tree.owner(line)) is Kind.BLOCK:
        return 0
    if "NCCL WARN " in text:
        return FROM_ANYWHERE
    reading = evidence.read(text[: evidence.MAX_READ])
    return reading.points if reading else 0
