"""Names the ranks at fault for a job's leading failure, and gives the evidence."""

from collections import defaultdict

from logtui.diagnosis import mismatch
from logtui.diagnosis.clues import Clue
from logtui.diagnosis.roles import Finding
from logtui.diagnosis.wording import name_ranks, sentence, verb
from logtui.model import kinds
from logtui.model.arrays import among, distinct
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.speakers import NO_RANK
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.signatures.matching import MAX_RANKS
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

NOT_IN_LOG = "the cause is not in this log"
TIE = "with no majority, either side may be wrong"
# A job with many process groups can have a mismatch in each.
MAX_MISMATCHES = 8
# A test's ranks are looked for this many lines around its first error.
NEARBY = 500
# Horovod lists the stalled ranks on the lines after its heading.
MAX_STALLED = 64

_WORK = lazy(r"ast enqueued NCCL work: (-?\d{1,18}), last completed NCCL work: (-?\d{1,18})")
_STALLED = lazy(r"(?:^|:)(\d{1,7})!?: \[")


class JobRanks:
    """What is known of the ranks of one attempt at a step or test, or at the whole job (ROOT)."""

    def __init__(self, tree: Tree, clues: list[Clue], stage: int) -> None:
        self.tree, self.clues, self.stage = tree, clues, stage
        self.errors = [c for c in clues if not c.launcher and c.part in (Part.CAUSE, Part.SYMPTOM)]
        self.loud = {clue.rank for clue in self.errors}  # with NO_RANK if some speaker is unknown
        # Those that the launcher had to stop were alive until then.
        self.stopped = {
            rank for clue in clues if clue.kind == kinds.TERMINATED for rank in clue.ranks
        }
        self.exits = [
            c
            for c in clues
            if c.kind in (kinds.WORKER_EXIT, kinds.FIRST_EXIT, kinds.ABORTED, kinds.MPI_ABORT)
        ]

    def everyone(self) -> set[int]:
        seen = self._speaking().union(*(clue.ranks for clue in self.clues)) - {NO_RANK}
        # Ranks count from 0, but one node's log starts at its own first rank.
        first = min(seen, default=0)
        first = first if first > 1 else 0
        stop = max(seen, default=NO_RANK) + 1
        if sum(clue.stated == kinds.FIRST_EXIT for clue in self.clues) == 1:
            # torchrun gives the pid of each worker that it stops, if not its rank.
            workers = {clue.pid for clue in self.clues if clue.launcher} - {None}
            stop = max(stop, first + len(workers))
        return set(range(first, min(stop, first + MAX_RANKS)))

    def _speaking(self) -> set[int]:
        tree, speakers = self.tree, self.tree.speakers
        if self.stage == ROOT:
            return set(speakers.ranks())
        start, stop = tree.first(self.stage), tree.stops.get(self.stage)
        if stop is not None:
            present = speakers.of_line.array[start:stop]
        else:
            # A test's lines are scattered among those of others.
            near = slice(max(self.clues[0].line - NEARBY, 0), self.clues[0].line + NEARBY)
            owners = tree.owners.array[near]
            own = [g for g in distinct(owners) if self.stage in tree.path(g)]
            present = speakers.of_line.array[near][among(owners, own)]
        return {speakers.rank(speaker) for speaker in distinct(present)}

    def left_silently(self) -> list[Clue]:
        """The exits of ranks that printed no error."""
        return [clue for clue in self.exits if clue.ranks and self.loud.isdisjoint(clue.ranks)]

    def symptoms(self, but: Finding | None = None) -> str:
        """What the ranks that only suffered said: `ranks 0 and 1 timed out`."""
        by_verb: defaultdict[str, set[int]] = defaultdict(set)
        told = {NO_RANK, *(but.ranks if but else ())}
        for clue in sorted(self.errors, key=lambda clue: -clue.weight):
            if clue.part is Part.SYMPTOM and clue.rank not in told:
                told.add(clue.rank)
                by_verb[verb(clue.kind, "reported errors that follow from it")].add(clue.rank)
        return sentence(*(f"{name_ranks(ranks)} {did}" for did, ranks in by_verb.items()))

    def misblamed(self, culprits: tuple[int, ...]) -> str:
        first = [clue.named for clue in self.clues if clue.stated == kinds.FIRST_EXIT]
        if culprits and len(first) == 1 and first[0] and first[0][0] not in culprits:
            return f"torchrun blames {name_ranks(first[0])}, which it only noticed first"
        return ""


