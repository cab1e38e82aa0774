"""Names the ranks at fault for a job's leading failure, and gives the evidence."""

from itertools import takewhile

import numpy as np

from logtui.diagnosis.ranks import mismatch
from logtui.diagnosis.ranks.events import Event
from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.roles import Alike
from logtui.diagnosis.ranks.wording import NO_REASON, name_ranks, sentence, verb
from logtui.model import kinds
from logtui.model.arrays import distinct
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK, NOBODY
from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures.signature import FIELDS, Part
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

SHARED = "no other rank is seen in this log, so the fault may be shared"
TIE = "with no majority, either side may be wrong"
# A job with many process groups can have a mismatch in each.
MAX_MISMATCHES = 8
# A backtrace follows within this many lines of the last process to announce its signal.
BACKTRACE_WITHIN = 200
# A process says which rank has which device among its first lines.
MAX_SET_UP_LINES = 2000

_BACKTRACE = lazy(rf"{FIELDS['<signal word>']} in (?P<function>.+)")
_THREADS_DEVICE = lazy(r":\d++:\d++ \[(\d{1,3})\] ")
_RANKS_DEVICE = lazy(r"rank (\d{1,7}) n[rR]anks \d++ cudaDev (\d{1,3})\b(?!.{0,99}parent)")
_STALLED = lazy(r"(?:^|:)(\d{1,7})!?: \[")


def describe(alike: Alike, failure: FailureLine) -> FailureLine:
    """The evidence for events taken on its own."""
    if alike.part is Part.WRAPPER:  # the rank that a launcher names is often only a victim
        return failure._replace(ranks=(), evidence=alike.head.evidence)
    if alike.part is Part.SYMPTOM:
        did = f"{name_ranks(alike.ranks)} {verb(alike.kind)}" if alike.ranks else ""
        return failure._replace(ranks=(), evidence=sentence(did, alike.head.evidence))
    evidence = sentence(_who_did(alike, alike.ranks, failure), alike.head.evidence)
    return failure._replace(ranks=tuple(alike.ranks), evidence=evidence)


def blame(job: JobRanks, alike: Alike, failure: FailureLine) -> list[FailureLine]:
    """The leading failure with its culprits. Unrelated mismatches become a failure each."""
    if alike.kind == kinds.COLLECTIVE_MISMATCH and (found := _mismatches(job, alike, failure)):
        return found
    if alike.part is Part.CAUSE:
        failure = _blame_cause(job, alike, failure)
    elif alike.part is Part.SYMPTOM:
        failure = _blame_symptom(job, alike, failure)
    else:
        ranks = {rank for event in job.exits for rank in event.ranks}
        did = f"{name_ranks(ranks)} {verb(alike.kind, 'exited')}" if ranks else ""
        evidence = sentence(did, alike.head.evidence or NO_REASON)
        return [failure._replace(ranks=tuple(sorted(ranks)), evidence=evidence)]
    return [failure._replace(evidence=sentence(failure.evidence, job.misblamed(failure.ranks)))]


def _who_did(alike: Alike, ranks: list[int], failure: FailureLine) -> str:
    did, processes = verb(alike.kind), len(failure.copies) + 1
    if processes <= max(len(ranks), 1) or alike.head.signature.is_of_the_job:
        return f"{name_ranks(ranks)} {did}" if ranks else ""
    if not ranks:
        return f"{processes} processes {did}" if alike.head.speaker else ""
    if alike.head.speaker:
        return f"{processes} processes {did}, among them {name_ranks(ranks)}"
    return f"{name_ranks(ranks)} {did}, and perhaps others"


def _blame_cause(job: JobRanks, alike: Alike, failure: FailureLine) -> FailureLine:
    ranks = _stalled(job.tree, alike) if alike.kind == kinds.STALL else _ranks_behind(job, alike)
    # One node's ranks, such as 4-7, are not the job's.
    shared = len(ranks) > 1 and ranks[0] == 0 and job.everyone().issubset(ranks)
    evidence = sentence(
        _who_did(alike, ranks, failure),
        SHARED if shared else "",
        alike.head.evidence,
        job.symptoms(but=alike),
        _crashed_in(job.tree, alike),
    )
    return failure._replace(ranks=tuple(ranks), evidence=evidence, hosts=_named_hosts(job, alike))


def _blame_symptom(job: JobRanks, alike: Alike, failure: FailureLine) -> FailureLine:
    """Where the ranks only report symptoms: which rank the others were waiting for."""
    suspects, why = _suspects(job, alike)
    if suspects:
        why += " and is the suspect" if len(suspects) == 1 else " and are the suspects"
    elif odd := _odd_collective(alike):
        evidence = sentence(job.symptoms(), odd.evidence)
        ranks = odd.odd if odd.majority else ()
        return failure._replace(ranks=ranks, evidence=evidence, table=odd.table)
    evidence = sentence(job.symptoms(), why or alike.head.evidence, NO_REASON)
    return failure._replace(ranks=tuple(sorted(suspects)), evidence=evidence)


