"""pre-commit, each of whose hooks is a test.

    check toml...........................................(no files to check)Skipped
    trim trailing whitespace.................................................Failed
    - hook id: trailing-whitespace
    - exit code: 1
    - files were modified by this hook

    Fixing a.txt

Nothing marks the end of a run, so it is never said to have passed.
"""

from itertools import pairwise

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine
from logtui.model.status import Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.tool import PastLine
from logtui.parsers.runners.words import SECONDS, status_of
from logtui.parsers.text.patterns import lazy

# Nothing marks the end of the last hook's output, so its reason is looked for only this far.
MAX_HOOK_LINES = 40

_MODIFIED = "files were modified by this hook"
_LOCATED = lazy(r"[^\s:]{1,300}+:\d++:(?:\d++:?)? (?!note: )")


class PreCommit(Runner):
    runner, title = "pre-commit", "pre-commit"
    before_reason = lazy(rf"- (?:hook id: |exit code: |duration: |{_MODIFIED})")
    rules = (table.divider(("pre-commit hook(s) made changes", "All changes made by hooks:")),)

    hook, hook_id = 0, ""

    @on(
        ("Passed\n", "Failed\n", "Skipped\n"),
        r"(?=.{79})(\S.{0,200}?)(?<![. ])\.++(?:\((no files to check)\))?(Passed|Failed|Skipped)$",
    )
    def row(self, line: Line, match: Match) -> None:
        at, status = line.number, status_of(match[3])
        if self.scope.owner == self.hook:  # however long its output was, the run goes on
            self.stop = at
        self.end_body(at)
        self.begin_unless_near(at)
        if not self.tests:
            self.run = self.tree.new_run()
        self.hook, self.hook_id = self.test_again(match[1], status, at, retry=False), match[1]
        self.take(line, self.hook)
        if match[2]:
            self.tree.set_note(self.hook, match[2])
        if status is Status.FAILED:
            self.begin_body(line, self.hook, kind=kinds.TEST_FAILURE)

    @on(("- hook id: ", "- duration: "), rf"- (?:hook id: (\S++)|duration: ({SECONDS}s))$")
    def detail(self, line: Line, match: Match) -> None:
        if self.is_current():
            self.take(line, self.hook)
            self.time(self.hook, match[2])
            if match[1]:
                self.hook_id = match[1]
                self.tree.reruns[self.hook] = f"pre-commit run --all-files -- {match[1]}"

    def reason(self, body: list[PastLine]) -> PastLine | None:
        """A message that names a place comes first: before its text, or on the next line."""
        body = body[:MAX_HOOK_LINES]
        for line, below in pairwise([*body, PastLine(0, "")]):
            if _LOCATED.match(line.text):
                return line
            if line.text and below.text.startswith("--> "):
                return line._replace(text=f"{below.text.removeprefix('--> ')}: {line.text}")
        output = super().reason(body)
        if modified := next((line for line in body if line.text.endswith(_MODIFIED)), None):
            return modified._replace(text=f"{_MODIFIED}: {output.text}" if output else _MODIFIED)
        return output

    def report(self, failure: FailureLine) -> None:
        """Where it names no place, a traceback or a compiler's error further down says more."""
        weight = weights.REASON if _LOCATED.match(failure.message) else weights.HINT
        message = f"{self.hook_id}: {failure.message}"
        super().report(failure._replace(message=message, weight=weight))
