"""Weighs the candidate failures against each other, the way an expert reads a distributed log.

1. Take each test, step or job on its own. A folder of bare logs is one job.
2. Drop the earlier attempts, and the errors that the job survived.
3. Tell causes from symptoms and wrappers, and gather the copies of each.
4. Lead with the earliest cause, and work out which ranks are at fault for it.
"""

from collections import defaultdict
from collections.abc import Iterable

from logtui.diagnosis.ranks import roles
from logtui.diagnosis.ranks.culprits import blame, describe
from logtui.diagnosis.ranks.events import Event, gather, identify
from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.last_words import with_last_words
from logtui.diagnosis.ranks.restarts import by_attempt, has_own_cause
from logtui.diagnosis.ranks.roles import Alike
from logtui.diagnosis.ranks.survived import ends_badly, standing
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced, paced_sort
from logtui.model.speakers import NO_RANK
from logtui.model.status import BAD, Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.signatures.matching import has_a_marker
from logtui.parsers.errors.signatures.signature import Part

JUDGED_KINDS = (kinds.SPOTTED, kinds.EXCEPTION)
_STAGES = frozenset({Kind.JOB, Kind.STEP, Kind.FILE, Kind.TEST, Kind.ATTEMPT})
# Where each tier, from the lowest, lies on the scale that other parsers' failures use.
_WEIGHTS = {
    Part.CAUSE: (weights.NO_REASON, weights.EXPLAINS, weights.STATED, weights.REASON),
    Part.SYMPTOM: (weights.PLAUSIBLE, weights.NO_REASON, weights.MARKED, weights.TOOL_ERROR),
    Part.WRAPPER: range(weights.GAVE_UP, weights.EXIT_CODE, 3),
}


def judge(tree: Tree, failures: list[FailureLine]) -> list[FailureLine]:
    """The candidates that count. Each comes, and goes, with its `group` filled in."""
    judged = []
    for stage, candidates in paced(by_stage(tree, failures).items()):
        in_test = tree.kind(stage) in (Kind.TEST, Kind.ATTEMPT)
        judged += (_judge_test if in_test else _judge_job)(tree, stage, candidates)
    return judged


def by_stage(tree: Tree, failures: Iterable[FailureLine]) -> dict[int, list[FailureLine]]:
    """A stage is the innermost test, run of tests, step or job; outside all of those, ROOT."""
    stages: dict[int, int] = {}
    found: defaultdict[int, list[FailureLine]] = defaultdict(list)
    for failure in paced(failures):
        group = failure.group or ROOT
        if group not in stages:
            around = (g for g in tree.path(group) if tree.kind(g) in _STAGES or g in tree.runners)
            stages[group] = next(around, ROOT)
        found[stages[group]].append(failure)
    return found


def _judge_job(tree: Tree, stage: int, candidates: list[FailureLine]) -> list[FailureLine]:
    others = [failure for failure in paced(candidates) if failure.kind not in JUDGED_KINDS]
    if len(others) == len(candidates):
        return others
    found = gather(tree, (failure for failure in candidates if failure.kind in JUDGED_KINDS))
    events: list[Event] = []
    proof = False
    for outputs in reversed(by_attempt(tree, stage, found)):
        for output in paced(outputs):
            events += (own := standing(output))
            # A step or a test runner states its own result.
            proof = proof or (stage == ROOT and ends_badly(output, own))
        # An attempt that got nowhere, for no reason of its own, failed because the one before did.
        got_on = (each.progresses() for each in outputs if each.events)
        if all(e.part is Part.NOTE for e in events) or has_own_cause(events) or any(got_on):
            break
    judged = weigh(tree, stage, events)
    if not judged:
        return others

    if any(tree.counts(stage)[status] for status in BAD):
        judged = [f._replace(weight=min(f.weight, weights.BESIDE_TESTS)) for f in judged]
    lines = {failure.line for failure in judged if failure.role is not Role.WRAPPER}
    twins = [failure for failure in paced(others) if failure.line in lines]
    proof = proof or any(failure.proof for failure in (*twins, *(e.failure for e in events)))
    judged[0] = judged[0]._replace(proof=proof)
    if judged[0].role is Role.WRAPPER and any(e.fatal for e in events):
        # The workers' last words have been searched, so this is all that there is to show.
        judged[0] = judged[0]._replace(role=Role.SYMPTOM)
    return judged + [failure for failure in paced(others) if failure.line not in lines]


