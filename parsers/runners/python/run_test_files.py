"""PyTorch's test/run_test.py: which test file each line is about.

    Running test_ops 2/6 ... [2026-01-02 03:04:05.600000]
    Running distributed tests for the gloo backend with env init_method
    Executing ['python', '-bb', 'test_ops.py', '--shard-id=2'] ... [2026-01-02 03:04:05.700000]
    PRINTING LOG FILE of test_ops 2/6 (test/test-reports/test_ops_2.6.log)
    the file's output
    FINISHED PRINTING LOG FILE of test_ops 2/6 (test/test-reports/test_ops_2.6.log)
    Finished test_ops 2/6 ... [2026-01-02 03:09:05.700000][812.5], took 5.00min
    test_ops 2/6 failed!

Files run in parallel, so each line goes by its label. Since 2024 a passing file's output is
replaced by `LABEL was successful`; before late 2022 it directly followed `Executing`.
"""

from datetime import datetime
from typing import NamedTuple

from logtui.model import weights
from logtui.model.containers import JournalDict
from logtui.model.failure import FailureLine, Role
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.python.run import Run
from logtui.parsers.runners.python.session import Host, runners, stop_runners
from logtui.parsers.text.layers import DATE, TIME
from logtui.parsers.text.patterns import lazy

# Up to this many lines after a process or a file are its own chatter about reports and uploads.
MAX_TRAILING_LINES = 8
MEANT_TO_FAIL = "test_ci_sanity_check_fail"

_LABEL = r"(?P<label>[\w./\\-]++(?: \d{1,4}/\d{1,4})?)"
_STAMP = rf" \.\.\. \[(?P<time>{DATE} {TIME}(?:\.\d{{1,6}})?)\]"
_BACKENDS = ("nccl", "gloo", "mpi", "ucc", "xccl")
_SCRIPT = lazy(r"'([\w./\\-]+)\.py'")


class FileRun(NamedTuple):
    """One run of a test file."""

    label: str
    group: int
    started: float | None = None
    executed: bool = False
    done: bool = False


class _ClosedFile(NamedTuple):
    group: int
    stop: int
    around: int


