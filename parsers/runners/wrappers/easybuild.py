"""EasyBuild: what `eb` prints, and the log file that it writes.

    == building and installing PyTorch/2.6.0-foss-2024a...
    == configuring...
    == ... (took 1 min 3 secs)
    == 2026-01-02 03:04:05,678 easyblock.py:4285 INFO Starting test step
    WARNING: 2 test failures, 0 test errors (out of 9000):
    Failed tests (suites/files):
        test_nn (2 failed, 2804 passed, 122 skipped, 0 errors)
    == FAILED: Installation ended unsuccessfully: Too many failed tests (2), maximum allowed is 1

The log file holds each command's output, so PyTorch's run_test.py nests in the test phase. Going on
to the next phase means that one succeeded, even with the failed tests that an easyconfig allows.
"""

from datetime import datetime

from logtui.model import weights
from logtui.model.failure import MAX_MESSAGE, FailureLine, Role
from logtui.model.status import Kind, Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners.tool import PastLine
from logtui.parsers.runners.words import seconds_in
from logtui.parsers.runners.wrappers.stages import StagedBuild
from logtui.parsers.text.layers import DATE, TIME
from logtui.parsers.text.patterns import lazy

# It quotes at most 300 characters of output.
MAX_MESSAGE_LINES = 30

_PHASES = (
    *("fetching files", "fetching files and verifying checksums", "unpacking", "patching"),
    *("creating build dir, resetting environment", "preparing", "configuring", "building"),
    *("testing", "installing", "taking care of extensions", "restore after iterating"),
    *("postprocessing", "sanity checking", "cleaning up", "creating module", "permissions"),
    *("packaging", "running test cases"),
)
_LOGGED = rf"== (?P<time>{DATE} {TIME},\d{{3}}) \S++ (?:INFO|WARNING|ERROR) "
_SAID = rf"(?:{_LOGGED}|== )"
_PHASE = rf"{_SAID}(?P<name>{'|'.join(_PHASES)})"
_TOOK = lazy(r"\(took ([^()]{1,60})\)")
_SOURCE = lazy(r" \(at \S++ in \w++\)$")
_OUTPUT_FOLLOWS = " and output:"
_COMMAND_FAILED = lazy(r"(?i)\bcmd \"|shell command |exited with exit code")


