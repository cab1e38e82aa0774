"""Signs: what may be true of an error block, beyond the wording of its first line.

Each row has a name, which completes "It ..."; which way it leans when asked for the reason, and
for the ending; a sample, in which `>>` marks a line that has the sign; and its test. A fitted
weight starts from its leaning and never crosses zero. A sign that does not lean is not asked.
"""

import math
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from logtui.diagnosis.scoring.candidates import Candidate
from logtui.model import kinds
from logtui.model.failure import Origin, Role
from logtui.model.status import BAD, Status
from logtui.parsers.ci.titles import is_housekeeping
from logtui.parsers.errors.blocks import wordings
from logtui.parsers.errors.blocks.messages import is_heading, says_why
from logtui.parsers.errors.blocks.wordings import MAX_READ, Force
from logtui.parsers.errors.frames import is_frame
from logtui.parsers.text.envelope import coloured
from logtui.parsers.text.layers import RED, TIME
from logtui.parsers.text.patterns import lazy

_RED = lazy(RED)
_TIME = lazy(TIME)
_ROW = lazy(r"\s*+[|│┃](?:[^|│┃]++[|│┃]){2}")
_TOOL = lazy(r"(?!error|fatal|warn)[a-z./-][\w./-]{1,60}+: ")
_REPORTING = lazy(r"(?i)summary|report|result|comment|status|\becho\b")
_ABOUT_TESTS = lazy(r"(?i)test|result|outcome|junit|status|fail (?:the |job|build|if)|exit 1")
_ANYWHERE = math.inf
# The kinds that say who printed a failure, and not what went wrong.
_GENERAL = {kinds.EXCEPTION, kinds.ANNOTATION, kinds.ERROR_RECORD, kinds.FAILED, *kinds.BUILD}


class Sign(NamedTuple):
    name: str
    reason: int
    ending: int
    sample: str
    amount: Callable[[Candidate], float]


def _tenfolds(count: int) -> float:
    return math.log10(1 + count)


def _is_red(candidate: Candidate) -> bool:
    raw = candidate.output.tree.lines.raw(candidate.head)
    return bool(_RED.search(coloured(raw[: 8 * MAX_READ])))


def _has_a_time(candidate: Candidate) -> bool:
    return bool(_TIME.search(candidate.output.tree.lines.text(candidate.head), 0, 60))


def _is_plain(candidate: Candidate) -> bool:
    return candidate.force is Force.PLAIN and candidate.is_telling


def _is_like(candidate: Candidate, other: Candidate) -> bool:
    return other.wording is candidate.wording and other.force is candidate.force


def _role(candidate: Candidate) -> Role | None:
    return candidate.reported.role if candidate.reported else None


def _lines_below(candidate: Candidate, count: int) -> Iterator[str]:
    return candidate.output.tree.lines.texts(candidate.head + 1, candidate.head + 1 + count)


def _is_in_a_failed_part(candidate: Candidate) -> bool:
    """Such as one stage of a Docker build, or one test file."""
    tree, whole = candidate.output.tree, candidate.output.group
    parts = takewhile(lambda group: group != whole, tree.path(tree.owner(candidate.head)))
    return any(tree.status(part) in BAD for part in parts)


def _working_steps(candidate: Candidate) -> list[int]:
    """The job's failed steps that are not its clean-up."""
    name = candidate.output.tree.name
    return [step for step in candidate.failed_steps if not is_housekeeping(name(step))]


def _job_went_on(candidate: Candidate) -> bool:
    """Whether a step that does real work passed between its own and the last that failed."""
    tree, own = candidate.output.tree, candidate.output.group
    if tree.lines.text(min(candidate.output.stop, len(tree.lines) - 1)).startswith('The command "'):
        return False  # Travis runs on after any failed command, and fails the job for each
    last = max(_working_steps(candidate), default=own)
    steps = tree.children(tree.parent(own)).tolist() if own < last else []
    passed = (tree.name(s) for s in steps if own < s < last and tree.status(s) is Status.PASSED)
    return not all(is_housekeeping(name) or _REPORTING.search(name) for name in passed)


