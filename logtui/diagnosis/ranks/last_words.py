"""Where no process gave a cause that is known: what the workers said just before the end.

[1,3]<stderr>:error: the grid has no cells
MPI_ABORT was invoked on rank 3 in communicator MPI_COMM_WORLD
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from logtui.diagnosis.places import Places
from logtui.diagnosis.progress import is_harmless, shows_progress
from logtui.diagnosis.ranks.events import Event
from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.output import AttemptOutput, time_of
from logtui.diagnosis.ranks.roles import STOPPING, WAITS
from logtui.diagnosis.ranks.survived import AFTER_FATAL, AFTER_HANDLED
from logtui.diagnosis.ranks.wording import NO_REASON
from logtui.diagnosis.scoring.candidates import candidates_in
from logtui.diagnosis.scoring.output import Output
from logtui.diagnosis.scoring.scorer import Question, score
from logtui.model import kinds
from logtui.model.arrays import among
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.errors.blocks.wordings import MAX_READ, Force, doubts_about, wording_of
from logtui.parsers.errors.signatures.signature import Part, Tier
from logtui.parsers.text.likeness import gist
from logtui.parsers.text.prefixes import body

# Last words are among this many lines of the processes that may have failed. Other ranks carry on
# printing until the launcher notices, and their lines do not count.
MAX_LINES = 300
# Within this many lines of the end, a line that only reads like an error may be the reason.
NEAR = 15
# A job that printed nothing for this many seconds before its time limit had hung.
MIN_SILENCE = 1800

# These leave it to an earlier line to say why a call or a worker failed, or why the job hung.
_UNEXPLAINED = frozenset({kinds.MPI_ERROR, kinds.NCCL_ERROR, kinds.WORKER_DIED, kinds.TIME_LIMIT})


def with_last_words(tree: Tree, events: list[Event], stage: int) -> list[Event]:
    """If no rank gave a cause, one that left without an error is it, or its last words are."""
    torn_down = next((e.line for e in events if e.kind == kinds.CANCELLED), len(tree.lines))
    late = {event for event in events if event.line > torn_down and not event.is_root}
    causes = [event for event in events if event.part is Part.CAUSE]
    if any(event.kind not in _UNEXPLAINED and event not in late for event in causes):
        return events
    job = JobRanks(tree, [e for e in events if e not in late or e.launcher], stage)
    ranks = {rank for event in job.left_silently() for rank in event.ranks}
    if job.errors and (NO_RANK in job.loud or len(ranks) > len(job.loud)):
        ranks = set()
    died = {rank for event in causes if event.kind == kinds.WORKER_DIED for rank in event.named}
    if words := _last_words(job, died or ranks):
        for event in causes:
            event.demote(Part.SYMPTOM, STOPPING if event in late else "")
        return sorted(events + words, key=lambda event: event.line)
    if not causes and ranks and (job.errors or len(ranks) == 1):
        for event in job.left_silently():
            event.part, event.evidence = Part.CAUSE, NO_REASON
            # The row of torchrun's table gives the global rank, and its first report does not.
            event.tier = Tier.VAGUE if event.says(kinds.FIRST_EXIT) else Tier.USUAL
            event.kind = kinds.WORKER_EXIT if event.kind == kinds.FIRST_EXIT else event.kind
    return events


def _last_words(job: JobRanks, ranks: set[int]) -> list[Event]:
    """The likeliest error before the ending, and its copies. `ranks` are known to have ended."""
    endings = [e for e in job.events if e.fatal and e.part in (Part.WRAPPER, Part.CAUSE)]
    if not endings:
        return []
    # What stands between the first symptom and the exit is about the symptoms, unless it is signed.
    ending = min(endings + ([] if ranks else job.errors), key=lambda event: event.line)
    hung, patience = False, AFTER_HANDLED if job.errors else AFTER_FATAL
    if ending.kind == kinds.TIME_LIMIT:
        silence = _silence_before(job, ending.line)
        hung = silence is not None and silence >= MIN_SILENCE
        patience = 1 if hung or silence is None else 0
    said = dict(_said_before(job, ending.line, ranks, patience))
    theirs = {line for line in said if hung or job.tree.speakers.rank_of_line(line) in ranks}
    best = _pick(job, said, theirs, ending.line)
    before = "the silence" if ending.kind == kinds.TIME_LIMIT else "the first exit"
    why = f"a guess: this is the likeliest error just before {before}"
    events = []
    for line, text in paced(said.items()):
        if best is not None and gist(text) == gist(said[best]):
            owner = job.tree.owner(line)
            failure = FailureLine(line, text, "error", group=owner, evidence=why, guess=True)
            events.append(event := Event(job.tree, failure))
            # With no other cause in sight, a doubtful one is it.
            event.part = Part.CAUSE if event.part in (Part.EITHER, Part.STOP) else event.part
    return events


def _said_before(
    job: JobRanks, end: int, ranks: set[int], patience: int
) -> Iterator[tuple[int, str]]:
    """The nearest first. But for those of `ranks`, only back past `patience` lines of progress."""
    tree = job.tree
    taken = {event.line for event in job.events}
    # In a hang, the ranks that timed out had lived through all that they printed.
    waited = {event.rank for event in job.errors if event.kind in WAITS}
    if waited and not ranks:
        waited.add(NO_RANK)
    for line in islice(_lines_before(job, end, ranks), MAX_LINES):
        rank, text = tree.speakers.rank_of_line(line), body(tree.lines.text(line))[:MAX_MESSAGE]
        if rank not in ranks and shows_progress(text):
            patience -= 1
        wanted = rank in ranks or (rank not in waited and patience > 0)
        # The tracebacks here are those that the job survived.
        passed_over = line in taken or tree.kind(tree.owner(line)) is Kind.BLOCK
        if wanted and not (passed_over or tree.is_ignored(line) or is_harmless(text)):
            yield line, text.strip()


def _silence_before(job: JobRanks, ending: int) -> float | None:
    """In seconds, where the ending and one of the last lines before it have a clock."""
    times = (time_of(job.tree, line) for line in islice(_lines_before(job, ending, set()), NEAR))
    last, end = next(filter(None, times), None), time_of(job.tree, ending)
    return end - last if last and end else None


def _lines_before(job: JobRanks, ending: int, ranks: set[int]) -> Iterator[int]:
    """Backwards, those of the ending's source. With `ranks`, only theirs and those of no rank."""
    tree, speakers = job.tree, job.tree.speakers
    wanted = among(speakers.rank_by_speaker(), {NO_RANK, *ranks}) | (not ranks)
    output = AttemptOutput(tree, tree.lines.locate(ending)[0], tree.first(job.stage), ending)
    for _, lines in output.blocks(-1):
        own = np.arange(lines.start, lines.stop)[::-1]
        yield from own[wanted[speakers.of_line.array[own]]].tolist()


def _pick(job: JobRanks, said: dict[int, str], theirs: set[int], ending: int) -> int | None:
    """The likeliest error. `theirs` are the lines of ranks that are known to have ended or hung."""
    texts = ((line, text[:MAX_READ]) for line, text in paced(said.items()))
    forces = {line: wording_of(text).force for line, text in texts if not doubts_about(text)}
    lines = {line for line in theirs if forces.get(line)} or {
        line
        for line, force in forces.items()
        if force >= (Force.LIKELY if ending - line <= NEAR else Force.PLAIN)
    }
    if len(lines) <= 1:
        return min(lines, default=None)
    output = Output(Places(job.tree), job.stage, ending, ending - min(lines), lines.__contains__)
    return next((best.head for best in score(Question.REASON, candidates_in(output))), min(lines))
