"""Chooses a failed job's cause. Facts say where to look, and the scorer chooses what is there."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from logtui.diagnosis.places import Places
from logtui.diagnosis.scoring.candidates import Candidate, candidates_in
from logtui.diagnosis.scoring.output import MAX_LINES, Output
from logtui.diagnosis.scoring.scorer import Question, Scored, score
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind, Status
from logtui.model.tree import Tree
from logtui.parsers.errors.blocks.block import led_to, read_block
from logtui.parsers.errors.blocks.shortening import fit, undecorated
from logtui.parsers.errors.blocks.vagueness import says_why
from logtui.parsers.errors.blocks.wordings import ADVICE, NEUTRAL, Force, passes_on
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


def choose(tree: Tree, places: Places, units: list[int], failures: list[FailureLine]) -> Ranking:
    """`units` are the failed steps, or the jobs and sources that have none.

    `failures` are those that parsers found, the foremost first.
    """
    if failures and failures[0].weight >= weights.CONFIGURED:
        return Ranking(failures[:1], [], [])
    scored = score(Question.REASON, list(_candidates(tree, places, units, failures)))
    if not scored:
        return Ranking([], [], [])
    # A linter's findings are one reason, which begins at the first.
    alike = (each for each in scored if _are_findings(scored[0].candidate, each.candidate))
    first = min(alike, key=lambda each: each.candidate.block.head, default=scored[0])
    best, *others = _distinct([first, *scored])
    chance = sum(each.chance for each in scored if _are_akin(best.candidate, each.candidate))
    guess = chance < SURE or _kind(best.candidate) == kinds.UNSTATED
    apart = (each for each in others if not _are_akin(best.candidate, each.candidate))
    rivals = [each for each in apart if _is_a_rival(each.candidate)][:RIVALS]
    leading = [
        _with_neighbour(_failure(best, guess), best, others),
        *(_failure(rival, True) for rival in rivals if guess),
    ]
    by_unit = {each.candidate.output.group: each for each in reversed([best, *others])}
    rest = (by_unit[unit] for unit in units if by_unit.get(unit, best) is not best)
    of_other_steps = [_failure(each, not each.candidate.reported) for each in rest]
    return Ranking(leading, of_other_steps, _findings_like(best.candidate))


def reason_within(
    tree: Tree, places: Places, group: int, lines: range, only: Callable[[int], bool]
) -> FailureLine | None:
    """The likeliest error that says why, among some of a group's lines."""
    found = candidates_in(Output(tree, places, group, lines.stop, len(lines), only))
    telling = [each for each in found if _is_a_reason(each)]
    return next((_failure(best, True) for best in score(Question.REASON, telling)), None)


def _is_a_reason(candidate: Candidate) -> bool:
    if candidate.wording.kind == kinds.TEST_FAILURE and not candidate.has_inner_reason:
        return False  # only a test's name
    worded = candidate.wording.force >= Force.LIKELY or says_why(candidate.text)
    return worded and not candidate.is_vague and not candidate.passes_on


def _candidates(
    tree: Tree, places: Places, units: list[int], failures: list[FailureLine]
) -> Iterator[Candidate]:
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
    failed_steps = [unit for unit in units if places.is_step(unit)]
    for unit in searched:
        for candidate in _in_unit(tree, places, unit, by_unit[unit]):
            candidate.failed_steps = failed_steps
            yield candidate


def _in_unit(tree: Tree, places: Places, unit: int, failures: list[FailureLine]) -> list[Candidate]:
    exits = [f.line for f in failures if f.kind == kinds.EXIT_CODE and f.group == unit]
    stop = min([tree.stops.get(unit, len(tree.lines)), *exits])
    failures = [f for f in failures if f.role is not Role.WRAPPER or f.kind not in _ONLY_RESULTS]
    if failures and _is_settled(tree, places, failures):
        return candidates_in(Output(tree, places, unit, stop, 0), failures[:1])
    found = candidates_in(Output(tree, places, unit, stop), _first_and_last(failures, MAX_REPORTED))
    explained = any(failure.role is not Role.WRAPPER for failure in failures)

    def may_be_it(candidate: Candidate) -> bool:
        if candidate.reported:
            return True
        if candidate.wording.kind == kinds.GAVE_UP and candidate.passes_on:
            return False
        return not explained or _kind(candidate) != kinds.UNSTATED

    return list(filter(may_be_it, found))