def describe(finding: Finding, failure: FailureLine) -> FailureLine:
    """The evidence for a finding taken on its own."""
    if finding.part is not Part.CAUSE:
        did = f"{name_ranks(finding.ranks)} {verb(finding.kind)}" if finding.ranks else ""
        return failure._replace(ranks=(), evidence=sentence(did, finding.head.sentence))
    evidence = sentence(_who_did(finding, finding.ranks, failure), finding.head.sentence)
    return failure._replace(ranks=tuple(finding.ranks), evidence=evidence)


def blame(job: JobRanks, finding: Finding, failure: FailureLine) -> list[FailureLine]:
    """The leading finding with its culprits. Unrelated mismatches become a failure each."""
    if finding.kind == kinds.COLLECTIVE_MISMATCH and (found := _mismatches(job, finding, failure)):
        return found
    if finding.part is Part.CAUSE:
        failure = _blame_cause(job, finding, failure)
    elif finding.part is Part.SYMPTOM:
        failure = _blame_symptom(job, finding, failure)
    else:
        ranks = {rank for clue in job.exits for rank in clue.ranks}
        did = f"{name_ranks(ranks)} {verb(finding.kind, 'exited')}" if ranks else ""
        evidence = sentence(did, finding.head.sentence or NOT_IN_LOG)
        return [failure._replace(ranks=tuple(sorted(ranks)), evidence=evidence)]
    return [failure._replace(evidence=sentence(failure.evidence, job.misblamed(failure.ranks)))]


def _who_did(finding: Finding, ranks: list[int], failure: FailureLine) -> str:
    did = verb(finding.kind)
    processes = len(failure.copies) + 1
    if processes <= max(len(ranks), 1) or finding.head.launcher or finding.head.outside:
        return f"{name_ranks(ranks)} {did}" if ranks else ""
    if finding.head.speaker:
        return f"{processes} processes {did}" + (f", among them {name_ranks(ranks)}" * bool(ranks))
    return f"{name_ranks(ranks)} {did}, and perhaps others" if ranks else ""


def _blame_cause(job: JobRanks, finding: Finding, failure: FailureLine) -> FailureLine:
    ranks = _stalled(job.tree, finding) if finding.kind == kinds.STALL else finding.ranks
    if not ranks:
        ranks = _unnamed_speakers(job, finding)
    shared = len(ranks) > 1 and set(ranks) >= job.everyone()
    evidence = sentence(
        _who_did(finding, ranks, failure),
        "that is every rank, so the fault is shared" if shared else "",
        finding.head.sentence,
        job.symptoms(but=finding),
    )
    return failure._replace(ranks=tuple(ranks), evidence=evidence)


def _unnamed_speakers(job: JobRanks, finding: Finding) -> list[int]:
    """Lines with no rank come from the ranks that exited, if those have no other lines to own."""
    if finding.head.outside:
        return []
    ranks = sorted({rank for clue in job.left_silently() for rank in clue.ranks})
    mine = {clue.line for clue in finding.clues}
    rivals = any(
        clue.rank == NO_RANK
        and clue.line not in mine
        and (clue.known or clue.part is not Part.CAUSE)
        for clue in job.errors
    )
    return ranks if len(ranks) == 1 or not rivals else []


def _stalled(tree: Tree, finding: Finding) -> list[int]:
    last = finding.clues[-1].line
    ranks = []
    for text in tree.lines.texts(last + 1, last + 1 + MAX_STALLED):
        if not (match := _STALLED.search(text, 0, 100)):
            break
        ranks.append(int(match[1]))
    return sorted(ranks)