_WORK = "packing\n"
_TRACE = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n'
_PYTEST = "=== test session starts ===\n{}t.py::test_a {}\n=== 1 {} in 0.10s ===\n"
_EXIT = "##[error]Process completed with exit code 1.\n"
_NEXT = "##[group]Run {}\n##[endgroup]\n"

# fmt: off
SIGNS = (
    # What it says.
    Sign("names what is wrong", 2, 1, ">>error: access denied",
         lambda c: says_why(c.message) and c.wording.kind != kinds.TEST_FAILURE),
    Sign("says only that something failed", -1, 0, ">>error: the deployment failed",
         lambda c: c.is_vague and c.wording.kind != kinds.TEST_FAILURE),
    Sign("only passes a failure on", -2, 1, ">>panic: exit status 1", lambda c: c.passes_on),
    Sign("is a table's row", -2, -2, ">>│ pear │ error: not found │",
         lambda c: bool(_ROW.match(c.text))),
    Sign("begins with a tool's name", 1, 3, ">>cp: cannot stat 'jam'",
         lambda c: c.force >= Force.LIKELY and bool(_TOOL.match(c.text))),
    Sign("is in red", 1, 1, ">>\x1b[31mcannot open the till\x1b[0m", _is_red),
    Sign("is a logger's record", -1, -1, ">>03:04:05 ERROR no till", _has_a_time),
    Sign("is indented", -1, -1, ">>  cannot open the till", lambda c: c.text[:1].isspace()),
    Sign("is spelt out at length", 1, 0, ">>cannot open " + "the till, " * 30,
         lambda c: len(c.text) > 250),
    # Its block.
    Sign("heads a report", 1, 1, ">>Fatal error:\nthe box is too small",
         lambda c: is_heading(c.text.strip())),
    Sign("has details under it", 1, 1, ">>error: no till\n  in the shop",
         lambda c: c.last > c.head),
    Sign("names what caused it", 2, 0, ">>Error: no pool\nCaused by: no route",
         lambda c: c.has_inner_reason and not c.is_vague),
    Sign("has a stack trace", 0, 1, ">>Error: no pool\n  at open (pool.js:9:3)",
         lambda c: any(map(is_frame, _lines_below(c, 3)))),
    Sign("points into source code", 1, 1, ">>error: no such jar\n  stir(jar)\n       ^",
         lambda c: any("^" in text for text in _lines_below(c, 4))),
    Sign("is part of a warning", -3, -3, "CMake Warning:\n>>  Could not find Doxygen",
         lambda c: c.outer is not None and wordings.REMARK in c.outer.doubts),
    Sign("is a detail of another error", -1, -1, "error: access denied\n>>  cannot go on",
         lambda c: c.outer is not None and _is_plain(c.outer)),
    Sign("lies inside a vaguer error", 1, 0,
         "error: it has failed\n  at a (b.js:1:2)\n>>  error: no cc",
         lambda c: c.outer is not None and (c.outer.passes_on or c.outer.is_vague)),
    Sign("is in another's message", -2, 0, "Fatal error:\n>>  cannot find cc",
         lambda c: c.outer is not None and c.text.strip()[:60] in c.outer.message),
    Sign("leaves out an error inside it", -1, 0,
         ">>error: denied\n  at a (b.js:1:2)\n  error: no key",
         lambda c: any(
             o.is_telling and o.text.strip()[:40] not in c.message for o in c.following(c.last))),
    # The other errors.
    Sign("follows a plain error", -1, 1, "error: no till\n>>cannot sell",
         lambda c: any(map(_is_plain, c.earlier()))),
    Sign("follows an error of its sort", -1, 0, "error: no till\n>>error: no sale",
         lambda c: any(_is_like(c, o) for o in c.earlier())),
    Sign("is followed by more errors", 1, 1, ">>error: no till\nerror: no sale",
         lambda c: any(map(_is_plain, c.later()))),
    Sign("is passed on by the next error", 1, 2, ">>no till\npanic: exit status 1",
         lambda c: not c.is_vague and any(o.passes_on for o in c.later(3))),
    Sign("says less than an error near it", -2, 0, "no such jar\n>>error: packing failed",
         lambda c: (c.is_vague or c.passes_on) and any(
             o.is_telling for o in (*c.earlier(20), *c.later(5)))),
    Sign("is the first such error", 2, 0, ">>error: no till",
         lambda c: c.force is Force.PLAIN and not any(
             _is_like(c, o) for o in c.earlier(_ANYWHERE))),
    Sign("has no plainer error after it", 2, 1, ">>error: no till",
         lambda c: c.is_telling and not any(
             o.is_telling and o.force >= c.force for o in c.later(_ANYWHERE))),
    Sign("comes after many of its sort", -2, 0, "error: no till\n>>error: no sale",
         lambda c: _tenfolds(sum(o.wording is c.wording for o in c.siblings[: c.index]))),
    Sign("repeats an earlier line", -1, 0, "error: no till\n>>error: no till",
         lambda c: c.copies.before(c.head) > 0),
    Sign("is printed again and again", -1, -1, ">>" + "error: no till\n" * 5,
         lambda c: len(c.copies) >= 5),
    Sign("has been survived before", -1, -6, "error: no till\nstep 1\n>>error: no till",
         lambda c: c.output.progress.between(c.copies[0], c.head) > 0),
    # What the command did before and afterwards.
    Sign("is far from the end", -1, -3, ">>error: no till\n" + _WORK,
         lambda c: _tenfolds(c.lines_until())),
    Sign("is not among the last lines", -1, -2, ">>error: no till\n" + _WORK * 30,
         lambda c: c.lines_until() >= 30),
    Sign("is the last thing printed", 1, 1, ">>error: no till", lambda c: c.lines_until() == 0),
    Sign("is a record that others follow", -1, -3, ">>03:04:05 ERROR no till\n" + _WORK * 3,
         lambda c: c.lines_until() >= 3 and _has_a_time(c)),
    Sign("is far from where a tool gives up", -1, 0, ">>error: no till\n" + _WORK,
         lambda c: _tenfolds(c.lines_until(c.output.endings))),
    Sign("comes just before a tool gives up", 1, 3, ">>error: no till\nBuild failed",
         lambda c: c.output.endings.after(c.head) > 0
         and c.lines_until(c.output.endings) <= 2),
    Sign("is followed by ordinary output", -2, -1, ">>error: no till\n" + _WORK * 8,
         lambda c: c.lines_until(c.output.errors) >= 8 and not c.output.tallies.after(c.head)),
    Sign("comes after the last tool gave up", -1, 0, "Build failed\n>>error: no till",
         lambda c: 0 < c.output.giving_up.before(c.head) == len(c.output.giving_up)),
    Sign("comes after the failures were counted", -1, 0, "2 errors\n>>error: no till",
         lambda c: c.output.tallies.before(c.head) > 0),
    Sign("is a test that a summary counts", 2, 2, ">>not ok 1 sells\n1 failure",
         lambda c: c.wording.kind == kinds.TEST_FAILURE and bool(c.output.tallies)),
    Sign("is a finding that its tool fails over", 1, 2, ">>a.py:1:1: E501 too long\n1 error",
         lambda c: c.wording.kind == kinds.DIAGNOSTIC and c.output.endings.after(c.head) > 0),
    Sign("is followed by progress", -1, -6, ">>error: no till\nstep 2",
         lambda c: c.output.progress.after(c.last) > 0),
    Sign("comes right after progress", 0, -1, "step 2\n>>rm: cannot remove a",
         lambda c: c.force < Force.PLAIN
         and c.output.progress.between(c.head - 10, c.head) > 0),
    Sign("is followed by closing words", 0, -5, ">>error: no till\nDone",
         lambda c: c.wording is not wordings.BUILD_FAILED  # services print those after any build
         and c.output.closing_words.after(c.last) > 0),
    Sign("is taken back", -4, -2, ">>error: no till\n...ignoring",
         lambda c: c.output.retries.between(c.head, c.last + 2) > 0),
    Sign("is a try of a retry that gave up", 12, 0, ">>error: no till, retrying\nToo many retries",
         lambda c: wordings.CARRIED_ON in c.doubts
         and any(wordings.RETRIES_FAILED.pattern.search(o.text) for o in c.later(10))),
    Sign("is followed by a build that succeeds", -4, -6, ">>error: no till\nBUILD SUCCESS",
         lambda c: c.wording.kind != kinds.TEST_FAILURE
         and c.output.successes.after(c.head) > 0),
    Sign("is followed by another command", -3, -2, ">>error: no till\n$ ls",
         lambda c: c.wording.kind not in (kinds.TEST_FAILURE, kinds.DIAGNOSTIC)
         and c.output.next_commands.after(c.head) > 0),
    Sign("is followed by tests that pass", -1, 0,
         ">>error: no till\n" + _PYTEST.format("", "PASSED", "passed"),
         lambda c: c.output.last_pass > c.head),
    Sign("is the last error before the job was stopped", 6, 0,
         ">>error: no till\n##[error]The operation was canceled.",
         lambda c: _is_plain(c) and c.lines_until() <= 5
         and any(o.reported and o.kind in kinds.STOPS for o in c.later(_ANYWHERE))),
    # What parsers know of it.
    Sign("is known to a parser", 2, 0, ">>a.c:1:1: error: no", lambda c: c.reported is not None),
    Sign("is the foremost that parsers found", 2, 0, ">>a.c:1:1: error: no",
         lambda c: c.is_foremost),
    Sign("is a failed test's", 2, 0, _PYTEST.format(">>", "FAILED", "failed"),
         lambda c: c.reported is not None and c.output.places[c.reported.group].test is not None),
    Sign("is a compiler's or a linker's", 1, 0, ">>a.c:1:1: error: no",
         lambda c: c.kind in kinds.BUILD),
    Sign("is an uncaught exception", 2, 0, _TRACE + ">>KeyError: 1",
         lambda c: c.reported is not None and c.reported.origin is Origin.INTERPRETER),
    Sign("is a known kind of fault", 2, 0, ">>RuntimeError: CUDA out of memory",
         lambda c: _role(c) is Role.CAUSE and c.kind not in _GENERAL),
    Sign("follows from another failure", -2, 0, ">>RuntimeError: Connection closed by peer [1]:2",
         lambda c: _role(c) in (Role.SYMPTOM, Role.WRAPPER)),
    Sign("is the CI system's note of an error", -2, 0, ">>##[error]No files were found",
         lambda c: c.kind == kinds.ANNOTATION),
    Sign("says that the job was stopped", 4, 0, ">>##[error]The operation was canceled.",
         lambda c: _role(c) is Role.CAUSE and c.kind in kinds.STOPS),
    Sign("is in the part that failed", 1, 0,
         "#8 [1/1] RUN a\n>>#8 0.1 error: no till\n#8 ERROR: exit code: 1",
         _is_in_a_failed_part),
    # Its step.
    Sign("is in the first step that failed", 5, 0,
         f">>error: no till\n{_EXIT}{_NEXT.format('./ship')}",
         lambda c: len(c.failed_steps) > 1 and _working_steps(c)[:1] == [c.output.group]),
    Sign("is in a step that cleans up", -6, 0, _NEXT.format("./upload") + ">>error: no till",
         lambda c: c.output.group in set(c.failed_steps).difference(_working_steps(c))),
    Sign("is in a step that the job went on from", -8, 0,
         f">>error: no till\n{_EXIT}{_NEXT.format('make')}{_NEXT.format('./ship')}",
         _job_went_on),
    Sign("is in a step that exited with 0", -8, 0,
         _PYTEST.format(">>", "FAILED", "failed") + _NEXT.format("./ship"),
         lambda c: c.output.places[c.output.group].excused
         and not any(_ABOUT_TESTS.search(c.output.tree.name(s)) for s in c.failed_steps)),
)
# fmt: on
