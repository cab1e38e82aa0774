"""Where the ranks only report symptoms: which rank the others were waiting for."""

from collections import defaultdict
from statistics import median_high

from logtui.diagnosis.ranks import mismatch
from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.roles import Alike
from logtui.diagnosis.ranks.wording import NO_REASON, name_ranks, sentence
from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK
from logtui.parsers.text.patterns import lazy

# Ranks that are in step can be a few collectives apart, since they queue them ahead.
FAR_BEHIND = 10

_WORK = lazy(r"ast enqueued NCCL work: (-?\d{1,18}), last completed NCCL work: (-?\d{1,18})")
_NUMBER = lazy(r"(?:WorkNCCL\(SeqNum=|last completed NCCL work: )(-?\d{1,18})")
_GROUP = lazy(r"\[PG (?:ID \d++ PG GUID |)(\w++)")

Suspects = tuple[set[int], str]  # the ranks, and what they did


def blame_symptom(job: JobRanks, alike: Alike, failure: FailureLine) -> FailureLine:
    suspects, why = _suspects(job, alike)
    if not suspects and (odd := _odd_collective(alike)):
        evidence = sentence(job.symptoms(), odd.evidence)
        ranks = odd.odd if odd.majority else ()
        return failure._replace(ranks=ranks, evidence=evidence, table=odd.table)
    if suspects:
        why += " and is the suspect" if len(suspects) == 1 else " and are the suspects"
    evidence = sentence(job.symptoms(), why or alike.head.evidence, NO_REASON)
    return failure._replace(ranks=tuple(sorted(suspects)), evidence=evidence)


def _suspects(job: JobRanks, alike: Alike) -> Suspects:
    """The strongest evidence comes first."""
    if named := {rank for event in alike.events for rank in event.named}:
        return named, f"{name_ranks(named)} did not answer"
    if alike.kind == kinds.STUCK:
        return set(alike.ranks), alike.head.evidence
    return _idle(job) or _far_behind(job) or _silent(job, alike)


def _idle(job: JobRanks) -> Suspects | None:
    """The ranks that, by their own watchdog, had finished all that they had begun."""
    busy = {event.rank for event in job.errors if event.kind == kinds.TIMEOUT}
    idle = {
        event.rank
        for event in job.events
        if event.kind == kinds.WORK_COUNT
        and (work := _WORK.search(job.tree.lines.text(event.line), 0, mismatch.MAX_READ))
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
    for event in paced(job.events):
        if event.rank != NO_RANK and event.kind in (kinds.TIMEOUT, kinds.WORK_COUNT):
            if number := _NUMBER.search(event.failure.message):
                numbers.setdefault(event.rank, int(number[1]))
            if event.kind == kinds.WORK_COUNT and (group := _GROUP.search(event.failure.message)):
                groups.setdefault(event.rank, group[1])
    by_group: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for rank, reached in numbers.items():
        by_group[groups.get(rank, "0")][rank] = reached
    return sorted(by_group.values(), key=len, reverse=True)


def _silent(job: JobRanks, alike: Alike) -> Suspects:
    loud = job.loud - {NO_RANK}
    # Ray prints only one of the lines that many workers share.
    if not loud or any("across cluster]" in event.failure.message for event in job.errors):
        return set(), ""
    silent = job.everyone() - loud
    if alike.kind == kinds.CONNECTION_CLOSED:
        silent -= job.stopped
    if len(silent) > 1:
        # A rank that exited with an error was not hanging, though its words are not here.
        silent -= {rank for event in job.exits for rank in event.ranks}
    if not silent:
        return set(), ""
    why = f"{name_ranks(silent)} printed no error"
    # A launcher kills ranks before they can speak, so the silence of many means nothing.
    return (silent if len(silent) <= len(loud) else set()), why


def _odd_collective(alike: Alike) -> mismatch.Comparison | None:
    running: dict[int, mismatch.Fingerprint] = {}
    for event in paced(alike.events):
        _, found, work = event.failure.message.partition("WorkNCCL(")
        if found and event.rank != NO_RANK and event.rank not in running:
            running[event.rank] = mismatch.fingerprint(work)
    return mismatch.compare(running)