class EasyBuild(StagedBuild):
    title = "EasyBuild"

    phase_began: datetime | None = None
    announced = False  # the phase was named, and its "Starting" line is still to come
    test_report = 0
    error: FailureLine | None = None  # it only counts if the phase ends with it
    verdict: tuple[PastLine, ...] = ()  # a FAILED line's message, while it is going by
    succeeded = False

    @on("building and installing ", rf"{_SAID}building and installing (?P<name>\S+)\.\.\.")
    def build_begins(self, line: Line, match: Match) -> bool:
        self.end_build(line.number, None)
        self.current_build(line.number, match["name"])
        self.succeeded = False
        return True

    @on(tuple(f"{phase}..." for phase in _PHASES), rf"{_PHASE}\.\.\. *+$")
    @on(" [skipped]", rf"{_PHASE} \[skipped\]")
    def phase_begins(self, line: Line, match: Match) -> bool:
        now = _time(match["time"])
        if self.stage and now and self.phase_began and now >= self.phase_began:
            self.tree.set_duration(self.stage, (now - self.phase_began).total_seconds())
        self.begin_stage(match["name"], line.number)
        self.phase_began, self.announced = now, not match[0].endswith("[skipped]")
        if not self.announced:
            self.end_stage(line.number + 1, Status.SKIPPED)
        return True

    @on(" INFO Starting ", rf"{_LOGGED}Starting (?P<name>\w++) step *+$")
    def step_begins(self, line: Line, match: Match) -> bool:
        if not self.announced:
            self.phase_begins(line, match)
        self.announced = False
        return True

    @on("... (took ", rf"{_SAID}\.\.\. \(took (?P<took>[^()]{{1,60}})\)")
    def phase_took(self, line: Line, match: Match) -> bool:
        if self.stage:
            self.scope.close_inside(self.stage, line.number)
            self.tree.set_duration(self.stage, seconds_in(match["took"]) or 0)
        return True

    @on(
        (" test errors (out of ", " test error (out of "),
        r"\d{1,9} test failures?, \d{1,9} test errors? \(out of \d++\)(?=:)",
        anywhere=True,
    )
    def report_begins(self, line: Line, match: Match) -> None:
        self.scope.close_inside(self.stage, line.number)
        self.test_report = self.tree.add(Kind.SECTION, self.scope.top, line.number, "test report")
        self.tree.set_note(self.test_report, match[0])
        self.scope.focus(self.test_report, line.number)

    @on(
        (" failed, ", " failed)", " total tests, ", "(Terminated with ", "(Undetected or "),
        r"\s*+[\w./-]++(?: \d++/\d++)? \((?:(?P<died>Terminated with|Undetected or)"
        r"|\d++ total tests, |[1-9]\d*+ failed|0 failed, .*[1-9]\d{0,9}+ errors?\)).*+",
    )
    def failed_suite(self, line: Line, match: Match) -> None:
        """On the console, the report's rows are all there is to say what failed."""
        if self.test_report == self.scope.owner and not any(self.tree.counts(self.scope.top)):
            self.explain(line, "crash" if match["died"] else "failed", weights.SUMMARY_ROW)

    @on(
        "ERROR EasyBuild ",
        rf"(?:{_LOGGED}|ERROR )EasyBuild (?:crashed with|encountered) an error"
        r"(?: \(at [^()]{1,300}\))?: (?P<message>.*)",
    )
    def raised(self, line: Line, match: Match) -> None:
        if self.scope.owner != self.test_report:
            self.scope.close_inside(self.stage, line.number)
        message = match["message"]
        self.error = _failure(line.number, message, bool(_COMMAND_FAILED.search(message[:1000])))

    @on("INFO Collecting build stats", rf"{_LOGGED}Collecting build stats")
    @on("INFO Only running sanity check", rf"{_LOGGED}Only running sanity check")
    def all_phases_done(self, line: Line, match: Match) -> None:
        """The log file is closed before the result is printed, and this is its only sign."""
        self.end_stage(line.number, Status.PASSED)
        self.succeeded = True

    @on("INFO Closing log for ", rf"{_LOGGED}Closing log for application name ")
    def log_closes(self, line: Line, match: Match) -> None:
        if self.succeeded and self.build:
            self.tree.set_status(self.build, Status.PASSED)

    @on("COMPLETED: Installation ", rf"{_SAID}COMPLETED: Installation (?:ended|STOPPED) success")
    def completed(self, line: Line, match: Match) -> bool:
        self.current_build(line.number)
        self._time_build(line)
        self.end_stage(line.number, Status.PASSED)
        self.end_build(line.number + 1, Status.PASSED)
        return True

    @on(
        "FAILED: Installation ended unsuccessfully",
        rf"{_SAID}FAILED: Installation ended unsuccessfully(?: \(build directory: [^()]*+\))?"
        r"(?:: (?:build failed \(first \d++ chars\): )?(?P<message>.*))?",
    )
    def failed(self, line: Line, match: Match) -> bool:
        self.current_build(line.number)
        self.scope.close_inside(self.stage, line.number)
        self.scope.focus(self.scope.top, line.number)
        self.scope.watch(self, True)
        self._add_to_verdict(line, match["message"] or line.text)
        return True

    def watch(self, line: Line) -> None:
        """The message may be wrapped, or quote a command's output. The time taken ends it."""
        if line.text.startswith("== ") or len(self.verdict) > MAX_MESSAGE_LINES:
            self._fail(line.number)
        else:
            self._add_to_verdict(line, line.text[:MAX_MESSAGE])

    def _add_to_verdict(self, line: Line, text: str) -> None:
        self.verdict += (PastLine(line.number, text.strip()),)
        if self._time_build(line):
            self._fail(line.number + 1)

    def _fail(self, at: int) -> None:
        (line, message), *_ = self.verdict
        if not message.endswith(_OUTPUT_FOLLOWS):
            message = " ".join(text for _, text in self.verdict)
        self.verdict = ()
        self.scope.watch(self, False)
        self.report(_failure(line, _TOOK.sub("", message), wraps=bool(self.error)))
        self.end_build(at, Status.FAILED)

    def finish(self, at: int) -> None:
        if self.verdict:
            self._fail(at)
        elif self.error:  # a test report quotes only the log's last lines, which stop at the error
            self.end_build(at, Status.FAILED)

    def end_stage(self, at: int, status: Status | None) -> None:
        if self.error and status is Status.FAILED:
            self.report(self.error)
        self.error = None
        super().end_stage(at, status)

    def _time_build(self, line: Line) -> bool:
        """Returns whether the line gives the time."""
        if took := _TOOK.search(line.text[-100:]):
            self.tree.set_duration(self.current_build(line.number), seconds_in(took[1]) or 0)
        return bool(took)


def _failure(line: int, message: str, wraps: bool) -> FailureLine:
    failure = FailureLine(line, _SOURCE.sub("", message[:1000]), "build-error", proof=True)
    if message.endswith(_OUTPUT_FOLLOWS):  # any error in that output says more
        return failure._replace(weight=weights.HEADING)
    return failure._replace(role=Role.WRAPPER if wraps else Role.CAUSE, weight=weights.TOOL_ERROR)


def _time(stamp: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(stamp or "")
    except ValueError:
        return None
