"""Where the ranks only report symptoms: which rank the others were waiting for."""

from collections import defaultdict
from statistics import median_high

from logtui.diagnosis.ranks import mismatch
from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.roles import Finding
from logtui.diagnosis.ranks.wording import NO_REASON, name_ranks, sentence
from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.model.speakers import NO_RANK
from logtui.parsers.text.patterns import lazy

# Ranks that are in step can be a few collectives apart, since they queue them ahead.
FAR_BEHIND = 10

_WORK = lazy(r"ast enqueued NCCL work: (-?\d{1,18}), last completed NCCL work: (-?\d{1,18})")
_NUMBER = lazy(r"(?:WorkNCCL\(SeqNum=|last completed NCCL work: )(-?\d{1,18})")
_GROUP = lazy(r"\[PG (?:ID \d++ PG GUID |)(\w++)")

Suspects = tuple[set[int], str]  # the ranks, and what they did


def blame_symptom(job: JobRanks, finding: Finding, failure: FailureLine) -> FailureLine:
    suspects, why = _suspects(job, finding)
    if not suspects and (odd := _odd_collective(finding)):
        evidence = sentence(job.symptoms(), odd.evidence)
        return failure._replace(ranks=odd.odd * odd.majority, evidence=evidence, table=odd.table)
    if suspects:
        why += " and is the suspect" if len(suspects) == 1 else " and are the suspects"
    evidence = sentence(job.symptoms(), why or finding.head.sentence, NO_REASON)
    return failure._replace(ranks=tuple(sorted(suspects)), evidence=evidence)


def _suspects(job: JobRanks, finding: Finding) -> Suspects:
    """The strongest evidence comes first."""
    if named := {rank for clue in finding.clues for rank in clue.named}:
        return named, f"{name_ranks(named)} did not answer"
    if finding.kind == kinds.STUCK:
        return set(finding.ranks), finding.head.sentence
    return _idle(job) or _far_behind(job) or _silent(job, finding)


def _idle(job: JobRanks) -> Suspects | None:
    """The ranks that, by their own watchdog, had finished all that they had begun."""
    busy = {clue.rank for clue in job.errors if clue.kind == kinds.TIMEOUT}
    idle = {
        clue.rank
        for clue in job.clues
        if clue.kind == kinds.WORK_COUNT
        and (work := _WORK.search(job.tree.lines.text(clue.line), 0, mismatch.MAX_READ))
        and work[1] == work[2]
    } - {NO_RANK, *busy}
    if idle and len(idle) <= len(job.everyone()) / 2:
        return idle, f"{name_ranks(idle)} never started the collective"
    return None


def _far_behind(job: JobRanks) -> Suspects | None:
    """The few ranks whose collective number is far below that of the rest of their group."""
    for reached in _numbers_by_group(job):
        usual = median_high(reached.values())
        behind = {rank for rank, number in reached.items() if number <= usual - FAR_BEHIND}
        if behind and 2 * len(behind) < len(reached):
            number = max(reached[rank] for rank in behind)
            return behind, f"{name_ranks(behind)} stopped at collective {number:,} of {usual:,}"
    return None


def _numbers_by_group(job: JobRanks) -> list[dict[int, int]]:
    """Each process group counts for itself. A time-out's group is named on a later line."""
    numbers: dict[int, int] = {}
    groups: dict[int, str] = {}
    for clue in job.clues:
        if clue.rank != NO_RANK and clue.kind in (kinds.TIMEOUT, kinds.WORK_COUNT):
            if number := _NUMBER.search(clue.failure.message):
                numbers.setdefault(clue.rank, int(number[1]))
            if clue.kind == kinds.WORK_COUNT and (group := _GROUP.search(clue.failure.message)):
                groups.setdefault(clue.rank, group[1])
    by_group: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for rank, reached in numbers.items():
        by_group[groups.get(rank, "0")][rank] = reached
    return sorted(by_group.values(), key=len, reverse=True)


def _silent(job: JobRanks, finding: Finding) -> Suspects:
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


def _odd_collective(finding: Finding) -> mismatch.Comparison | None:
    running: dict[int, mismatch.Fingerprint] = {}
    for clue in finding.clues:
        _, found, work = clue.failure.message.partition("WorkNCCL(")
        if found and clue.rank != NO_RANK and clue.rank not in running:
            running[clue.rank] = mismatch.fingerprint(work)
    return mismatch.compare(running)
