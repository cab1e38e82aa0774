"""Weighs the candidate failures against each other, the way an expert reads a distributed log.

1. Take each test, step or job on its own. A folder of bare logs is one job.
2. Drop the errors and the attempts that the job survived.
3. Tell causes from symptoms and wrappers, and fold the copies of each.
4. Lead with the earliest cause, and work out which ranks are at fault for it.
"""

from collections import defaultdict

from logtui.diagnosis.ranks import roles
from logtui.diagnosis.ranks.crash_frame import with_frame
from logtui.diagnosis.ranks.culprits import blame, describe
from logtui.diagnosis.ranks.events import Clue, gather, identify
from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.last_words import with_last_words
from logtui.diagnosis.ranks.roles import Finding
from logtui.diagnosis.ranks.survived import Stretch, without_restarted
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import BAD, Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.patterns import lazy

_STAGES = frozenset({Kind.JOB, Kind.STEP, Kind.FILE, Kind.TEST, Kind.ATTEMPT})
_ROLES = {Part.CAUSE: Role.CAUSE, Part.SYMPTOM: Role.SYMPTOM, Part.WRAPPER: Role.WRAPPER}
# An exception whose traceback was cut off, or lost among those of other ranks.
_RAISED = lazy(r"[\w.]{1,200}Error: ")


def judge(tree: Tree, failures: list[FailureLine]) -> list[FailureLine]:
    """The candidates that count. Each comes, and goes, with its `group` filled in."""
    stages: dict[int, int] = {}
    by_stage: defaultdict[int, list[FailureLine]] = defaultdict(list)
    for failure in failures:
        group = failure.group or ROOT
        if group not in stages:
            stages[group] = next((g for g in tree.path(group) if _is_stage(tree, g)), ROOT)
        by_stage[stages[group]].append(failure)
    judged = []
    for stage, candidates in by_stage.items():
        in_test = tree.kind(stage) in (Kind.TEST, Kind.ATTEMPT)
        judged += (_judge_test if in_test else _judge_job)(tree, stage, candidates)
    return judged


def _is_stage(tree: Tree, group: int) -> bool:
    return tree.kind(group) in _STAGES or group in tree.runners


def _judge_job(tree: Tree, stage: int, candidates: list[FailureLine]) -> list[FailureLine]:
    others = [f for f in candidates if f.kind not in (kinds.SPOTTED, kinds.EXCEPTION)]
    by_source: defaultdict[int, list[Clue]] = defaultdict(list)
    for clue in gather(tree, (f for f in candidates if f.kind in (kinds.SPOTTED, kinds.EXCEPTION))):
        by_source[tree.lines.locate(clue.line)[0]].append(clue)

    clues: list[Clue] = []
    # A step or a test runner states its own result.
    proof = False
    for source, found in without_restarted(tree, by_source).items():
        stretch = Stretch(tree, source, _stop(tree, stage, found[-1]))
        standing = stretch.standing(found)
        clues += standing
        proof = proof or (stage == ROOT and _ends_badly(stretch, standing))
    clues.sort(key=lambda clue: clue.line)
    judged = _weigh(tree, stage, clues)
    if not judged:
        return others

    if any(tree.counts(stage)[status] for status in BAD):
        judged = [f._replace(weight=min(f.weight, weights.BESIDE_TESTS)) for f in judged]
    lines = {failure.line for failure in judged if failure.role is not Role.WRAPPER}
    twins = [failure for failure in others if failure.line in lines]
    proof = proof or any(failure.proof for failure in (*twins, *(c.failure for c in clues)))
    judged[0] = judged[0]._replace(proof=proof)
    if judged[0].role is Role.WRAPPER and any(c.launcher and c.fatal for c in clues):
        # The workers' last words have been searched, so this is all that there is to show.
        judged[0] = judged[0]._replace(role=Role.SYMPTOM)
    return judged + [failure for failure in others if failure.line not in lines]


def _stop(tree: Tree, stage: int, last: Clue) -> int:
    group = stage or tree.enclosing(last.failure.group or ROOT, Kind.SOURCE) or ROOT
    return max(tree.stops.get(group) or tree.span(group)[1], last.line + 1)


def _ends_badly(stretch: Stretch, standing: list[Clue]) -> bool:
    if any(clue.fatal for clue in standing):
        return True
    raised = [c for c in standing if not c.spotted or _RAISED.match(c.failure.message)]
    return bool(raised) and stretch.ends_with(raised[-1])


def _weigh(tree: Tree, stage: int, clues: list[Clue]) -> list[FailureLine]:
    """The failures that one attempt's clues come to. The one that leads is first."""
    identify(clues)
    roles.settle(clues)
    clues = with_last_words(tree, clues, stage)
    findings = roles.fold(clues)
    if not findings:
        return []
    leading = roles.leader(findings)
    judged = blame(JobRanks(tree, clues, stage), leading, _failure(leading))
    judged[0] = with_frame(tree, judged[0])
    # A launcher reports one ending in many ways. One of them is enough to show.
    wrappers = [finding for finding in findings if finding.part is Part.WRAPPER]
    shown = roles.leader(wrappers) if wrappers else None
    for finding in findings:
        if finding is not leading and (finding.part is not Part.WRAPPER or finding is shown):
            failure = describe(finding, _failure(finding))
            if finding.part is leading.part:
                failure = failure._replace(weight=min(failure.weight, judged[0].weight - 1))
            judged.append(failure)
    return judged


def _failure(finding: Finding) -> FailureLine:
    head = finding.head
    kind = head.kind if head.known or head.spotted else head.failure.kind
    role = _ROLES[finding.part]
    return head.failure._replace(kind=kind, role=role, weight=head.weight, copies=finding.copies())


def _judge_test(tree: Tree, stage: int, candidates: list[FailureLine]) -> list[FailureLine]:
    """A test keeps the reason that its runner gave, unless that only passes on a better one."""
    clues = gather(tree, candidates)
    if not any(clue.known or clue.ranks for clue in clues):
        return [failure for failure in candidates if failure.kind != kinds.SPOTTED]
    reasons = [clue for clue in clues if not clue.spotted]
    own = max(reasons, key=lambda clue: (clue.failure.weight, -clue.line), default=None)
    if own is not None and own.part is Part.CAUSE:
        clues = [clue for clue in clues if clue.part is not Part.CAUSE or _may_lead(clue, own)]
    judged = _weigh(tree, stage, clues)
    if not judged:
        return [clue.failure for clue in reasons]
    best = judged[0]
    if own is None:
        return [best]
    if best.role is Role.WRAPPER:
        return [own.failure._replace(ranks=best.ranks, evidence=best.evidence)]
    # Whatever it follows from, this is why the test failed.
    reason = own.failure
    weight = max(best.weight, reason.weight)
    return [best._replace(role=reason.role, weight=weight, proof=reason.proof)]


def _may_lead(clue: Clue, own: Clue) -> bool:
    """A test that has a cause of its own may well have provoked other errors on purpose."""
    if (
        clue is own
        or clue.failure.message == own.failure.message
        or (clue.kind == own.kind != kinds.EXCEPTION and own.known)
    ):
        return True
    return clue.weight >= weights.ROOT_CAUSE and (clue.fatal or clue.rank != NO_RANK)