def weigh(tree: Tree, stage: int, events: list[Event]) -> list[FailureLine]:
    """The failures that one attempt's events come to. The one that leads is first."""
    events = paced_sort(events, lambda event: event.line)
    identify(tree, events)
    roles.settle(events)
    events = with_last_words(tree, events, stage)
    found = roles.gather_alike(events)
    if not found:
        return []
    leading = roles.leader(found)
    judged = blame(JobRanks(tree, events, stage), leading, _failure(leading))
    # A launcher reports one ending in many ways. One of them is enough to show.
    wrappers = [alike for alike in found if alike.part is Part.WRAPPER]
    shown = roles.leader(wrappers) if wrappers else None
    for alike in paced(found):
        if alike is not leading and (alike.part is not Part.WRAPPER or alike is shown):
            failure = describe(alike, _failure(alike))
            if alike.part is leading.part:
                failure = failure._replace(weight=min(failure.weight, judged[0].weight - 1))
            judged.append(failure)
    return judged


def _failure(alike: Alike) -> FailureLine:
    head, role = alike.head, Role[alike.part.name]
    kind = head.kind if head.known or head.spotted else head.failure.kind
    weight = _WEIGHTS[alike.part][head.tier]
    if head.is_root and role is Role.CAUSE:
        weight = weights.ROOT_CAUSE + head.tier
    elif not head.known and role is head.failure.role:
        weight = head.failure.weight
    return head.failure._replace(kind=kind, role=role, weight=weight, copies=alike.copies())


def _judge_test(tree: Tree, stage: int, candidates: list[FailureLine]) -> list[FailureLine]:
    """A test keeps the reason that its runner gave, unless that only passes on a better one."""
    if not any(_may_concern_ranks(tree, failure) for failure in candidates):
        return candidates  # as nearly all do, of what may be 100,000 failed tests
    events = gather(tree, candidates)
    if not any(event.known or event.ranks for event in events):
        return [failure for failure in candidates if failure.kind != kinds.SPOTTED]
    reasons = [event for event in events if not event.spotted]
    own = max(reasons, key=lambda event: (event.failure.weight, -event.line), default=None)
    if own is not None and own.part is Part.CAUSE:
        events = [e for e in events if e.part is not Part.CAUSE or _may_lead(e, own)]
    judged = weigh(tree, stage, events)
    if not judged:
        return [event.failure for event in reasons]
    best = judged[0]
    if own is None:
        return [best]
    if best.role is Role.WRAPPER:
        return [own.failure._replace(ranks=best.ranks, evidence=best.evidence)]
    # Whatever it follows from, this is why the test failed.
    reason = own.failure
    weight = max(best.weight, reason.weight)
    return [best._replace(role=reason.role, weight=weight, proof=reason.proof)]


def _may_concern_ranks(tree: Tree, failure: FailureLine) -> bool:
    signed = failure.ranks or tree.speakers.rank_of_line(failure.line) != NO_RANK
    return bool(signed or failure.kind == kinds.SPOTTED or has_a_marker(failure.message))


def _may_lead(event: Event, own: Event) -> bool:
    """A test that has a cause of its own may well have provoked other errors on purpose."""
    if event.failure.message == own.failure.message or (own.known and event.kind == own.kind):
        return True
    return event.is_root and (event.fatal or event.rank != NO_RANK)
