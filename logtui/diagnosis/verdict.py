"""Did one job fail, and in which of its parts?"""

import numpy as np
from numpy.typing import NDArray

from logtui.diagnosis import endings
from logtui.diagnosis.failures import list_failures
from logtui.diagnosis.places import Places, innermost
from logtui.diagnosis.ranks.judge import judge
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

Groups = NDArray[np.intp]


def deciding_groups(tree: Tree) -> Groups:
    """Those that can bear on a verdict, which the many tests that ended well cannot."""
    troubled = among(tree.statuses.array[: tree.size], {*BAD, Status.UNFINISHED})
    return np.flatnonzero(troubled | (tree.kinds.array[: tree.size] < int(Kind.TEST)))


def conclude_job(
    places: Places, groups: Groups, reported: list[FailureLine], exit_status: int | None
) -> Outcome:
    """`reported` is what parsers found in the job's groups, with each `group` filled in."""
    tree = places.tree
    standing = judge(tree, [f for f in reported if not places[f.group].excused])
    if exit_status:
        standing.append(_command_exited(tree, exit_status))
    bad = _having(tree, groups, *BAD) + [g for g in sorted(places.failed) if g in groups]
    failed = [group for group in bad if not places[group].excused]
    failed += (failure.group or ROOT for failure in standing if failure.proof)
    if failed:
        failures = list_failures(places, innermost(tree, failed), bad, standing, reported)
        return Outcome(Verdict.FAILED, tuple(failures))

    verdict = Verdict.PASSED if exit_status == 0 else _stated_verdict(places, groups)
    sources = _without_a_verdict(tree, groups)
    chances = list(endings.chances_of_failure(places, sources, reported))
    enough = endings.PLAIN if exit_status == 0 or verdict is Verdict.INCOMPLETE else endings.LIKELY
    failed = [source for source, chance in zip(sources, chances, strict=True) if chance >= enough]
    if verdict is Verdict.INCOMPLETE:
        failed = [s for s in failed if _has_given_up(tree, s, standing)]
    if failed:
        standing += filter(None, (endings.giving_up(tree, source) for source in failed))
        failures = list_failures(places, failed, bad, standing, reported)
        return Outcome(Verdict.FAILED, (*map(_as_inferred, failures[:1]), *failures[1:]))
    if any(tree.in_doubt(group) and group in groups for group in tree.doubts):
        return Outcome(verdict if exit_status == 0 else Verdict.UNKNOWN)
    if verdict is Verdict.UNKNOWN:
        built = sources and all(endings.build_succeeds(places, source) for source in sources)
        verdict = Verdict.PASSED if built or endings.launch_succeeds(tree, reported) else verdict
    if tree.ignores:  # which may keep an error from failing a job, but cannot make the job pass
        chances = list(endings.chances_of_failure(places, sources, reported, with_ignored=True))
    doubted = exit_status is None and max(chances, default=0) >= endings.DOUBTFUL
    return Outcome(Verdict.UNKNOWN if doubted and verdict is Verdict.PASSED else verdict)


def failed_in_silence(tree: Tree) -> frozenset[int]:
    """The groups whose result their CI system leaves unsaid, and whose output ends in an error."""
    failed: set[int] = set()
    for group, stop in tree.unjudged.items():
        around = {g for g in tree.path(group) if g == group or tree.status(g) is Status.PASSED}
        chance = endings.chance_of_failure(Places(tree, around), group, stop, (), with_ignored=True)
        if chance >= endings.LIKELY:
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


def _stated_verdict(places: Places, groups: Groups) -> Verdict:
    tree = places.tree
    if any(not places[group].excused for group in _having(tree, groups, Status.UNFINISHED)):
        return Verdict.INCOMPLETE
    passed = reversed(_having(tree, groups, Status.PASSED))
    ended = any(_ends_the_job(tree, part) for part in paced(passed))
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
    after = read_printed(enumerate(tree.lines.texts(start, stop)))
    return not any(map(endings.may_complain, after))


def _without_a_verdict(tree: Tree, groups: Groups) -> list[int]:
    """The sources that have no result of their own, and hold no job that has ended."""
    jobs = tree.of_kind(Kind.JOB).tolist()
    ended = {tree.parent(job) for job in jobs if tree.status(job) is not Status.UNFINISHED}
    sources = groups[tree.kinds.array[groups] == int(Kind.SOURCE)]
    return [s for s in _having(tree, sources, Status.NONE, Status.UNFINISHED) if s not in ended]


def _having(tree: Tree, groups: Groups, *statuses: Status) -> list[int]:
    return list(groups[among(tree.statuses.array[groups], statuses)].tolist())
