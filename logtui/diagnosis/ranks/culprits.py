"""Names the ranks at fault for a job's leading failure, and gives the evidence."""

from logtui.diagnosis.ranks import mismatch
from logtui.diagnosis.ranks.hangs import blame_symptom
from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.roles import Finding
from logtui.diagnosis.ranks.unlabelled import ranks_behind
from logtui.diagnosis.ranks.wording import NO_REASON, name_ranks, sentence, verb
from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.speakers import NO_RANK
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

SHARED = "no other rank is seen in this log, so the fault may be shared"
TIE = "with no majority, either side may be wrong"
# A job with many process groups can have a mismatch in each.
MAX_MISMATCHES = 8
# Horovod lists the stalled ranks on the lines after its heading.
MAX_STALLED = 64

# These libraries also serve a job of one process, which has no network.
_ANY_TRANSPORT = lazy(r"\bUC[XC] ")
_STALLED = lazy(r"(?:^|:)(\d{1,7})!?: \[")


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
        failure = blame_symptom(job, finding, failure)
    else:
        ranks = {rank for clue in job.exits for rank in clue.ranks}
        did = f"{name_ranks(ranks)} {verb(finding.kind, 'exited')}" if ranks else ""
        evidence = sentence(did, finding.head.sentence or NO_REASON)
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
    stalled = finding.kind == kinds.STALL
    ranks = _stalled(job.tree, finding) if stalled else ranks_behind(job, finding)
    everyone = job.everyone()
    # One node's ranks, such as 4-7, are not the job's.
    shared = len(ranks) > 1 and ranks[0] == 0 and everyone.issubset(ranks)
    alone = len(everyone) <= 1 and not failure.copies
    if alone and finding.kind == kinds.NETWORK_ERROR and _ANY_TRANSPORT.search(failure.message):
        finding.kind = "communication-error"
        failure = failure._replace(kind=finding.kind)
    evidence = sentence(
        _who_did(finding, ranks, failure),
        SHARED if shared else "",
        finding.head.sentence,
        job.symptoms(but=finding),
    )
    return failure._replace(ranks=tuple(ranks), evidence=evidence)


def _stalled(tree: Tree, finding: Finding) -> list[int]:
    last = finding.clues[-1].line
    ranks = []
    for text in tree.lines.texts(last + 1, last + 1 + MAX_STALLED):
        if not (match := _STALLED.search(text, 0, 100)):
            break
        ranks.append(int(match[1]))
    return sorted(ranks)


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
