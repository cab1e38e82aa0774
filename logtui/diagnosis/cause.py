"""Chooses a failed job's cause. Facts say where to look, and the scorer chooses what is there."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from logtui.diagnosis.places import Places
from logtui.diagnosis.scoring.candidates import Candidate, candidates_in
from logtui.diagnosis.scoring.output import MAX_LINES, Output
from logtui.diagnosis.scoring.scorer import Question, evidence, score
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind, Status
from logtui.model.tree import Tree
from logtui.parsers.errors.blocks.messages import fit, led_to, says_why, undecorated
from logtui.parsers.errors.blocks.wordings import ADVICE, Force, passes_on
from logtui.parsers.errors.signatures.matching import read_message
from logtui.parsers.text.likeness import message_shape

# From this chance, the cause is no guess. docs/causes.md has how often it is then right.
SURE = 0.93
RIVALS = 2
# Of many failed steps or files, the first and the last few are searched.
MAX_SEARCHED = 8
# Likewise, of the errors that parsers have found in one of them.
MAX_REPORTED = 60
# Lines this close together are one place on the screen.
SAME_PLACE = 2
NEIGHBOURS_SHARE = 0.2  # of the best one's chance

T = TypeVar("T")

_ONLY_RESULTS = (kinds.EXIT_CODE, kinds.EXIT_STATUS, kinds.GAVE_UP, kinds.FAILED)


class Ranking(NamedTuple):
    leading: list[FailureLine]  # the cause, and its rivals if it is a guess
    of_other_steps: list[FailureLine]  # the likeliest reason of each other failed step
    findings: list[FailureLine]  # all of a linter's, where the cause is one of them


def choose(places: Places, units: list[int], failures: list[FailureLine]) -> Ranking:
    """`units` are the failed steps, or the jobs and sources that have none.

    `failures` are those that parsers found, the foremost first.
    """
    if failures and failures[0].weight >= weights.CONFIGURED:
        return Ranking(failures[:1], [], [])
    scored = score(Question.REASON, _candidates(places, units, failures))
    if not scored:
        return Ranking([], [], [])
    # A linter's findings are one reason, which begins at the first.
    alike = (each for each in scored if _are_findings(scored[0], each))
    best, *others = _distinct([min(alike, key=lambda each: each.head, default=scored[0]), *scored])
    chance = sum(each.chance for each in scored if _are_akin(best, each))
    guess = chance < SURE or best.kind == kinds.UNSTATED
    cause = _failure(best, guess)
    if others and _completes(best, others[0]):
        cause = cause._replace(message=fit([cause.message, others[0].message], "; "))
    rivals = [_failure(each, True) for each in others if guess and _is_a_rival(best, each)]
    by_unit = {each.output.group: each for each in reversed([best, *others])}
    rest = (by_unit[unit] for unit in units if by_unit.get(unit, best) is not best)
    of_other_steps = [_failure(each, guess=not each.reported) for each in rest]
    return Ranking([cause, *rivals[:RIVALS]], of_other_steps, _findings_like(best))


def reason_within(
    places: Places, group: int, lines: range, only: Callable[[int], bool]
) -> FailureLine | None:
    """The likeliest error that says why, among some of a group's lines."""
    found = filter(_is_a_reason, candidates_in(Output(places, group, lines.stop, len(lines), only)))
    return next((_failure(best, True) for best in score(Question.REASON, list(found))), None)


def _is_a_reason(candidate: Candidate) -> bool:
    if candidate.wording.kind == kinds.TEST_FAILURE and not candidate.has_inner_reason:
        return False  # only a test's name
    worded = candidate.wording.force >= Force.LIKELY or says_why(candidate.text)
    return worded and not candidate.is_vague and not candidate.passes_on


def _candidates(places: Places, units: list[int], failures: list[FailureLine]) -> list[Candidate]:
    tree = places.tree
    by_unit: defaultdict[int, list[FailureLine]] = defaultdict(list)
    for failure in failures:
        by_unit[places[failure.group].unit].append(failure)
    # Sources without steps, such as the logs of a job's ranks, explain each other.
    if failures and failures[0].role is not Role.WRAPPER:
        foremost = places[failures[0].group].unit
        if tree.kind(foremost) is Kind.SOURCE and not places[foremost].excused:
            units = [foremost, *(unit for unit in units if tree.kind(unit) is not Kind.SOURCE)]
    searched = _first_and_last(units, MAX_SEARCHED)
    searched += [step for unit in searched for step in _step_before(tree, unit)]
    searched += [unit for unit in by_unit if places[unit].excused]
    found = [each for unit in searched for each in _in_unit(places, unit, by_unit[unit])]
    failed_steps = list(filter(places.is_step, units))
    for candidate in found:
        candidate.failed_steps = failed_steps
    return found


def _in_unit(places: Places, unit: int, failures: list[FailureLine]) -> list[Candidate]:
    exits = [f.line for f in failures if f.kind == kinds.EXIT_CODE and f.group == unit]
    stop = min([places.tree.stops.get(unit, len(places.tree.lines)), *exits])
    failures = [f for f in failures if f.role is not Role.WRAPPER or f.kind not in _ONLY_RESULTS]
    stated = candidates_in(Output(places, unit, stop, 0), failures[:1])
    if stated and _is_settled(places, failures, stated[0].message):
        return stated
    found = candidates_in(Output(places, unit, stop), _first_and_last(failures, MAX_REPORTED))
    if any(failure.role is not Role.WRAPPER for failure in failures):
        found = [each for each in found if each.kind != kinds.UNSTATED]
    return [c for c in found if c.reported or not (c.wording.kind == kinds.GAVE_UP and c.passes_on)]


