"""PyTorch's test/run_test.py: the processes within one file's output, and their retries.

Test results will be stored in test-reports/python-pytest/test_ops/test_ops-1a2b.xml
a session that stops at its first failure
Got exit code 1
Retrying single test...
a session with that test alone
FAILED CONSISTENTLY: test/test_ops.py::TestCommon::test_add
The following tests failed consistently: ['test/test_ops.py::TestCommon::test_add']
"""

from logtui.model import weights
from logtui.model.status import BAD, Kind, Status
from logtui.parsers.engine.rules import Line, Match, foreseen, on
from logtui.parsers.runners.python.green_processes import PROCESS_BEGINS, take_green_processes
from logtui.parsers.runners.python.pytest.ids import file_of
from logtui.parsers.runners.python.run import Run
from logtui.parsers.runners.python.run_test_files import RunTestFiles
from logtui.parsers.runners.tool import ToolParser
from logtui.parsers.text import repro
from logtui.parsers.text.patterns import lazy

_CLOSING_LIST = "The following tests failed "
_LISTED = lazy(r"'([^']++)'|\"([^\"]++)\"")


class RunTestRetries(ToolParser):
    """It comes after the runners, since its lines may be glued to the name of a killed test."""

    loose_run: Run | None = None  # for the tests that are named while no file is open

    @property
    def files(self) -> RunTestFiles:
        files = self.scope.peer(RunTestFiles)
        assert files, "the same signs wake both"
        return files

    @on(PROCESS_BEGINS)
    @foreseen
    def process_begins(self, line: Line, match: Match) -> bool:
        files = self.files
        files.end_process(line.number)
        if run := files.run:
            run.process_start = line.number
            take_green_processes(self.scope, run, line)
        return True

    @on("stepcurrent: skipping ", r"stepcurrent: skipping \d")
    def resumes(self, line: Line, match: Match) -> None:
        if self.files.run:
            self.files.run.repeating = False

    @on(
        "Got exit code ",
        r"Got exit code (?P<code>-?\d{1,10})(?: \((?P<signal>SIG\w++)\))?(?P<retry>, retrying)?",
        anywhere=True,
    )
    def exit_code(self, line: Line, match: Match) -> None:
        run = self.files.current_run(line.number) if match["retry"] else self.files.run
        if run is None:
            return
        if match["code"] == "0":
            self._give_to_last_failed(run, line, match)
            return
        if run.green:  # whatever follows a green footer is why the process failed
            run.ending = None
        group = self._give_to_last_failed(run, line, match)
        run.green = False
        if match["code"].startswith("-"):
            self.explain(line, "crash", weights.MARKED, group, message=match[0])
        if match["retry"]:
            run.retrying = run.repeating = True

    @on(
        "Command took >",
        r"Command took >\d{1,9} ?min, (?:returning 124|(?P<retry>retrying))",
        anywhere=True,
    )
    def timeout(self, line: Line, match: Match) -> None:
        group = None
        if run := self.files.current_run(line.number):
            group = self._give_to_last_failed(run, line, match)
            run.green = False
            if match["retry"]:
                run.retrying = run.repeating = True
            if run.last_failed is not None and self.tree.status(group) is not Status.CRASHED:
                return  # the test had failed, for its own reason, before its process hung
        self.explain(line, "timeout", weights.STATED, group, message=line.text[match.start() :])

    @on("Retrying single test...")
    @on("Retrying...", r"Retrying\.\.\.$")
    def retry(self, line: Line, match: Match) -> None:
        before = self.tree.lines.text(max(line.number - 1, 0))
        ours = "single" in match[0] or "Got exit code" in before
        if ours and (run := self.files.current_run(line.number)):
            self._give_to_last_failed(run, line, match)
            run.retrying = run.repeating = True

    @on("eded in new process", r"Test succee+ded in new process")
    @on("Test failed consistently, ")
    @on("Stopping at first consistent failure")
    @on("Test exited with non-zero exitcode ")
    def decision(self, line: Line, match: Match) -> None:
        if run := self.files.current_run(line.number):
            group = self._give_to_last_failed(run, line, match)
            run.retrying = run.repeating = False
            command = line.text.partition(". Command to reproduce: ")[2]
            if command:
                self._note_rerun(group, command)

    @on("FAILED CONSISTENTLY: ", r"FAILED CONSISTENTLY: (\S.*)")
    @on("TIMED OUT: ", r"TIMED OUT: ([^\s:]++::.*)")
    def named_failure(self, line: Line, match: Match) -> bool:
        if run := self.files.current_run(line.number):
            self.files.end_process(line.number)
        status = Status.FAILED if line.text.startswith("FAILED") else Status.CRASHED
        test = self._set_final_status(run, match[1].rstrip(), status, line.number)
        if test is not None:
            self.take(line, run.latest(test) if run else test)
        return True

    @on(_CLOSING_LIST, rf"{_CLOSING_LIST}(consistently|and then succeeded)[^\[]{{0,40}}\[")
    def closing_list(self, line: Line, match: Match) -> bool:
        run = self.files.current_run(line.number)
        self.files.end_process(line.number)
        status = Status.FAILED if match[1] == "consistently" else Status.FLAKY
        for listed in _LISTED.finditer(line.text, match.end()):
            self._set_final_status(run, listed[1] or listed[2], status, line.number)
        return True

    @on(" - failed. This test class", r"\w++ - failed\. This test class should extend")
    def class_lint(self, line: Line, match: Match) -> None:
        self.explain(line, "lint", weights.STATED)

    @on(repro.ENDING, anywhere=True)
    def repro_note(self, line: Line, match: Match) -> None:
        before = self.tree.lines.texts(max(line.number + 1 - repro.LINES, 0), line.number)
        if command := repro.command_in([*before, line.text]):
            self._note_rerun(self.scope.owner, command)

    def _give_to_last_failed(self, run: Run, line: Line, match: Match) -> int:
        """Give a line about the last process to the test that it failed on, if there is one."""
        start = run.ending[1] if run.ending and run.last_failed is not None else line.number
        glued = match.start() > 0  # the process has printed the start of this line
        self.files.end_process(line.number + 1 if glued else line.number)
        group = run.home if run.last_failed is None else run.latest(run.last_failed)
        self.scope.claim(start, line.number + 1, group)
        return group

    def _note_rerun(self, group: int, command: str) -> None:
        test = self.tree.enclosing(group, Kind.TEST)
        if test is not None and test not in self.tree.reruns:
            self.tree.reruns[test] = command

    def _set_final_status(
        self, run: Run | None, listed: str, status: Status, at: int
    ) -> int | None:
        """The script overrides pytest. Its ids start with `test/`, unlike pytest's."""
        if "::" not in listed:  # a bare file: no test had started
            return None
        if run is None:
            run = self.loose_run = self.loose_run or Run(self.scope, self.scope.top, hosted=False)
        name = listed.removeprefix("test/")
        test = run.find(name, file_of(name)) or run.known.get(listed)
        if test is None:
            test = self.tree.add_test(run.file(file_of(name), at), at, name, run.number, status)
            run.known[name] = test
        elif status is Status.FLAKY or self.tree.status(test) not in BAD:
            self.tree.set_status(test, status)
        return test
