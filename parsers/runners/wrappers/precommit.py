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
from logtui.parsers.runners.base import MAX_SESSION_GAP, SECONDS
from logtui.parsers.runners.listing import BodyLine, ListingRunner
from logtui.parsers.text.patterns import lazy

_RESULTS = {"Passed": Status.PASSED, "Failed": Status.FAILED, "Skipped": Status.SKIPPED}
_MODIFIED = "files were modified by this hook"
_DETAIL = lazy(rf"- (?:hook id: |exit code: |duration: |{_MODIFIED})")
_LOCATED = lazy(r"[^\s:]{1,300}+:\d++:(?:\d++:?)? (?!note: )")


class PreCommit(ListingRunner):
    runner, title = "pre-commit", "pre-commit"
    signs = tuple(f"...{end}" for end in (*_RESULTS, "(no files to", "\x1b[4", "^[[4"))
    before_reason = _DETAIL

    hook: int | None = None
    hook_id = ""
    last_row = 0

    @on(
        tuple(f"{word}\n" for word in _RESULTS),
        r"(?=.{79})(\S.{0,200}?)(?<![. ])\.++(?:\((no files to check)\))?(Passed|Failed|Skipped)$",
    )
    def row(self, line: Line, match: Match) -> None:
        at, status = line.number, _RESULTS[match[3]]
        in_output = self.scope.owner == self.hook
        self.end_body(at)
        near = in_output or at - self.last_row <= MAX_SESSION_GAP
        if not (self.is_current() and near):
            self.begin(at)
            self.end(at)  # left open, it would swallow whatever follows
        if match[1] in self.tests:
            self.run = self.tree.new_run()
        self.hook, self.hook_id, self.last_row = self.add_test(match[1], status, at), match[1], at
        self.take(line, self.hook)
        if match[2]:
            self.tree.set_note(self.hook, match[2])
        if status is Status.FAILED:
            self.begin_body(line, self.hook)

    @on(("- hook id: ", "- duration: "), rf"- (?:hook id: (\S++)|duration: ({SECONDS})s)$")
    def detail(self, line: Line, match: Match) -> None:
        if self.hook is None or not self.is_current():
            return
        self.take(line, self.hook)
        if match[1]:
            self.hook_id = match[1]
            self.tree.reruns[self.hook] = f"pre-commit run --all-files -- {match[1]}"
        else:
            self.tree.set_duration(self.hook, float(match[2]))

    @on("pre-commit hook(s) made changes", r"pre-commit hook\(s\) made changes")
    @on("All changes made by hooks:", r"All changes made by hooks:")
    def diff_follows(self, line: Line, match: Match) -> None:
        self.end_body(line.number)

    def reason(self, body: list[BodyLine]) -> BodyLine | None:
        located = next(_located(body), None)
        modified = next((line for line in body if line.text.endswith(_MODIFIED)), None)
        output = super().reason(body)
        if modified and not located:
            return modified._replace(text=f"{_MODIFIED}: {output.text}" if output else _MODIFIED)
        return located or output

    def found_reason(self, failure: FailureLine) -> None:
        """Where it names no place, a traceback or a compiler's error further down says more."""
        weight = weights.REASON if _LOCATED.match(failure.message) else weights.HINT
        message = f"{self.hook_id}: {failure.message}"
        self.tree.report(failure._replace(message=message, kind=kinds.TEST_FAILURE, weight=weight))


def _located(body: list[BodyLine]) -> Iterator[BodyLine]:
    """The messages that name a place: before their text, or after an arrow on the next line."""
    for line, below in pairwise([*body, BodyLine(0, "")]):
        if _LOCATED.match(line.text):
            yield line
        elif line.text and below.text.startswith("--> "):
            yield line._replace(text=f"{below.text.removeprefix('--> ')}: {line.text}")