def _is_settled(places: Places, failures: list[FailureLine], reason: str) -> bool:
    """Whether a test runner has said what failed, or the processes of a job have been compared."""
    first = failures[0]
    of_a_test = first.kind in (kinds.TEST_FAILURE, kinds.FAILED) and first.role is Role.CAUSE
    if of_a_test or any(places[f.group].test for f in failures):
        # Unless it only says that a process failed, whose output may lie outside the test's.
        return not passes_on(reason)
    if first.ranks or first.copies or first.table or first.guess or first.role is Role.SYMPTOM:
        return True
    matches = (read_message(failure.message) for failure in _first_and_last(failures, MAX_REPORTED))
    return any(match and match.signature.is_of_the_job for match in matches)


def _first_and_last(items: list[T], most: int) -> list[T]:
    half = most // 2
    return items[:half] + items[half:][-half:]


def _step_before(tree: Tree, unit: int) -> list[int]:
    """Buildkite and Jenkins do not say which step failed: the last may be a script's clean-up."""
    steps = tree.of_kind(Kind.STEP)
    before = steps[steps < unit][-1:].tolist() if tree.kind(unit) is Kind.STEP else []
    siblings = (step for step in before if tree.parent(step) == tree.parent(unit))
    return [step for step in siblings if tree.status(step) is Status.NONE]


def _distinct(scored: list[Candidate]) -> list[Candidate]:
    """The best of each outermost block, and of each message."""
    seen: set[object] = set()
    kept = []
    for each in scored:
        keys = {each.outermost, each.line, message_shape(each.message)}
        if seen.isdisjoint(keys):
            kept.append(each)
        seen |= keys
    return kept


def _is_a_rival(best: Candidate, other: Candidate) -> bool:
    only_advises = ADVICE in other.doubts and not says_why(other.text)
    return other.kind != kinds.UNSTATED and not only_advises and not _are_akin(best, other)


def _completes(best: Candidate, other: Candidate) -> bool:
    """Two likely errors on neighbouring lines are one report, and either may hold the reason."""
    near = best.head - SAME_PLACE <= other.head <= best.last + SAME_PLACE
    likely = other.chance >= best.chance * NEIGHBOURS_SHARE and other.is_telling
    return near and likely and other.wording is not best.wording and not best.reported


def _are_akin(best: Candidate, other: Candidate) -> bool:
    """Whether to choose the other would come to the same."""
    if best.outermost is other.outermost or abs(best.line - other.line) <= SAME_PLACE:
        return True
    return message_shape(best.message) == message_shape(other.message) or _are_findings(best, other)


def _are_findings(one: Candidate, other: Candidate) -> bool:
    """Whether both are complaints about places in files, from one run of one tool."""
    if one.wording.kind != kinds.DIAGNOSTIC or min(one.force, other.force) < Force.LIKELY:
        return False
    alike = one.output is other.output and one.wording is other.wording and one.kind == other.kind
    return alike and not one.output.endings.between(*sorted((one.head, other.head)))


def _findings_like(first: Candidate) -> list[FailureLine]:
    if first.reported or not _are_findings(first, first):
        return []
    return [
        _found(first.output.tree, line, text.strip(), kinds.DIAGNOSTIC)
        for line, text, wording in first.output.printed
        if wording is first.wording and line > first.head and not _is_a_note(first, text)
    ]


def _is_a_note(first: Candidate, text: str) -> bool:
    """Go indents `other declaration of f` under its error, and others write `note:`."""
    return ": note: " in text or (text[:1].isspace() and not first.text[:1].isspace())


def _found(tree: Tree, line: int, message: str, kind: str) -> FailureLine:
    return FailureLine(line, message, kind, weight=weights.NO_REASON, group=tree.owner(line))


def as_failure(candidate: Candidate) -> FailureLine:
    tree, outer, message = candidate.output.tree, candidate.outer, candidate.message
    if candidate.reported:
        return candidate.reported._replace(line=candidate.line, message=message)
    if outer and (outer.reported or outer.force >= Force.LIKELY):
        if message in outer.message:
            return as_failure(outer)
        message = led_to(message, undecorated(outer.text.strip().removeprefix("##[error]")))
    ranks = tuple({tree.speakers.rank_of_line(candidate.line)} - {NO_RANK})
    return _found(tree, candidate.line, message, candidate.kind)._replace(ranks=ranks)


def _failure(scored: Candidate, guess: bool) -> FailureLine:
    failure, output = as_failure(scored), scored.output
    if failure.kind == kinds.UNSTATED:
        cut = output.start > output.tree.first(output.group)
        where = f" in the last {MAX_LINES:,} lines" if cut else ""
        why = f"No reason was found{where}: this is only the last output before the failure."
        return failure._replace(evidence=why, guess=True)
    if not scored.reported:
        failure = failure._replace(evidence=evidence(scored))
    unexplained = failure.kind == kinds.FAILED and failure.weight == weights.NO_REASON
    return failure._replace(guess=guess or failure.guess or unexplained)
