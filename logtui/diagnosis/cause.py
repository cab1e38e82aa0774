"""Chooses a failed job's cause. Facts say where to look, and the scorer chooses what is there."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

from logtui.diagnosis.places import Places
from logtui.diagnosis.sameness import message_shape
from logtui.diagnosis.scoring.candidates import Candidate, candidates_in
from logtui.diagnosis.scoring.output import MAX_LINES, Output
from logtui.diagnosis.scoring.scorer import Question, Scored, score
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.status import Kind, Status
from logtui.model.tree import Tree
from logtui.parsers.ci.titles import is_housekeeping
from logtui.parsers.errors.blocks.block import led_to
from logtui.parsers.errors.blocks.shortening import undecorated
from logtui.parsers.errors.blocks.vagueness import is_vague, says_why
from logtui.parsers.errors.blocks.wordings import NEUTRAL, Force, passes_on
from logtui.parsers.text.patterns import lazy

# From this chance, the cause is no guess. docs/causes.md has how often it is right.
SURE = 0.8
RIVALS = 2
# Of many failed steps or files, the first and the last few are searched.
MAX_SEARCHED = 8
# Likewise, of the errors that parsers have found in one of them.
MAX_REPORTED = 60
# A test's or a child process's own output is searched this far back.
OWN_LINES = 2000

T = TypeVar("T")


def likeliest(
    tree: Tree, places: Places, units: list[int], failures: list[FailureLine]
) -> list[FailureLine]:
    """The cause, and its rivals if it is a guess.

    `units` are the failed steps, or the jobs and sources that have none. `failures` are those that
    parsers found, the foremost first.
    """
    if failures and failures[0].weight >= weights.CONFIGURED:
        return failures[:1]
    scored = score(Question.REASON, list(_candidates(tree, places, units, failures)))
    if not scored:
        return []
    reasons = _distinct(scored)
    best = scored[0].candidate
    akin = (s for s in scored if _are_akin(best, s.candidate))
    guess = sum(s.chance for s in akin) < SURE or _kind(best) == kinds.UNSTATED
    cause = _failure(scored[0], guess)
    return [cause, *(_failure(each, True) for each in reasons[1 : 1 + RIVALS] if guess)]


def reason_within(tree: Tree, places: Places, group: int, stop: int) -> FailureLine | None:
    """The likeliest error that a group printed before `stop`, if that says why."""
    found = candidates_in(Output(tree, places, group, stop, OWN_LINES))
    telling = [each for each in found if _is_telling(each)]
    return next((_failure(best, True) for best in score(Question.REASON, telling)), None)


def _is_telling(candidate: Candidate) -> bool:
    message = candidate.block.message
    worded = candidate.wording.force >= Force.LIKELY or says_why(message)
    named = candidate.wording.kind == kinds.TEST_FAILURE and not candidate.has_inner_reason
    return worded and not named and not is_vague(message) and not passes_on(message)


def _candidates(
    tree: Tree, places: Places, units: list[int], failures: list[FailureLine]
) -> Iterator[Candidate]:
    by_unit: defaultdict[int, list[FailureLine]] = defaultdict(list)
    for failure in failures:
        by_unit[places[failure.group].unit].append(failure)
    # Sources without steps, such as the logs of a job's ranks, explain each other.
    if failures and tree.kind(first := places[failures[0].group].unit) is Kind.SOURCE:
        if failures[0].role is not Role.WRAPPER:
            units = [first, *(unit for unit in units if tree.kind(unit) is not Kind.SOURCE)]
    searched = _first_and_last(units, MAX_SEARCHED)
    searched += (step for unit in list(searched) for step in _step_before(tree, unit))
    searched += (unit for unit in by_unit if places[unit].excused)
    failed_steps = [unit for unit in units if places.is_step(unit)]
    for unit in searched:
        for candidate in _in_unit(tree, places, unit, by_unit[unit]):
            candidate.failed_steps = failed_steps
            if candidate.reported or candidate.wording.kind != kinds.GAVE_UP or not candidate.passes_on:
                yield candidate


def _in_unit(tree: Tree, places: Places, unit: int, failures: list[FailureLine]) -> list[Candidate]:
    exits = [f.line for f in failures if f.kind == kinds.EXIT_CODE and f.group == unit]
    stop = min([tree.stops.get(unit, len(tree.lines)), *exits])
    failures = [f for f in failures if f.kind not in (kinds.EXIT_CODE, kinds.EXIT_STATUS, kinds.FAILED) or f.role is not Role.WRAPPER]
    if failures and _is_settled(places, failures):
        return candidates_in(Output(tree, places, unit, stop, 0), failures[:1])
    return candidates_in(Output(tree, places, unit, stop), _first_and_last(failures, MAX_REPORTED))


def _first_and_last(items: list[T], most: int) -> list[T]:
    half = most // 2
    return items[:half] + items[half:][-half:]


def _is_settled(places: Places, failures: list[FailureLine]) -> bool:
    """Whether a test runner, or the comparison of a job's ranks, has said what failed."""
    first = failures[0]
    of_ranks = bool(first.ranks or first.copies or first.table)
    return of_ranks or any(places[failure.group].test is not None for failure in failures)


def _step_before(tree: Tree, unit: int) -> list[int]:
    """Buildkite and Jenkins do not say which step failed: the last may be a script's clean-up."""
    steps = tree.of_kind(Kind.STEP)
    before = steps[steps < unit][-1:].tolist() if tree.kind(unit) is Kind.STEP else []
    siblings = (step for step in before if tree.parent(step) == tree.parent(unit))
    return [step for step in siblings if tree.status(step) is Status.NONE]


def _distinct(scored: list[Scored]) -> list[Scored]:
    """The best of each outermost block, and of each message."""
    seen: set[object] = set()
    kept = []
    for each in scored:
        block = each.candidate.block
        keys = {each.candidate.outermost, block.line, message_shape(block.message)}
        if seen.isdisjoint(keys):
            kept.append(each)
        seen |= keys
    return kept


def _are_akin(best: Candidate, other: Candidate) -> bool:
    """Whether to choose the other would come to much the same: one more error of the same tool."""
    if best.outermost is other.outermost or abs(best.block.line - other.block.line) <= 2:
        return True
    return message_shape(best.block.message) == message_shape(other.block.message)


def _kind(candidate: Candidate) -> str:
    if candidate.reported:
        return candidate.reported.kind
    if candidate.wording is NEUTRAL and not says_why(candidate.block.message):
        return kinds.UNSTATED
    return "error" if candidate.wording.kind == kinds.GAVE_UP else candidate.wording.kind


def as_failure(candidate: Candidate) -> FailureLine:
    block, outer = candidate.block, candidate.outer
    if candidate.reported:
        return candidate.reported._replace(line=block.line, message=block.message)
    message = block.message
    if outer and outer.force is Force.PLAIN:
        message = led_to(message, undecorated(outer.text.strip()))
    return FailureLine(block.line, message, _kind(candidate), group=candidate.output.tree.owner(block.line))


def _failure(scored: Scored, guess: bool) -> FailureLine:
    failure = as_failure(scored.candidate)._replace(guess=guess)
    if scored.candidate.reported:
        return failure
    if failure.kind != kinds.UNSTATED:
        evidence = f"It {', '.join(scored.strongest[:3])}."
    elif scored.candidate.output.is_cut:
        evidence = f"No reason was found in the last {MAX_LINES:,} lines before the failure."
    else:
        evidence = "No reason was found: this is only the last output before the failure."
    return failure._replace(evidence=evidence)
