"""How output ends where nothing states its result: in an error, in a stated success, or neither."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from logtui.diagnosis.places import Places
from logtui.diagnosis.progress import AFTER_DEATH, is_harmless, shows_progress
from logtui.diagnosis.scoring.candidates import Candidate, candidates_in
from logtui.diagnosis.scoring.output import Output
from logtui.diagnosis.scoring.scorer import Question, score
from logtui.model import kinds, weights
from logtui.model.failure import MAX_MESSAGE, FailureLine, Role
from logtui.model.slicing import paced
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.blocks import wordings
from logtui.parsers.errors.blocks.printed import Printed, without_prefixes
from logtui.parsers.errors.blocks.wordings import BUILD_FAILED, MAX_READ, NEUTRAL, Force
from logtui.parsers.errors.signatures.matching import spotted
from logtui.parsers.errors.signatures.schedulers import REPORTS
from logtui.parsers.text.likeness import message_shape
from logtui.parsers.text.patterns import lazy, linear

# From these chances of failure, a job does not count as passed; has failed; and has failed even
# though it is still running or its command exited with 0.
DOUBTFUL, LIKELY, PLAIN = 0.3, 0.5, 0.8
# The error that ended a job is followed by its frames, by clean-up, or by a buffer of stdout.
LAST_LINES = 1000
# A build tool prints its times and totals after its result.
LINES_AFTER_SUCCESS = 4
LINES_AFTER_GIVING_UP = 20  # with advice, too
# More lines than this after a launcher's success are other work, whose end is not known.
MAX_EPILOGUE = 100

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
_WORLD_SIZE = lazy(r"\] dist_world_size=(\d{1,7})")
# `tool: some words`, or a place in a file.
_COMPLAINT = lazy(r"^[a-z][\w./-]{1,80}+: [A-Za-z'\"./]\S*+ \S++ \S|\bline \d")


class LastError(NamedTuple):
    line: int
    text: str
    survived: bool  # the job is seen to go on after it
    times: int  # of the lines that say the same but for their numbers


def chance_of_failure(
    places: Places, group: int, stop: int, skipped: Collection[int], with_ignored: bool
) -> float:
    """That the output of a group before `stop` ends in failure. No line of `skipped` counts."""
    tree = places.tree
    start = max(tree.first(group), stop - LAST_LINES)
    if not linear(_ALARM)(b"\n".join(raw[:2000] for raw in tree.lines.raws(start, stop))):
        return 0
    traces = {tree.owner(line) for line in skipped if start <= line < stop}
    traces = {owner for owner in traces if tree.kind(owner) is Kind.BLOCK}

    def is_excused(each: Candidate) -> bool:
        judged = each.head in skipped or tree.owner(each.head) in traces
        return judged or is_harmless(each.text) or bool(AFTER_DEATH.match(each.text))

    output = Output(places, group, stop, LAST_LINES, with_ignored=with_ignored)
    found = [c for c in candidates_in(output) if not is_excused(c) and not is_excused(c.outermost)]
    found = [c for c in found if c.wording is not NEUTRAL and c.head >= output.last_pass]
    return sum(each.chance for each in score(Question.ENDING, found))


def chances_of_failure(
    places: Places, sources: list[int], reported: list[FailureLine], with_ignored: bool = False
) -> Iterator[float]:
    """For each source. Whether the job outlived a traceback or a signature is already known."""
    tree = places.tree
    judged = {f.line for f in paced(reported) if f.kind in (kinds.EXCEPTION, kinds.ERROR_RECORD)}
    # A script's status is that of its last command, whatever failed just before it. So the output
    # ends where a scheduler begins to say that all went well.
    reports: dict[int, int] = {}
    for failure, match in spotted(reported):
        if match.signature.is_of_the_job or not match.signature.fatal:
            judged.add(failure.line)
        if match.signature.kind == kinds.SUCCEEDED and match.signature in REPORTS:
            reports[tree.owner(failure.line)] = failure.line
        elif match.signature.kind in (kinds.OUTPUT_FOLLOWS, kinds.LAUNCH):
            reports.clear()
    for source in sources:
        stop = reports.get(source) or tree.stops.get(source, len(tree.lines))
        yield chance_of_failure(places, source, stop, judged, with_ignored)


def build_succeeds(places: Places, source: int) -> bool:
    """Whether a build tool's word of success is the last thing that the source says."""
    last = Output(places, source, most=4 * LINES_AFTER_SUCCESS).printed
    last = [each for each in last if any(map(str.isalnum, each.text))][-LINES_AFTER_SUCCESS - 1 :]
    for each in reversed(last):
        if _SUCCEEDED.match(each.text):
            return not Output(places, source).endings
        if may_complain(each):
            break
    return False


def launch_succeeds(tree: Tree, reported: list[FailureLine]) -> bool:
    """Whether a launcher or a scheduler says that the job's last launch ended well."""
    awaited, said, said_before_output = 0, -1, False
    for failure, match in spotted(reported):
        if match.signature.kind == kinds.OUTPUT_FOLLOWS:
            said_before_output, said = said >= 0, -1
        elif match.signature.kind == kinds.LAUNCH:
            size = _WORLD_SIZE.search(failure.message)
            awaited, said = int(size[1]) if size else 0, -1
        elif match.signature.kind == kinds.SUCCEEDED:
            if match.pid is not None:
                awaited -= 1
            # DeepSpeed speaks of each process, and the others may yet hang.
            said = failure.line if match.pid is None or not awaited else said
    if said < 0 or len(tree.lines) - said > MAX_EPILOGUE:
        return said_before_output
    after = tree.lines.texts(said + 1, len(tree.lines))
    return not any(shows_progress(text[:MAX_MESSAGE]) for text in after)


def may_complain(printed: Printed) -> bool:
    """Whether a line after a good ending could be the next command's error, in any words."""
    text = printed.text[:MAX_READ]
    if not wordings.is_message(text) or wordings.doubts_about(text):
        return False
    return printed.wording is not NEUTRAL or bool(_COMPLAINT.search(text))


def giving_up(tree: Tree, source: int) -> FailureLine | None:
    """The line with which a build tool gives up, if the source ends in one."""
    stop = tree.stops.get(source, len(tree.lines))
    for line in reversed(range(max(tree.first(source), stop - LINES_AFTER_GIVING_UP), stop)):
        text = without_prefixes(tree.lines.text(line)[:MAX_READ])
        if wordings.wording_of(text) is BUILD_FAILED and source in tree.path(tree.owner(line)):
            failure = FailureLine(line, text.strip(), kinds.GAVE_UP, Role.WRAPPER, weights.GAVE_UP)
            return failure._replace(group=tree.owner(line))
    return None


def last_errors(tree: Tree) -> list[LastError]:
    """Where to look in a log with no verdict: the last error of each wording, the latest first."""
    output = Output(Places(tree), ROOT)
    errors = {c.line: c.text.strip() for c in candidates_in(output) if c.force is Force.PLAIN}
    stated = (f for f in paced(tree.candidates) if f.kind == kinds.EXCEPTION or f.proof)
    errors |= {failure.line: failure.message for failure in stated}
    good = {*output.progress, *output.closing_words, *output.successes, *output.next_commands}
    went_on = max(good - errors.keys(), default=-1)
    found: dict[str, LastError] = {}
    for line, text in paced(sorted(errors.items())):
        shape = message_shape(text)
        times = found.pop(shape).times if shape in found else 0
        found[shape] = LastError(line, text, line < went_on, times + 1)
    return list(reversed(found.values()))
