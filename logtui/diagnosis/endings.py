"""How a log that has no verdict ends: in a failed build, an error, or a stated success."""

from collections import defaultdict
from collections.abc import Callable, Collection

from logtui.diagnosis import evidence
from logtui.diagnosis.claims import ADVICE, GIVING_UP, LIKELY_ERROR, PLAIN_ERROR, TALLY
from logtui.diagnosis.evidence import Reading
from logtui.diagnosis.output import output_of
from logtui.diagnosis.places import Places
from logtui.diagnosis.quoted import is_usage, unquoted
from logtui.diagnosis.ranks.harmless import Seems, only_seems
from logtui.diagnosis.ranks.stated_success import closing_reports
from logtui.diagnosis.recovered import signs
from logtui.diagnosis.recovered.commands import LAST_LINES, is_final, is_routine, last_pass
from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.model.slicing import paced
from logtui.model.status import Kind, Status
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures.matching import read_message
from logtui.parsers.text.layers import TIME
from logtui.parsers.text.patterns import lazy

# How many lines may follow an error that ended the job: clean-up after a tool has given up, the
# body of a plain error, or next to nothing after a record that a program logged.
AFTER_GIVING_UP, AFTER_PLAIN_ERROR, AFTER_RECORD = 60, 30, 3
# Where stdout was saved after stderr, this much may follow an error and the giving up under it.
AFTER_BOTH, BETWEEN_BOTH = 300, 5
# Stack frames do not count as lines, and are looked past this far.
LONG_TRACE = 1000
# A line that only reads like an error is taken for clean-up this soon after progress.
AFTER_WORK = 10
# Each costs a read, again after every append to a live log.
MAX_SOURCES = 64

GUESSED = "Nothing states how the job ended, so the verdict is a guess from its last lines."

_BUILD_KINDS = (kinds.COMPILE_ERROR, kinds.LINK_ERROR, kinds.GAVE_UP)
_RECORD = lazy(rf".{{0,40}}?(?:{TIME}|\bINFO\b)")


def fail_cut_off_groups(tree: Tree) -> None:
    """Where a CI system says nothing of a failure, any error among the last lines shows one."""
    for group, stop in tree.unjudged.items():
        start = max(tree.first(group), stop - LAST_LINES)
        texts = (text[: evidence.MAX_READ] for text in tree.lines.texts(start, stop))
        line = _last_error(unquoted(enumerate(texts, start)), _reach_when_cut_off)
        if line is not None and line >= last_pass(tree, stop):
            for around in tree.path(group):
                if around == group or tree.status(around) is Status.PASSED:
                    tree.set_status(around, Status.FAILED)


def final_build_errors(
    tree: Tree, places: Places, failures: list[FailureLine]
) -> list[FailureLine]:
    """For each source that ends in a failed build, the last line that says so."""
    by_source: defaultdict[int, list[FailureLine]] = defaultdict(list)
    for failure in failures:
        if failure.kind in _BUILD_KINDS and places[failure.group].test is None:
            by_source[tree.lines.locate(failure.line)[0]].append(failure)
    return [found[-1] for found in by_source.values() if is_final(tree, found)]


def ending_in_errors(
    tree: Tree, places: Places, sources: list[int], candidates: list[FailureLine]
) -> list[int]:
    """Those of the sources whose last stretch reads as a failure."""
    # The judge has seen whether the job outlived these, and a traceback's lines go with it.
    judged = {failure.line for failure in paced(candidates) if _is_judged(failure)}
    reports = closing_reports(candidates)
    failed = []
    for source in sources[:MAX_SOURCES]:
        stop = tree.stops.get(source, len(tree.lines))
        # A script's status is that of its last command, whatever failed just before it.
        stop = max((f.line for f in reports if tree.owner(f.line) == source), default=stop)
        output = unquoted(output_of(tree, places, source, stop, AFTER_BOTH))
        if 2 * sum(evidence.is_frame(text) for _, text in output[-LAST_LINES:]) > LAST_LINES:
            output = unquoted(output_of(tree, places, source, stop, LONG_TRACE))
        blocks = {tree.owner(line) for line, _ in output if line in judged}
        blocks = {block for block in blocks if tree.kind(block) is Kind.BLOCK}
        skipped = {line for line, _ in output if line in judged or tree.owner(line) in blocks}
        line = _last_error(output, _reach, skipped)
        if line is None or line <= last_pass(tree, stop):
            continue
        if not is_routine(tree, places, source, line):
            failed.append(source)
    return failed


def _is_judged(failure: FailureLine) -> bool:
    if failure.kind != kinds.SPOTTED:
        return failure.kind in (kinds.EXCEPTION, kinds.ERROR_RECORD)
    reading = read_message(failure.message)
    return reading is not None and not reading.signature.fatal


def _last_error(
    output: list[tuple[int, str]],
    reach: Callable[[Reading, str], int],
    skipped: Collection[int] = (),
) -> int | None:
    """The last error that is within its reach of the end, unless the job went on from it."""
    following = 0
    for index, (line, text) in reversed(list(enumerate(output))):
        seems = only_seems(Seems.ALIVE, text) or only_seems(Seems.ERROR, text)
        if line not in skipped and not seems:
            reading = evidence.read(text)
            lines = reach(reading, text) if reading else 0
            if lines == AFTER_GIVING_UP and _ends_in_an_error(output[:index]):
                lines = AFTER_BOTH
            if reading and following < lines and not _is_clean_up(reading, output[:index]):
                return line
            if not lines and signs.goes_well(evidence.unrelayed(text)):
                break
        following += not evidence.is_frame(text)
    return None


def _ends_in_an_error(before: list[tuple[int, str]]) -> bool:
    readings = (evidence.read(text) for _, text in before[-BETWEEN_BOTH:])
    return any(reading and reading.points >= PLAIN_ERROR for reading in readings)


def _is_clean_up(reading: Reading, before: list[tuple[int, str]]) -> bool:
    worked = any(signs.shows_progress(text.lower()) for _, text in before[-AFTER_WORK:])
    return worked and reading.claim.points == LIKELY_ERROR


def _reach(reading: Reading, text: str) -> int:
    if not _is_sure(reading, text):
        return 0
    if reading.claim is GIVING_UP:
        return AFTER_GIVING_UP
    recorded = bool(_RECORD.match(text))
    if reading.claim.points >= PLAIN_ERROR or (reading.claim is TALLY and "fail" in text.lower()):
        return AFTER_RECORD if recorded else AFTER_PLAIN_ERROR
    if recorded or not (reading.claim is TALLY or reading.claim.points >= LIKELY_ERROR):
        return 0
    speaker = text.partition(": ")[0].strip()
    if " " not in speaker and not speaker[:1].isupper():  # a tool's name
        return AFTER_RECORD
    # A sentence counts only as the very last line, and not where the line quotes it.
    return 1 if reading.claim.pattern.search(speaker) else 0


def _reach_when_cut_off(reading: Reading, text: str) -> int:
    erred = reading.claim is GIVING_UP or reading.claim.points >= LIKELY_ERROR
    return AFTER_PLAIN_ERROR if erred and _is_sure(reading, text) else 0


def _is_sure(reading: Reading, text: str) -> bool:
    """Advice may come with an error. An audit's findings and a usage text need not fail a job."""
    doubted = any(doubt is not ADVICE for doubt in reading.doubts)
    return not (doubted or is_usage(text) or reading.claim.kind == kinds.VULNERABILITY)