def _suspects(job: JobRanks, alike: Alike) -> tuple[set[int], str]:
    """The ranks, and what they did. The strongest evidence comes first."""
    if named := {rank for event in alike.events for rank in event.named}:
        return named, f"{name_ranks(named)} did not answer"
    if alike.kind == kinds.STUCK:
        return set(alike.ranks), alike.head.evidence
    if idle := job.idle():
        return idle, f"{name_ranks(idle)} never started the collective"
    silent = job.silent()
    why = f"{name_ranks(silent)} printed no error" if silent else ""
    # A launcher kills ranks before they can speak, so the silence of many means nothing.
    return (silent if len(silent) <= len(job.loud - {NO_RANK}) else set()), why


def _odd_collective(alike: Alike) -> mismatch.Comparison | None:
    running: dict[int, mismatch.Fingerprint] = {}
    for event in paced(alike.events):
        _, found, work = event.failure.message.partition("WorkNCCL(")
        if found and event.rank != NO_RANK:
            running.setdefault(event.rank, mismatch.fingerprint(work))
    return mismatch.compare(running)


def _ranks_behind(job: JobRanks, alike: Alike) -> list[int]:
    """Lines with no rank belong to those that a launcher saw exit, if these have no other lines."""
    if alike.ranks or alike.head.signature.outside:
        return alike.ranks
    if ranks := _rank_of_device(job.tree, alike.head):
        return ranks
    exits, own = job.left_silently(), set(alike.events)
    ranks = sorted({rank for event in exits for rank in event.ranks})
    unsigned = (e for e in job.errors if e.rank == NO_RANK and e not in own)
    rivals = (e for e in unsigned if e.known or e.part is not Part.CAUSE)
    return [] if len(ranks) > 1 and any(e.line < exits[-1].line for e in rivals) else ranks


def _rank_of_device(tree: Tree, event: Event) -> list[int]:
    """One process can drive several devices, with a rank for each. NCCL's lines give the device."""
    device = _THREADS_DEVICE.search(tree.lines.text(event.line)[:MAX_MESSAGE])
    if not device or event.speaker == NOBODY:
        return []
    own = np.flatnonzero(tree.speakers.of_line.array[: event.line] == event.speaker)
    texts = (tree.lines.text(line)[:MAX_MESSAGE] for line in own[:MAX_SET_UP_LINES].tolist())
    rank_on = {found[2]: int(found[1]) for found in map(_RANKS_DEVICE.search, texts) if found}
    return [rank_on[device[1]]] if len(rank_on) > 1 and device[1] in rank_on else []


def _stalled(tree: Tree, alike: Alike) -> list[int]:
    """Horovod lists the stalled ranks on the lines after its heading."""
    texts = tree.lines.texts(alike.events[-1].line + 1, len(tree.lines))
    listed = takewhile(bool, (_STALLED.search(text, 0, 100) for text in texts))
    return sorted(int(match[1]) for match in listed if match)


def _crashed_in(tree: Tree, alike: Alike) -> str:
    if alike.head.signal is not None:
        lines = slice(alike.head.line, alike.events[-1].line + BACKTRACE_WITHIN)
        for group in sorted(distinct(tree.owners.array[lines]), key=tree.first):
            if tree.kind(group) is Kind.BLOCK and (found := _BACKTRACE.match(tree.name(group))):
                return f"the first frame below the signal handler is {found['function']}"
    return ""


def _named_hosts(job: JobRanks, alike: Alike) -> tuple[str, ...]:
    """The hosts that the cause's own lines name; else the only one on which a task failed."""
    if named := {event.host for event in alike.events} - {""}:
        return tuple(sorted(named))
    # A task that is terminated or killed was stopped by Slurm, after another had failed.
    stopped = (kinds.TERMINATED, kinds.KILLED)
    failed = {event.host for event in job.events if event.kind not in stopped} - {""}
    return tuple(failed) if len(failed) == 1 else ()


def _mismatches(job: JobRanks, alike: Alike, failure: FailureLine) -> list[FailureLine]:
    said = [
        (event, message)
        for event in paced(alike.events)
        for message in mismatch.messages(body(job.tree.lines.text(event.line)))
    ]
    named = [mismatch.sides(message) for _, message in paced(said)]
    collectives = mismatch.separate(named)[:MAX_MISMATCHES]
    stops = [*(index for index, _ in collectives[1:]), len(said)]
    found: list[FailureLine] = []
    for (index, running), stop in zip(collectives, stops, strict=False):
        event, message = said[index]
        comparison = mismatch.compare(running)
        if comparison and not comparison.majority:
            comparison = mismatch.compare(mismatch.with_implied(running, message))
        if comparison is None:
            continue
        # A message counts ranks within its group, and the first that it names is its speaker.
        speakers = {
            next(iter(sides)): speaker.rank
            for (speaker, _), sides in zip(said[index:stop], named[index:stop], strict=True)
            if sides and speaker.rank != NO_RANK and len(said) == len(alike.events)
        }
        ranks, note = comparison.odd, "" if comparison.majority else TIE
        if any(local != rank for local, rank in speakers.items()):
            ranks = tuple(sorted(speakers[local] for local in ranks if local in speakers))
            note = sentence(note, "these numbers count within their process group")
        evidence = sentence(comparison.evidence, note, job.misblamed(ranks))
        if found or len(said) > len(alike.events):
            failure = failure._replace(line=event.line, message=message[:MAX_MESSAGE])
        found.append(failure._replace(ranks=ranks, evidence=evidence, table=comparison.table))
        failure = failure._replace(copies=())
    return found
