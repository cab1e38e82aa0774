"""The reason that was printed apart from its failure: by a child process, or by an earlier try.

cp: cannot stat 'jam.txt'                        try 3 failed: the quota is used up
CalledProcessError: Command 'cp' returned 1      Upload failed after 3 attempts
"""

from collections.abc import Iterator

from logtui.diagnosis import evidence
from logtui.diagnosis.guess import guess
from logtui.diagnosis.places import Places
from logtui.diagnosis.recovered.signs import shows_progress
from logtui.diagnosis.vagueness import gave_up, is_stock, is_vague, reports_another, says_why
from logtui.model import kinds, weights
from logtui.model.failure import MAX_MESSAGE, FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures.matching import read
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

# A child's output, or an earlier attempt's, is taken for the reason from this far away.
MAX_DISTANCE = 150
MAX_REPORT = 2000
# From this near, it is taken with less evidence than a guess needs.
NEAR, NEAR_POINTS = 12, 4.5
# From this near, a plain sentence will do.
RIGHT_ABOVE = 3

_RAISED = lazy(r"[\w.]{1,200}(?:Error|Exception)(?:: \w|\(['\"])")
_SENTENCE = lazy(r"[A-Za-z]{2} \S++ \S")
_TRAILER = lazy(r":\d++: \w++$")  # of a traceback of pytest's
_FAILED_TRY = lazy(r"(?i)(?=.*\b(?:attempt|retry|try\b)).*\b(?:fail|error)\w*+[^:]{0,60}+: \w++ \w")


def points_of(words: str) -> float:
    """The general evidence that a line is an error, with more for one that says why."""
    reading = evidence.read(words[: evidence.MAX_READ])
    return (reading.points if reading else 0) + says_why(words) - is_vague(words)


def is_reason(words: str) -> bool:
    if _RAISED.match(words):
        return not is_vague(words)
    # One point is for saying why: with no more, it is a plain sentence that nothing speaks against.
    points = points_of(words)
    return says_why(words) and (points >= NEAR_POINTS or (points == 1 and words.count(" ") > 4))


def errors_before(tree: Tree, places: Places, failure: FailureLine) -> Iterator[FailureLine]:
    """In its test's output, or just before it. The likeliest come first."""
    message, place = failure.message, places[failure.group]
    another = reports_another(message)
    vague = is_vague(message) and not is_stock(message) and place.test is None
    if failure.kind == kinds.MPI_ABORT:
        yield from _last_sentence(tree, failure)
    # A failed test's name may say anything.
    if failure.role is not Role.CAUSE or failure.kind == kinds.TEST_FAILURE:
        return
    # Of a rank's failures only an exception can be about a child: its last words were searched.
    wanted = another and failure.kind == kinds.EXCEPTION if failure.ranks else another or vague
    if not wanted or failure.weight >= weights.ROOT_CAUSE or (not another and read(message)):
        return
    if place.test is None:
        group, start, stop = place.unit, failure.line - MAX_DISTANCE, failure.line
    else:
        group, start, stop = place.test, tree.first(place.test), _end_of_report(tree, failure)
    near = [
        FailureLine(line, body(tree.lines.text(line))[:MAX_MESSAGE].strip(), "error")
        for line in range(stop - 1, max(stop - NEAR - 1, start - 1, -1), -1)
        if places.is_output_of(tree.owner(line), group) and _may_be_its(tree, line, failure)
    ]
    if another or failure.kind == kinds.ANNOTATION:
        for found in guess(tree, places, group, stop):
            sure = another and found.weight >= weights.PLAUSIBLE
            telling = (sure or says_why(found.message)) and not _TRAILER.search(found.message)
            if telling and found.line >= start and _may_be_its(tree, found.line, failure):
                yield found
    least = NEAR_POINTS - another
    yield from (f for f in near if says_why(f.message) and points_of(f.message) >= least)
    if gave_up(message):
        yield from (found for found in near if _FAILED_TRY.match(found.message))
    elif another:
        yield from (found for found in near[:RIGHT_ABOVE] if is_reason(found.message))


def _end_of_report(tree: Tree, failure: FailureLine) -> int:
    """A runner prints a test's output under its traceback, far from the line of its result."""
    test = tree.enclosing(tree.owner(failure.line), Kind.TEST)
    lines = range(failure.line + 1, min(failure.line + MAX_REPORT, len(tree.lines)))
    others = (line for line in lines if tree.enclosing(tree.owner(line), Kind.TEST) != test)
    return next(others, lines.stop)


def _may_be_its(tree: Tree, line: int, failure: FailureLine) -> bool:
    """Not the source that a test's traceback quotes, nor what other ranks said once it had gone."""
    text = body(tree.lines.text(line)[:MAX_MESSAGE])
    in_traceback = line < failure.line and failure.weight >= weights.EARLIER_REASON
    if in_traceback and text.startswith(("    ", ">   ")):
        return False
    if not failure.ranks:
        return True
    return tree.speakers.rank_of_line(line) in (NO_RANK, *failure.ranks) and not read(text)


def _last_sentence(tree: Tree, failure: FailureLine) -> Iterator[FailureLine]:
    """A program says why just before it calls MPI_Abort, in words of its own."""
    first = failure.line - tree.lines.locate(failure.line)[1] + 1
    for line in range(failure.line - 1, max(failure.line - RIGHT_ABOVE, first) - 1, -1):
        text = body(tree.lines.text(line))[:MAX_MESSAGE].strip()
        if any(map(str.isalpha, text)) and _may_be_its(tree, line, failure):
            if _SENTENCE.search(text) and not shows_progress(text.lower()):
                yield FailureLine(line, text, "error")
            return