class RunTestFiles(Host):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.files = JournalDict[str, FileRun](self.tree.journal)  # each label's latest run
        self.newest = JournalDict[str, str](self.tree.journal)  # each file's latest shard's label
        self.failed = JournalDict[str, bool](self.tree.journal)
        self.label = ""  # of the open file
        self.around = scope.root  # the group that it is open in
        self.printing = False  # its output is being printed after the fact
        self.folded = False  # within a `##[group]` of the script's own
        self.in_flight = 0
        self.last_closed: _ClosedFile | None = None
        self.untimed: FileRun | None = None  # it ended alone, so the next stamp gives its duration

    @on(" ... [", rf"Running {_LABEL}{_STAMP}")
    def running(self, line: Line, match: Match) -> bool:
        label = match["label"]
        self._begin_start_up(self._begin(label, line.number), line.number)
        self._note_start(label, match["time"])
        return True

    @on(
        "Running distributed tests for the ",
        r"Running distributed tests for the (\w++) backend(?: with (\w++) init_method)?",
    )
    def backend(self, line: Line, match: Match) -> bool:
        if file := self._run_to_execute(self.label, line.number):
            if match[1] in _BACKENDS:
                self.tree.backends[file.group] = match[1]
            if match[2]:
                self.annotate(file.group, f"{match[2]} init")
        return True

    @on("Executing ['", rf"Executing \['(?P<command>.*)\]{_STAMP}")
    def executing(self, line: Line, match: Match) -> bool:
        script = _SCRIPT.search(match["command"])
        name = script[1].replace("\\\\", "/") if script else ""
        label = self.newest.get(name, self.label)
        if label in self.files and self.files[label].executed and not self.printing:
            label = self.label
        if file := self._run_to_execute(label, line.number):
            self._save(file._replace(executed=True))
            self.in_flight += 1
            self._note_start(label, match["time"])
        return True

    @on("Expand the folded group", rf"Expand the folded group to see .{{0,30}} file of {_LABEL}")
    def announcement(self, line: Line, match: Match) -> bool:
        self.printing = False
        self._begin_start_up(self.visit(match["label"], line.number), line.number)
        return True

    @on(
        "LOG FILE of ",
        rf"(?P<fold>##\[group\]|::group::)?PRINTING (?:BEGINNING OF )?LOG FILE of {_LABEL} \(",
    )
    def printing_begins(self, line: Line, match: Match) -> bool:
        self.printing = False
        self._begin_start_up(self.visit(match["label"], line.number), line.number)
        self.printing, self.folded = True, bool(match["fold"])
        return True

    @on("endgroup", r"##\[endgroup\]|::endgroup::")
    def fold_ends(self, line: Line, match: Match) -> bool:
        folded, self.folded = self.folded, False
        return folded

    @on("FINISHED PRINTING LOG FILE of ", rf"FINISHED PRINTING LOG FILE of {_LABEL} \(")
    def printing_ends(self, line: Line, match: Match) -> bool:
        label = match["label"]
        run = self.current_run(line.number)
        if run and not self.label:  # the log began within this file
            self.label = label
            self.tree.rename(run.home, label.partition(" ")[0])
            self._save(FileRun(label, run.home, executed=True))
        file = self._conclude(label, line.number)
        self._finish(file, line.number + 1, self._status_by_tests(file))
        return True

    @on(" was successful, full logs ", rf"{_LABEL} was successful, full logs ")
    def successful(self, line: Line, match: Match) -> bool:
        file = self._conclude(match["label"], line.number)
        self._finish(file, line.number + 1, Status.PASSED)
        return True

    @on(" items in this shard", r"Running (\d{1,9}) items in this shard")
    def items(self, line: Line, match: Match) -> bool:
        """After `was successful`, this list is all there is. It cannot tell passes from skips."""
        if self.last_closed and self.last_closed.stop == line.number:
            tests = "1 test" if match[1] == "1" else f"{match[1]} tests"
            self.annotate(self.last_closed.group, f"{tests}, not shown")
            self._give_line(self.last_closed.group, line.number)
        return True

    @on(" ... [", rf"Finished {_LABEL}{_STAMP}(?:.*, took (?P<minutes>\d{{1,9}}\.\d++)min)?")
    def finished(self, line: Line, match: Match) -> bool:
        file = self._conclude(match["label"], line.number)
        self._finish(file, line.number + 1, None if file.done else self._status_by_tests(file))
        self.untimed = None
        now = _seconds(match["time"])
        if file.started is not None and now is not None and now >= file.started:
            self.tree.set_duration(file.group, now - file.started)
        elif match["minutes"]:
            self.tree.set_duration(file.group, 60 * float(match["minutes"]))
        return True

    @on(" failed!", rf"(?P<raised>RuntimeError: )?{_LABEL} failed!(?: ++(?P<why>.*))?$")
    def file_failed(self, line: Line, match: Match) -> bool:
        label, why = match["label"], match["why"] or ""
        file = self.files.get(label)
        if file is None and not (" " in label or label.rpartition("/")[2].startswith("test_")):
            return False
        settled = file and self.tree.status(file.group) in (Status.PASSED, Status.FAILED)
        if settled and label in self.failed:  # the failures are listed again at the end
            if not self.printing:
                self.end_file(line.number)
            return not match["raised"]
        self.failed[label] = True
        self.has_failed = True
        file = self._conclude(label, line.number)
        self._finish(file, line.number + 1, Status.FAILED)
        failure = FailureLine(line.number, line.text, "exit-code", Role.WRAPPER, group=file.group)
        if why.startswith("Received signal"):
            failure = failure._replace(kind="crash", role=Role.CAUSE, weight=weights.SUMMARY_ROW)
        self.tree.report(failure)
        return not match["raised"]

    @on("Running test batch ", r"Running test batch '")
    def batch_ends(self, line: Line, match: Match) -> None:
        self.end_file(line.number)

    def visit(self, label: str, at: int) -> FileRun:
        """Open the latest run of a file, or a new one if its start is not in the log."""
        if label not in self.files:
            return self._begin(label, at)
        if self._interrupts(label):
            self._give_line(self.files[label].group, at)
        elif self.run is None or label != self.label:
            self.end_file(at)
            self._enter(self.files[label], at)
        return self.files[label]

    def current_run(self, at: int) -> Run | None:
        """The open file's run. If the log starts within a file, that is the last session's."""
        if self.run or self.files:
            return self.run
        for runner in runners(self.scope):
            runner.stop(at)
            if (run := runner.last_run) and run.files and not run.hosted:
                self.tree.set_status(run.home, Status.NONE)  # a retry may change how it came out
                run.home, run.hosted = next(reversed(run.files.values())), True
                self.tree.set_status(run.home, Status.UNFINISHED)
                self.around = self.scope.top
                self.scope.enter(self, run.home, at)
                self.run, self.label = run, ""
                break
        return self.run

    def end_process(self, at: int) -> None:
        stop_runners(self.scope, at)
        if run := self.run:
            if run.ending and 0 < at - run.ending[1] <= MAX_TRAILING_LINES:
                self.scope.claim(run.ending[1], at, run.ending[0])
            run.ending = None
            self.scope.focus(run.home, at)

    def end_file(self, at: int) -> None:
        if self.run:
            self.scope.close(self.run.home, at)

    def annotate(self, group: int, note: str) -> None:
        known = self.tree.notes.get(group)
        self.tree.set_note(group, f"{known}, {note}" if known else note)

    def closed(self, group: int, at: int) -> None:
        run, file = self.run, self.files.get(self.label)
        if run is None or run.home != group:
            return
        just_ended = run.ending is not None and at - run.ending[1] <= MAX_TRAILING_LINES
        self.end_process(at)
        self.scope.focus(self.scope.top, at)
        if file and file.executed and not file.done:
            if self.printing or group not in self.tree.runners:
                self.tree.set_status(group, Status.UNFINISHED)  # it is running in the background
            else:  # its output came directly, and nothing marks the end of that
                if just_ended:
                    self.tree.set_status(group, self._status_by_tests(file))
                self._mark_done(file)
        self.run, self.printing, self.folded = None, False, False
        self.last_closed = _ClosedFile(group, at, self.scope.top)

    def _begin(self, label: str, at: int) -> FileRun:
        aside = self._interrupts(label)
        if not aside:
            self.end_file(at)
        parent = self.around if aside else self.scope.top
        name, _, shard = label.partition(" ")
        file = FileRun(label, self.tree.add(Kind.FILE, parent, at, name, Status.UNFINISHED))
        if shard not in ("", "1/1"):
            self.annotate(file.group, f"shard {shard}")
        self._save(file)
        self.newest[name] = label
        if aside:
            self._give_line(file.group, at)
        else:
            self._enter(file, at)
        self.has_failed = False
        return file

    def _interrupts(self, label: str) -> bool:
        """Whether a line about this file has landed in the middle of another's output."""
        return self.printing and label != self.label

    def _conclude(self, label: str, at: int) -> FileRun:
        file = self.visit(label, at)
        if not self._interrupts(label):
            self.end_process(at)
        return file

    def _enter(self, file: FileRun, at: int) -> None:
        last = self.last_closed
        if last and last.around == self.scope.top and at - last.stop <= MAX_TRAILING_LINES:
            self.scope.claim(last.stop, at, last.group)
        self.around = self.scope.top
        self.scope.enter(self, file.group, at)
        self.run, self.label = Run(self.scope, file.group, hosted=True), file.label
        self.last_closed = None

    def _begin_start_up(self, file: FileRun, at: int) -> None:
        """Keep the command, and all else before the first session, out of the list of tests."""
        if self.scope.owner == file.group:
            known = self.tree.children(file.group)[:1].tolist()
            if not known or self.tree.name(known[0]) != "start-up":
                known = [self.tree.add(Kind.SECTION, file.group, at, "start-up")]
            self.scope.focus(known[0], at)

    def _run_to_execute(self, label: str, at: int) -> FileRun | None:
        """A file's latest run, or a new one: a distributed file runs once for each backend."""
        file = self.files.get(label)
        if file is None:
            return None
        file = self._begin(file.label, at) if file.executed else self.visit(file.label, at)
        self._begin_start_up(file, at)
        return file

    def _note_start(self, label: str, text: str) -> None:
        now, ended = _seconds(text), self.untimed
        if ended and ended.started is not None and now is not None and now >= ended.started:
            self.tree.set_duration(ended.group, now - ended.started)
        self.untimed = None
        self._save(self.files[label]._replace(started=now))

    def _status_by_tests(self, file: FileRun) -> Status:
        """Only `failed!` says outright how a printed file came out, and that comes later."""
        tree = self.tree
        if file.label.partition(" ")[0] == MEANT_TO_FAIL:
            for test in tree.children(file.group).tolist():
                if tree.kind(test) is Kind.TEST and tree.status(test) in BAD:
                    tree.set_status(test, Status.XFAILED)
            return Status.PASSED
        green = self.run and self.run.home == file.group and self.run.green
        return Status.PASSED if green and not self.has_failed_tests(file.group) else Status.NONE

    def _finish(self, file: FileRun, at: int, status: Status | None) -> None:
        self._mark_done(file)
        if status is not None:
            self.tree.set_status(file.group, status)
        self.scope.close(file.group, at)

    def _mark_done(self, file: FileRun) -> None:
        if file.executed and not file.done:
            self.in_flight = max(self.in_flight - 1, 0)
            self.untimed = None if self.in_flight else file
        self._save(file._replace(executed=True, done=True))

    def _give_line(self, group: int, line: int) -> None:
        self.scope.claim(line, line + 1, group)
        self.last_closed = _ClosedFile(group, line + 1, self.scope.top)

    def _save(self, file: FileRun) -> None:
        self.files[file.label] = file


def _seconds(stamp: str) -> float | None:
    try:
        return (datetime.fromisoformat(stamp) - datetime.min).total_seconds()
    except ValueError:
        return None