def _blame_symptom(job: JobRanks, finding: Finding, failure: FailureLine) -> FailureLine:
    suspects, why = _suspects(job, finding)
    if not suspects and (odd := _odd_collective(job, finding)):
        evidence = sentence(job.symptoms(), odd.evidence)
        return failure._replace(ranks=odd.odd * odd.majority, evidence=evidence, table=odd.table)
    if suspects:
        why += " and is the suspect" if len(suspects) == 1 else " and are the suspects"
    evidence = sentence(job.symptoms(), why or finding.head.sentence, NOT_IN_LOG)
    return failure._replace(ranks=tuple(sorted(suspects)), evidence=evidence)


def _suspects(job: JobRanks, finding: Finding) -> tuple[set[int], str]:
    """The ranks that the others were waiting for, as far as the log can tell, and why."""
    if named := {rank for clue in finding.clues for rank in clue.named}:
        return named, f"{name_ranks(named)} did not answer"
    if finding.kind == kinds.STUCK:
        return set(finding.ranks), finding.head.sentence
    if (idle := _idle(job)) and len(idle) <= len(job.everyone()) / 2:
        return idle, f"{name_ranks(idle)} never started the collective"
    loud = job.loud - {NO_RANK}
    # Ray prints only one of the lines that many workers share.
    if not loud or any("across cluster]" in clue.failure.message for clue in job.errors):
        return set(), ""
    silent = job.everyone() - loud
    if finding.kind == kinds.CONNECTION_CLOSED:
        silent -= job.stopped
    if len(silent) > 1:
        # A rank that exited with an error was not hanging, though its words are not here.
        silent -= {rank for clue in job.exits for rank in clue.ranks}
    if not silent:
        return set(), ""
    why = f"{name_ranks(silent)} printed no error"
    # A launcher kills ranks before they can speak, so the silence of many means nothing.
    return (silent if len(silent) <= len(loud) else set()), why


def _idle(job: JobRanks) -> set[int]:
    """The ranks that, by their own watchdog, had finished all that they had begun."""
    busy = {clue.rank for clue in job.errors if clue.kind == kinds.TIMEOUT}
    return {
        clue.rank
        for clue in job.clues
        if clue.kind == kinds.WORK_COUNT
        and (work := _WORK.search(job.tree.lines.text(clue.line), 0, mismatch.MAX_READ))
        and work[1] == work[2]
    } - {NO_RANK, *busy}


def _odd_collective(job: JobRanks, finding: Finding) -> mismatch.Comparison | None:
    running: dict[int, mismatch.Fingerprint] = {}
    for clue in finding.clues:
        _, found, work = clue.failure.message.partition("WorkNCCL(")
        if found and clue.rank != NO_RANK and clue.rank not in running:
            running[clue.rank] = mismatch.fingerprint(work)
    return mismatch.compare(running)


def _mismatches(job: JobRanks, finding: Finding, failure: FailureLine) -> list[FailureLine]:
    said = [
        (clue, message)
        for clue in finding.clues
        for message in mismatch.messages(body(job.tree.lines.text(clue.line)))
    ]
    named = [mismatch.sides(message) for _, message in said]
    events = mismatch.separate(named)[:MAX_MISMATCHES]
    stops = [*(index for index, _ in events[1:]), len(said)]
    found: list[FailureLine] = []
    for (index, running), stop in zip(events, stops, strict=False):
        clue, message = said[index]
        comparison = mismatch.compare(running)
        if comparison and not comparison.majority:
            comparison = mismatch.compare(mismatch.with_implied(running, message))
        if comparison is None:
            continue
        # A message counts ranks within its group, and the first that it names is its speaker.
        speakers = {
            next(iter(sides)): speaker.rank
            for (speaker, _), sides in zip(said[index:stop], named[index:stop], strict=True)
            if sides and speaker.rank != NO_RANK and len(said) == len(finding.clues)
        }
        ranks, note = comparison.odd, "" if comparison.majority else TIE
        if any(local != rank for local, rank in speakers.items()):
            ranks = tuple(sorted(speakers[local] for local in ranks if local in speakers))
            note = sentence(note, "these numbers count within their process group")
        evidence = sentence(comparison.evidence, note, job.misblamed(ranks))
        if found or len(said) > len(finding.clues):
            failure = failure._replace(line=clue.line, message=message[:MAX_MESSAGE])
        found.append(failure._replace(ranks=ranks, evidence=evidence, table=comparison.table))
        failure = failure._replace(copies=())
    return found
