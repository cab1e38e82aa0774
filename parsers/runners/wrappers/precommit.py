"""pre-commit, each of whose hooks is a test.

    check toml...........................................(no files to check)Skipped
    trim trailing whitespace.................................................Failed
    - hook id: trailing-whitespace
    - exit code: 1
    - files were modified by this hook

    Fixing a.txt

Nothing marks the end of a run, so it is never said to have passed.
"""

from collections.abc import Iterator
from itertools import pairwise

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine
from logtui.model.status import Status
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.runners import table
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.tool import PastLine
from logtui.parsers.runners.words import SECONDS, status_of
from logtui.parsers.text.patterns import lazy

# Nothing marks the end of the last hook's output, so its reason is looked for only this far.
MAX_HOOK_LINES = 40

_RESULTS = ("Passed", "Failed", "Skipped")
_MODIFIED = "files were modified by this hook"
_LOCATED = lazy(r"[^\s:]{1,300}+:\d++:(?:\d++:?)? (?!note: )")
_DIFF_FOLLOWS = ("pre-commit hook(s) made changes", "All changes made by hooks:")


class PreCommit(Runner):
    runner, title = "pre-commit", "pre-commit"
    before_reason = lazy(rf"- (?:hook id: |exit code: |duration: |{_MODIFIED})")
    rules = (table.divider(_DIFF_FOLLOWS, r"pre-commit hook\(s\) made|All changes made by hooks:"),)

    hook: int | None = None
    hook_id = ""

    @on(
        tuple(f"{word}\n" for word in _RESULTS),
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
        if self.hook is None or not self.is_current():
            return
        self.take(line, self.hook)
        self.time(self.hook, match[2])
        if match[1]:
            self.hook_id = match[1]
            self.tree.reruns[self.hook] = f"pre-commit run --all-files -- {match[1]}"

    def reason(self, body: list[PastLine]) -> PastLine | None:
        body = body[:MAX_HOOK_LINES]
        located = next(_located(body), None)
        modified = next((line for line in body if line.text.endswith(_MODIFIED)), None)
        output = super().reason(body)
        if modified and not located:
            return modified._replace(text=f"{_MODIFIED}: {output.text}" if output else _MODIFIED)
        return located or output

    def report(self, failure: FailureLine) -> None:
        """Where it names no place, a traceback or a compiler's error further down says more."""
        weight = weights.REASON if _LOCATED.match(failure.message) else weights.HINT
        super().report(
            failure._replace(message=f"{self.hook_id}: {failure.message}", weight=weight)
        )


def _located(body: list[PastLine]) -> Iterator[PastLine]:
    """The messages that name a place: before their text, or after an arrow on the next line."""
    for line, below in pairwise([*body, PastLine(0, "")]):
        if _LOCATED.match(line.text):
            yield line
        elif line.text and below.text.startswith("--> "):
            yield line._replace(text=f"{below.text.removeprefix('--> ')}: {line.text}")