def _is_settled(tree: Tree, places: Places, failures: list[FailureLine]) -> bool:
    """Whether a test runner has said what failed, or the processes of a job have been compared."""
    first = failures[0]
    of_a_test = first.kind in (kinds.TEST_FAILURE, kinds.FAILED) and first.role is Role.CAUSE
    if of_a_test or any(places[f.group].test for f in failures):
        # Unless it only says that a process failed, whose output may lie outside the test's.
        return not passes_on(read_block(tree, first).message)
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


def _is_a_rival(candidate: Candidate) -> bool:
    only_advises = ADVICE in candidate.doubts and not says_why(candidate.text)
    return _kind(candidate) != kinds.UNSTATED and not only_advises


def _with_neighbour(failure: FailureLine, best: Scored, others: list[Scored]) -> FailureLine:
    """Two likely errors on neighbouring lines are one report, and either may hold the reason."""
    block = best.candidate.block
    for other in others[:1]:
        near = block.head - SAME_PLACE <= other.candidate.block.head <= block.last + SAME_PLACE
        likely = other.chance >= best.chance * NEIGHBOURS_SHARE and other.candidate.is_telling
        same_sort = other.candidate.wording is best.candidate.wording
        if near and likely and not same_sort and not best.candidate.reported:
            return failure._replace(
                message=fit([failure.message, other.candidate.block.message], "; ")
            )
    return failure


def _are_akin(best: Candidate, other: Candidate) -> bool:
    """Whether to choose the other would come to the same."""
    if best.outermost is other.outermost or abs(best.block.line - other.block.line) <= SAME_PLACE:
        return True
    same = message_shape(best.block.message) == message_shape(other.block.message)
    return same or _are_findings(best, other)


def _are_findings(one: Candidate, other: Candidate) -> bool:
    """Whether both are complaints about places in files, from one run of one tool."""
    alike = (
        one.output is other.output and one.wording is other.wording and _kind(one) == _kind(other)
    )
    if (
        not alike
        or one.wording.kind != kinds.DIAGNOSTIC
        or min(one.force, other.force) < Force.LIKELY
    ):
        return False
    return not one.output.endings.between(*sorted((one.block.head, other.block.head)))


def _findings_like(first: Candidate) -> list[FailureLine]:
    if first.reported or not _are_findings(first, first):
        return []
    owner = first.output.tree.owner
    return [
        FailureLine(
            line, text.strip(), kinds.DIAGNOSTIC, weight=weights.NO_REASON, group=owner(line)
        )
        for line, text, wording in first.output.printed
        if wording is first.wording and line > first.block.head and not _is_a_note(first, text)
    ]


def _is_a_note(first: Candidate, text: str) -> bool:
    """Go indents `other declaration of f` under its error, and others write `note:`."""
    return ": note: " in text or (text[:1].isspace() and not first.text[:1].isspace())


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
    if outer and (outer.reported or outer.force >= Force.LIKELY):
        if message in outer.block.message:
            return as_failure(outer)
        message = led_to(message, undecorated(outer.text.strip().removeprefix("##[error]")))
    tree = candidate.output.tree
    ranks = tuple({tree.speakers.rank_of_line(block.line)} - {NO_RANK})
    failure = FailureLine(block.line, message, _kind(candidate), weight=weights.NO_REASON)
    return failure._replace(group=tree.owner(block.line), ranks=ranks)


def _failure(scored: Scored, guess: bool) -> FailureLine:
    failure = as_failure(scored.candidate)
    if failure.kind == kinds.UNSTATED:
        cut = scored.candidate.output.is_cut
        where = f" in the last {MAX_LINES:,} lines" if cut else ""
        evidence = f"No reason was found{where}: this is only the last output before the failure."
        return failure._replace(evidence=evidence, guess=True)
    if not scored.candidate.reported:
        failure = failure._replace(evidence=scored.evidence)
    unexplained = failure.kind == kinds.FAILED and failure.weight == weights.NO_REASON
    return failure._replace(guess=guess or failure.guess or unexplained)
