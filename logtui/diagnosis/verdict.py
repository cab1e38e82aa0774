"""Did one job fail, and in which of its parts?"""

import numpy as np
from numpy.typing import NDArray

from logtui.diagnosis import endings
from logtui.diagnosis.failures import list_failures
from logtui.diagnosis.places import Places, innermost
from logtui.diagnosis.ranks.judge import judge
from logtui.diagnosis.ranks.stated_success import states_success
from logtui.model import kinds, weights
from logtui.model.arrays import among
from logtui.model.failure import FailureLine, Role
from logtui.model.outcome import Outcome
from logtui.model.slicing import paced
from logtui.model.status import BAD, Kind, Status, Verdict
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.blocks.printed import read_printed
from logtui.parsers.text.envelope import envelope_at

# A runner's closing words, such as a line on coverage, are no more than this.
MAX_LINES_AFTER_PASS = 20
INFERRED = "Nothing states how the job ended, so the verdict is a guess from its last lines."

# The groups of one job: some of them, or all.
JobGroups = NDArray[np.intp] | slice


def conclude_job(
    tree: Tree,
    places: Places,
    reported: list[FailureLine],
    groups: JobGroups,
    exit_status: int | None,
) -> Outcome:
    """`reported` is what parsers found in the job, with each `group` filled in."""
    standing = judge(tree, [f for f in reported if not places[f.group].excused])
    if exit_status:
        standing.append(_command_exited(tree, exit_status))
    bad = _with_status(tree, groups, BAD)
    bad += (group for group in sorted(places.failed) if _holds(groups, group))
    failed = [group for group in bad if not places[group].excused]
    failed += (failure.group or ROOT for failure in standing if failure.proof)
    if failed:
        failures = list_failures(tree, places, innermost(tree, failed), bad, standing, reported)
        return Outcome(Verdict.FAILED, tuple(failures))

    verdict = Verdict.PASSED if exit_status == 0 else _stated_verdict(tree, places, groups)
    sources = _without_a_verdict(tree, groups)
    chances = list(endings.chances_of_failure(tree, places, sources, reported))
    enough = endings.PLAIN if exit_status == 0 or verdict is Verdict.INCOMPLETE else endings.LIKELY
    failed = [source for source, chance in zip(sources, chances, strict=True) if chance >= enough]
    if verdict is Verdict.INCOMPLETE:
        failed = [s for s in failed if _has_given_up(tree, s, standing)]
    if failed:
        standing += filter(None, (endings.giving_up(tree, source) for source in failed))
        failures = list_failures(tree, places, failed, bad, standing, reported)
        return Outcome(Verdict.FAILED, (*map(_as_inferred, failures[:1]), *failures[1:]))
    if any(tree.in_doubt(g) and _holds(groups, g) for g in tree.doubts):
        return Outcome(verdict if exit_status == 0 else Verdict.UNKNOWN)
    if verdict is Verdict.UNKNOWN and _states_success(tree, places, sources, reported):
        verdict = Verdict.PASSED
    if tree.ignores:  # which may keep an error from failing a job, but cannot make the job pass
        chances = list(endings.chances_of_failure(tree, places, sources, reported, True))
    doubted = exit_status is None and max(chances, default=0) >= endings.DOUBTFUL
    return Outcome(Verdict.UNKNOWN if doubted and verdict is Verdict.PASSED else verdict)


def failed_in_silence(tree: Tree) -> frozenset[int]:
    """The groups whose result their CI system leaves unsaid, and whose output ends in an error."""
    failed: set[int] = set()
    for group, stop in tree.unjudged.items():
        around = {g for g in tree.path(group) if g == group or tree.status(g) is Status.PASSED}
        if (
            endings.chance_of_failure(tree, Places(tree, around), group, stop, with_ignored=True)
            >= endings.LIKELY
        ):
            failed |= around
    return frozenset(failed)


def _has_given_up(tree: Tree, source: int, standing: list[FailureLine]) -> bool:
    """A CI job's log may be cut anywhere, so it takes a failed build to fail it before its end."""
    if not envelope_at(tree.lines, tree.first(source)).time:
        return True
    own = (failure for failure in standing if source in tree.path(failure.group or ROOT))
    return bool(endings.giving_up(tree, source)) or any(f.kind in kinds.BUILD for f in own)


def _as_inferred(failure: FailureLine) -> FailureLine:
    own = f"{failure.evidence.removesuffix('.')}. " if failure.evidence else ""
    return failure._replace(evidence=own + INFERRED)


def _command_exited(tree: Tree, status: int) -> FailureLine:
    last = len(tree.lines) - 1
    source = tree.enclosing(tree.owner(last), Kind.SOURCE)
    message = f"The command exited with {status}."
    return FailureLine(
        last, message, kinds.EXIT_STATUS, Role.WRAPPER, weights.EXIT_CODE, proof=True, group=source
    )


def _stated_verdict(tree: Tree, places: Places, groups: JobGroups) -> Verdict:
    unfinished = _with_status(tree, groups, frozenset({Status.UNFINISHED}))
    if any(not places[group].excused for group in unfinished):
        return Verdict.INCOMPLETE
    passed = tree.statuses.array[groups] == Status.PASSED
    parts = _ids(groups, passed & (tree.kinds.array[groups] < Kind.TEST))
    ended = any(_ends_the_job(tree, part) for part in paced(reversed(parts)))
    return Verdict.PASSED if ended else Verdict.UNKNOWN


def _ends_the_job(tree: Tree, part: int) -> bool:
    """A test run or a build that passed says nothing of what an unknown service ran after it."""
    source = tree.enclosing(part, Kind.SOURCE) or ROOT
    start, stop = tree.stops.get(part, tree.span(part)[1]), tree.stops.get(source, len(tree.lines))
    # A CI system stamps its jobs' lines, unlike a tool such as rpmbuild.
    if tree.kind(part) is Kind.JOB and envelope_at(tree.lines, tree.first(part)).time:
        return True
    if stop - start > MAX_LINES_AFTER_PASS:
        return False
    return not any(
        map(endings.may_complain, read_printed(enumerate(tree.lines.texts(start, stop))))
    )


def _states_success(
    tree: Tree, places: Places, sources: list[int], reported: list[FailureLine]
) -> bool:
    built = bool(sources) and all(endings.ends_in_success(tree, places, s) for s in sources)
    return built or states_success(tree, reported)


def _without_a_verdict(tree: Tree, groups: JobGroups) -> list[int]:
    """The sources that have no result of their own, and hold no job that has ended."""
    open_ended = among(tree.statuses.array[groups], {Status.NONE, Status.UNFINISHED})
    sources = _ids(groups, open_ended & (tree.kinds.array[groups] == Kind.SOURCE))
    jobs = tree.of_kind(Kind.JOB).tolist()
    ended = {tree.parent(job) for job in jobs if tree.status(job) is not Status.UNFINISHED}
    return [source for source in sources if source not in ended and tree.exists(source)]


def _holds(groups: JobGroups, group: int) -> bool:
    return isinstance(groups, slice) or group in groups


def _with_status(tree: Tree, groups: JobGroups, statuses: frozenset[Status]) -> list[int]:
    return _ids(groups, among(tree.statuses.array[groups], statuses))


def _ids(groups: JobGroups, found: NDArray[np.bool_]) -> list[int]:
    ids = np.flatnonzero(found) if isinstance(groups, slice) else groups[found]
    return list(ids.tolist())
