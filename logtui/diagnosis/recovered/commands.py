"""Errors that a build or a script went on from."""

from enum import Enum, auto
from itertools import dropwhile

from logtui.diagnosis.claims import GIVING_UP, PLAIN_ERROR
from logtui.diagnosis.evidence import MAX_READ, read, unlabelled, unnumbered
from logtui.diagnosis.output import output_of
from logtui.diagnosis.places import Places
from logtui.diagnosis.recovered.signs import forgives, moves_on, recovers, shows_progress
from logtui.diagnosis.vagueness import says_why
from logtui.model import kinds, weights
from logtui.model.arrays import slices
from logtui.model.failure import FailureLine, Origin
from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import ROOT, Tree

# What tools print after giving up: advice, statistics, the rest of a parallel build.
LAST_LINES = 100
# An earlier copy of an error is looked for in this many lines.
ROUTINE_LINES = 1000
# A command's own ending is this long, and comes this far after an error that it only logged.
ENDING_LINES, AFTER_LOGGED = 8, 20

_DOUBTFUL = (kinds.COMPILE_ERROR, kinds.LINK_ERROR, kinds.EXCEPTION, kinds.ERROR_RECORD)
_RECOVERED = "Probably not the cause: a build or an installation succeeds after it."
_OUTLIVED = "Probably not the cause: the command goes on, and ends in another error."


class Survival(Enum):
    UNSEEN = auto()
    WENT_ON = auto()  # the next line says "ignoring", or a later one is the next command's
    RECOVERED = auto()  # a build or an installation succeeds afterwards


class Sequel:
    """What the rest of a command's output shows about each of its lines."""

    def __init__(self, tree: Tree, output: list[tuple[int, str]], stop: int) -> None:
        self._output = output
        self._recovered = max((line for line, text in output if recovers(text)), default=-1)
        moved_on = (line for line, text in output if moves_on(text))
        self._moved_on = max([_last_green_run(tree, stop), *moved_on])

    def survival(self, index: int, kind: str) -> Survival:
        """Of the error of this kind at an index of the output."""
        line = self._output[index][0]
        if line < self._recovered and kind != kinds.TEST_FAILURE:
            return Survival.RECOVERED
        # A failed test, or a linter's finding, may fail the script only at its end.
        if line < self._moved_on and kind not in (kinds.TEST_FAILURE, kinds.DIAGNOSTIC):
            return Survival.WENT_ON
        forgiven = any(forgives(text) for _, text in self._output[index + 1 : index + 2])
        return Survival.WENT_ON if forgiven else Survival.UNSEEN


def doubt_the_survived(
    tree: Tree, places: Places, unit: int, failures: list[FailureLine]
) -> list[FailureLine]:
    """An optional extension may fail to compile in an installation that then succeeds."""
    doubtful = [
        index
        for index, failure in enumerate(failures)
        if failure.kind in _DOUBTFUL and not failure.proof and _lies_loose(tree, failure, unit)
    ]
    if not doubtful:
        return failures
    output = list(output_of(tree, places, unit, tree.stops.get(unit, len(tree.lines))))
    recovered = max((line for line, text in output if recovers(text)), default=-1)
    recovered = recovered if tree.kind(unit) is Kind.STEP else -1
    outlived = _is_outlived([failures[index] for index in doubtful], output)
    failures = failures.copy()
    for index in doubtful:
        if outlived or failures[index].line < recovered:
            why = _OUTLIVED if outlived else _RECOVERED
            failures[index] = failures[index]._replace(weight=weights.WEAKEST_GUESS, evidence=why)
    return failures


def _is_outlived(errors: list[FailureLine], output: list[tuple[int, str]]) -> bool:
    """Whether the command went on well past all of them, to end in a reason of another sort."""
    if any(error.origin is Origin.INTERPRETER or error.ranks for error in errors):
        return False  # it may have been a server, which the rest could not do without
    last = max(errors, key=lambda error: error.line)
    after = [text for line, text in output if line > last.line and text.strip()]
    logged = last.kind in (kinds.EXCEPTION, kinds.ERROR_RECORD)
    if len(after) < ENDING_LINES + (AFTER_LOGGED if logged else LAST_LINES):
        return False
    between = (read(text) for text in after[:-ENDING_LINES])
    if any(reading and reading.claim is GIVING_UP for reading in between):
        return False
    ending = ((read(text), text) for text in after[-ENDING_LINES:])
    return any(r and r.points >= PLAIN_ERROR and says_why(text) for r, text in ending)


def is_final(tree: Tree, found: list[FailureLine]) -> bool:
    """Whether nothing makes good the errors of a build, in a log that has no verdict."""
    last = found[-1]
    source = tree.enclosing(tree.owner(last.line), Kind.SOURCE) or 0
    stop = tree.stops.get(source, len(tree.lines))
    if last_pass(tree, stop) > last.line:
        return False
    after_it = tree.lines.texts(max(last.line, stop - LAST_LINES), stop)
    if any(recovers(unlabelled(text[:MAX_READ])) for text in after_it):
        return False
    seen = {failure.kind for failure in found}
    confirmed = kinds.GAVE_UP in seen and len(seen) > 1
    after = tree.lines.locate(stop - 1)[1] - tree.lines.locate(last.line)[1]
    return confirmed or after <= LAST_LINES


def last_pass(tree: Tree, stop: int) -> int:
    """The last line before `stop` at which something that passed begins, or -1."""
    last = -1
    for part in slices(tree.size):
        firsts = tree.firsts.array[part][tree.statuses.array[part] == int(Status.PASSED)]
        last = int(firsts[firsts < stop].max(initial=last))
    return last


def is_routine(tree: Tree, places: Places, group: int, line: int) -> bool:
    """Whether the job has made progress after the same error before."""
    *before, (_, error) = output_of(tree, places, group, line + 1, ROUTINE_LINES)
    error = unnumbered(error)
    since = dropwhile(lambda text: unnumbered(text) != error, (text for _, text in before))
    return any(shows_progress(text.lower()) and unnumbered(text) != error for text in since)


def _lies_loose(tree: Tree, failure: FailureLine, unit: int) -> bool:
    """Whether it is in the unit, and in no part of it that is known to have failed."""
    for group in tree.path(failure.group or ROOT):
        if group == unit or tree.status(group) in BAD:
            return group == unit
    return False


def _last_green_run(tree: Tree, stop: int) -> int:
    starts = (tree.first(run) for run in tree.runners if tree.status(run) is Status.PASSED)
    return max((start for start in starts if start < stop), default=-1)
