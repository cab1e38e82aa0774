"""How output ends where nothing states its result: in an error, in a stated success, or neither."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import NamedTuple

from logtui.diagnosis.places import Places
from logtui.diagnosis.ranks.harmless import AFTER_DEATH, NO_ERROR
from logtui.diagnosis.ranks.stated_success import closing_reports
from logtui.diagnosis.scoring.candidates import Candidate, candidates_in
from logtui.diagnosis.scoring.output import Output
from logtui.diagnosis.scoring.scorer import Question, score
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.blocks.printed import Printed, without_prefixes
from logtui.parsers.errors.blocks.wordings import (
    BUILD_FAILED,
    MAX_READ,
    NEUTRAL,
    Force,
    doubts_about,
    is_message,
    wording_of,
)
from logtui.parsers.errors.signatures.matching import read_message
from logtui.parsers.text.likeness import message_shape
from logtui.parsers.text.patterns import lazy

# From these chances of failure, a job does not count as passed; has failed; and has failed even
# though it is still running or its command exited with 0.
DOUBTFUL, LIKELY, PLAIN = 0.3, 0.5, 0.8
# The error that ended a job is followed by its frames, by clean-up, or by a buffer of stdout.
LAST_LINES = 1000
# A build tool prints its times and totals after its result.
LINES_AFTER_SUCCESS = 4
LINES_AFTER_GIVING_UP = 20  # with advice, too

# An ending in failure has one of these words. It spares a folder of healthy logs a closer look.
_ALARM = (
    r"(?i)error|err[!_]|fail|fatal|exception|panic|abort|kill|segmentation|denied|exit|return code"
    r"|of memory|allocate memory|memory exh|no space|not found|no such|can.?not|can't|could.?n"
    r"|unable|invalid|undefined|\bE: |\*\*\*|✖|✗|✘|❌"
)
_SUCCEEDED = lazy(
    r"(?:\[INFO\] )?BUILD SUCCESS(?:FUL)?\b|\*\* (?:BUILD|TEST|ARCHIVE) SUCCEEDED \*\*"
    r"|Build succeeded\b|Status: successful$"  # MSBuild and sbuild
    r"|(?i:\W*+(?:all (?:\d++ )?tests passed|build (?:completed|finished) successfully)\W*+$)"
)
# `tool: some words`, or a place in a file.
_COMPLAINT = lazy(r"^[a-z][\w./-]{1,80}+: [A-Za-z'\"./]\S*+ \S++ \S|\bline \d")


class LastError(NamedTuple):
    line: int
    text: str
    survived: bool  # the job is seen to go on after it
    times: int  # of the lines that say the same but for their numbers


def chance_of_failure(
    tree: Tree,
    places: Places,
    group: int,
    stop: int,
    skipped: Collection[int] = (),
    with_ignored: bool = False,
) -> float:
    """That the output of a group before `stop` ends in failure. No line of `skipped` counts."""
    start = max(tree.first(group), stop - LAST_LINES)
    if not _alarm()(b"\n".join(raw[:2000] for raw in tree.lines.raws(start, stop))):
        return 0
    traces = {tree.owner(line) for line in skipped if start <= line < stop}
    traces = {owner for owner in traces if tree.kind(owner) is Kind.BLOCK}

    def counts(candidate: Candidate) -> bool:
        heads = candidate, candidate.outermost
        harmless = any(each.search(head.text) for each in (AFTER_DEATH, NO_ERROR) for head in heads)
        lines = [head.block.head for head in heads]
        judged = any(line in skipped or tree.owner(line) in traces for line in lines)
        outlived = candidate.block.head < candidate.output.last_pass
        return candidate.wording is not NEUTRAL and not (harmless or judged or outlived)

    output = Output(tree, places, group, stop, LAST_LINES, with_ignored=with_ignored)
    found = filter(counts, candidates_in(output))
    return sum(each.chance for each in score(Question.ENDING, list(found)))


def chances_of_failure(
    tree: Tree,
    places: Places,
    sources: list[int],
    reported: list[FailureLine],
    with_ignored: bool = False,
) -> Iterator[float]:
    """For each source. Whether the job outlived a traceback or a signature is already known."""
    judged = {failure.line for failure in paced(reported) if _is_judged(failure)}
    # A script's status is that of its last command, whatever failed just before it.
    reports = {tree.owner(report.line): report.line for report in closing_reports(reported)}
    for source in sources:
        stop = reports.get(source) or tree.stops.get(source, len(tree.lines))
        yield chance_of_failure(tree, places, source, stop, judged, with_ignored)


def ends_in_success(tree: Tree, places: Places, source: int) -> bool:
    """Whether a build tool's word of success is the last thing that the source says."""
    stop = tree.stops.get(source, len(tree.lines))
    last = Output(tree, places, source, stop, 4 * LINES_AFTER_SUCCESS).printed
    last = [each for each in last if any(map(str.isalnum, each.text))][-LINES_AFTER_SUCCESS - 1 :]
    for each in reversed(last):
        if _SUCCEEDED.match(each.text):
            return not Output(tree, places, source, stop).endings.lines
        if may_complain(each):
            break
    return False


def may_complain(printed: Printed) -> bool:
    """Whether a line after a good ending could be the next command's error, in any words."""
    text = printed.text[:MAX_READ]
    if not is_message(text) or doubts_about(text):
        return False
    return printed.wording is not NEUTRAL or bool(_COMPLAINT.search(text))


def giving_up(tree: Tree, source: int) -> FailureLine | None:
    """The line with which a build tool gives up, if the source ends in one."""
    stop = tree.stops.get(source, len(tree.lines))
    for line in reversed(range(max(tree.first(source), stop - LINES_AFTER_GIVING_UP), stop)):
        text = without_prefixes(tree.lines.text(line)[:MAX_READ])
        if wording_of(text) is BUILD_FAILED and source in tree.path(tree.owner(line)):
            failure = FailureLine(line, text.strip(), kinds.GAVE_UP, Role.WRAPPER, weights.GAVE_UP)
            return failure._replace(group=tree.owner(line))
    return None


def last_errors(tree: Tree) -> list[LastError]:
    """Where to look in a log with no verdict: the last error of each wording, the latest first."""
    output = Output(tree, Places(tree), ROOT, len(tree.lines))
    errors = {c.block.line: c.text.strip() for c in candidates_in(output) if c.force is Force.PLAIN}
    errors |= {
        f.line: f.message for f in paced(tree.candidates) if f.kind == kinds.EXCEPTION or f.proof
    }
    good = output.progress, output.closing_words, output.successes, output.next_commands
    went_on = max(
        (line for marks in good for line in marks.lines if line not in errors), default=-1
    )
    found: dict[str, LastError] = {}
    for line, text in paced(sorted(errors.items())):
        shape = message_shape(text)
        times = found.pop(shape).times if shape in found else 0
        found[shape] = LastError(line, text, line < went_on, times + 1)
    return list(reversed(found.values()))


def _is_judged(failure: FailureLine) -> bool:
    if failure.kind != kinds.SPOTTED:
        return failure.kind in (kinds.EXCEPTION, kinds.ERROR_RECORD)
    match = read_message(failure.message)
    return match is not None and (match.signature.is_of_the_job or not match.signature.fatal)


@cache
def _alarm() -> Callable[[bytes], object]:
    import re2

    search: Callable[[bytes], object] = re2.compile(_ALARM.encode()).search
    return search
