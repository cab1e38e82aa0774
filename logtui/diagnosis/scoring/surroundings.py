"""What lies around a candidate: other errors, the end of its output, and the job's other steps."""

from collections.abc import Iterator
from itertools import takewhile

from logtui.diagnosis.scoring.candidates import Candidate
from logtui.diagnosis.scoring.output import Landmarks
from logtui.model import kinds
from logtui.model.status import BAD, Status
from logtui.parsers.ci.titles import is_housekeeping
from logtui.parsers.text.patterns import lazy

# Errors with no more lines than this between them are one run.
RUN_LINES = 30
_TRAVIS_EXIT = 'The command "'
_REPORTING = lazy(r"(?i)summary|report|result|comment|status|\becho\b")
_ABOUT_TESTS = lazy(r"(?i)test|result|outcome|junit|status|fail (?:the |job|build|if)|exit 1")


def earlier(candidate: Candidate, within: float = RUN_LINES) -> Iterator[Candidate]:
    """Those of other blocks that end so many lines before it, or fewer. The nearest is first."""
    for other in reversed(candidate.siblings[: candidate.index]):
        if candidate.block.head - other.outermost.block.last > within:
            return
        if other.outermost is not candidate.outermost:
            yield other


def later(candidate: Candidate, within: float = RUN_LINES) -> Iterator[Candidate]:
    for other in candidate.siblings[candidate.index + 1 :]:
        if other.block.head - candidate.outermost.block.last > within:
            return
        if other.outermost is not candidate.outermost:
            yield other


def inner(candidate: Candidate) -> Iterator[Candidate]:
    following = candidate.siblings[candidate.index + 1 :]
    return takewhile(lambda other: other.block.head <= candidate.block.last, following)


def lines_below(candidate: Candidate, count: int) -> Iterator[str]:
    head = candidate.block.head
    return candidate.output.tree.lines.texts(head + 1, head + 1 + count)


def messages_until(candidate: Candidate, landmarks: Landmarks | None = None) -> int:
    """How many lines follow its block before the next landmark or the end. Frames do not count."""
    output = candidate.output
    stop = landmarks.next(candidate.block.head, output.stop) if landmarks else output.stop
    return output.messages.between(candidate.outermost.block.last, stop)


def quiet_after(candidate: Candidate) -> int:
    """How many lines of ordinary output follow it."""
    return messages_until(candidate, candidate.output.errors)


def is_in_a_failed_part(candidate: Candidate) -> bool:
    """Such as one stage of a Docker build, or one test file."""
    tree, whole = candidate.output.tree, candidate.output.group
    parts = takewhile(lambda group: group != whole, tree.path(tree.owner(candidate.block.head)))
    return any(tree.status(part) in BAD for part in parts)


def is_stopped_after(candidate: Candidate) -> bool:
    """Whether a time limit or a cancel ends its output."""
    reports = (other.reported for other in later(candidate, candidate.output.stop))
    return any(report and report.kind in kinds.STOPS for report in reports)


def working_steps(candidate: Candidate) -> list[int]:
    """The job's failed steps that are not its clean-up."""
    tree = candidate.output.tree
    return [step for step in candidate.failed_steps if not is_housekeeping(tree.name(step))]


def passed_later(candidate: Candidate) -> list[int]:
    """The steps that passed between the candidate's own and the last that failed."""
    tree, own = candidate.output.tree, candidate.output.group
    if tree.lines.text(min(candidate.output.stop, len(tree.lines) - 1)).startswith(_TRAVIS_EXIT):
        return []  # Travis runs on after any failed command, and fails the job for each
    last = max(working_steps(candidate), default=own)
    steps = tree.children(tree.parent(own)).tolist() if own < last else []
    passed = (s for s in steps if own < s < last and tree.status(s) is Status.PASSED)
    return [step for step in passed if not _is_a_chore(tree.name(step))]


def _is_a_chore(name: str) -> bool:
    return is_housekeeping(name) or bool(_REPORTING.search(name))


def is_about_tests(candidate: Candidate) -> bool:
    tree = candidate.output.tree
    return any(_ABOUT_TESTS.search(tree.name(step)) for step in candidate.failed_steps)
