"""Where the ranks only report symptoms: which rank the others were waiting for."""

from logtui.diagnosis.ranks import mismatch
from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.roles import Alike
from logtui.diagnosis.ranks.wording import NO_REASON, name_ranks, sentence
from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK
from logtui.parsers.text.patterns import lazy

_WORK = lazy(r"ast enqueued NCCL work: (-?\d{1,18}), last completed NCCL work: (-?\d{1,18})")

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
    return _idle(job) or _silent(job)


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


def _silent(job: JobRanks) -> Suspects:
    loud = job.loud - {NO_RANK}
    # Ray prints only one of the lines that many workers share.
    if not loud or any("across cluster]" in event.failure.message for event in job.errors):
        return set(), ""
    silent = job.everyone() - loud
    if not silent:
        return set(), ""
    why = f"{name_ranks(silent)} printed no error"
    # A launcher kills ranks before they can speak, so the silence of many means nothing.
    return (silent if len(silent) <= len(loud) else set()), why


def _odd_collective(alike: Alike) -> mismatch.Comparison | None:
    running: dict[int, mismatch.Fingerprint] = {}
    for event in paced(alike.events):
        _, found, work = event.failure.message.partition("WorkNCCL(")
        if found and event.rank != NO_RANK:
            running.setdefault(event.rank, mismatch.fingerprint(work))
    return mismatch.compare(running)
