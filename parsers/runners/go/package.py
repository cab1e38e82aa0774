"""The tests of one Go package, whether they are read from text or from `go test -json`.

Go prints `t.Log` and `t.Error` alike, so a failed test's reason is a choice among its messages.
"""

from itertools import takewhile

from logtui.model import weights
from logtui.model.failure import FailureLine
from logtui.model.status import BAD, Status
from logtui.parsers.engine.rules import MAX_MATCHED, Line
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.bodies import MESSAGE_LINES, body_lines
from logtui.parsers.runners.differences import with_difference
from logtui.parsers.runners.tool import PastLine
from logtui.parsers.text.patterns import lazy

PANICS = ("panic: ", "fatal error: ")
# Every line that `Package.read` takes notice of holds one of these.
MESSAGE_MARKERS = (".go:", "Error:", *PANICS, "WARNING: DATA RACE", "got:\n")
BOILERPLATE = lazy(r"\s*+(?:$|FAIL|PASS|exit status \d|coverage: |=== |--- )")

_MESSAGE = lazy(
    r"\s++[\w.-]{1,200}\.go:\d{1,9}: (?P<logged>.*)|\s++Error:\s++\S|WARNING: DATA RACE"
    r"|(?P<example>got:$)|(?P<panic>panic: |fatal error: )"
)
_AFTER_EXAMPLE = lazy(r"FAIL|=== |--- ")
_COMPARES = lazy(r"(?i)\b(?:got|want|wanted|expected|unexpected)\b")


class Package:
    def __init__(self, scope: Scope, group: int) -> None:
        self.scope = scope
        self.tree = tree = scope.tree
        self.group = group
        self.run = tree.new_run()
        self.tests: dict[str, int] = {}  # those that are running or have failed
        self.running = 0
        self.first_name = ""
        self.last_failed = ""  # of a failed subtest and its parents, the subtest
        self.reasons: dict[int, tuple[bool, FailureLine]] = {}  # True: no later message is better
        self.timeout: FailureLine | None = None
        self.last_words: Line | None = None  # in case its process dies

    def start(self, name: str, at: int) -> int:
        if name == self.first_name and not self.running:  # -count=2
            self.run, self.tests = self.tree.new_run(), {}
        self.first_name = self.first_name or name
        return self.test(name, at)

    def test(self, name: str, at: int) -> int:
        test = self.tests.get(name)
        if test is None:
            parent = self.tests.get(name.rpartition("/")[0])
            parent = parent or self.tests.get(name.partition("/")[0], self.group)
            test = self.tree.add_test(parent, at, name, self.run, Status.UNFINISHED)
            self.tests[name] = test
            self.running += 1
        return test

    def settle(self, name: str, status: Status, at: int) -> int:
        tree, test = self.tree, self.test(name, at)
        if tree.status(test) is Status.UNFINISHED:
            self.running -= 1
        tree.set_status(test, status)
        if status is not Status.FAILED:
            del self.tests[name]
            reason = self.reasons.pop(test, None)
            if reason and status is Status.SKIPPED:
                tree.set_note(test, reason[1].message.partition(": ")[2])
        elif not self.last_failed.startswith(f"{name}/"):
            self.last_failed = name
        return test

    def read(self, line: Line, test: int) -> bool:
        """Note a line that `test` printed, and say whether it was one of Go's messages."""
        match = _MESSAGE.match(line.text, 0, MAX_MATCHED)
        if match is None:
            return False
        logged, status = match["logged"], self.tree.status(test)
        failure = FailureLine(
            line.number, line.text, "assertion", weight=weights.REASON, group=test
        )
        if match["panic"]:
            self._panic(failure)
        elif match["example"]:
            if self.tree.name(test).startswith("Example"):
                self.reasons[test] = True, failure
        elif status is Status.SKIPPED:  # before Go 1.14, messages follow the result
            self.tree.set_note(test, logged or "")
        elif status is not Status.PASSED and test != self.group:
            final, _ = self.reasons.get(test, (False, None))
            if not final and (logged is None or logged.strip()):
                self.reasons[test] = _is_final(logged), failure
        return True

    def end(self, at: int, status: Status | None, at_end: bool = False) -> None:
        """Without a status, the package never printed one."""
        tree = self.tree
        for test in self.tests.values():
            if tree.status(test) is Status.UNFINISHED and (self.timeout or not at_end):
                tree.set_status(test, status if status is Status.PASSED else Status.CRASHED)
        for test, (_, failure) in self.reasons.items():
            if tree.status(test) in BAD:
                crashed = tree.status(test) is Status.CRASHED  # then it was only a log line
                message = whole_message(self.scope, failure.line, at)
                weight = weights.HINT if crashed else weights.REASON
                tree.report(failure._replace(message=message, weight=weight))
        if self.timeout:
            tree.report(self.timeout)
        if status is not None:
            tree.set_status(self.group, status)
        self.tests, self.reasons, self.timeout, self.running = {}, {}, None, 0

    def _panic(self, failure: FailureLine) -> None:
        test = failure.group or self.group
        if failure.message.startswith("panic: test timed out"):
            self.timeout = failure._replace(kind="timeout", weight=weights.STATED, proof=True)
            return
        # A subtest that panics fails its parents first, and -json gives the panic to the last.
        failed = self.tests.get(self.last_failed)
        if failed and "[recovered" in failure.message and test in self.tree.path(failed):
            test = failed
        self.reasons.pop(test, None)
        self.tree.report(failure._replace(kind="panic", group=test))


def whole_message(scope: Scope, first: int, stop: int) -> str:
    """A message's further lines are indented under it. An example's output is not."""
    texts = (text for _, text in body_lines(scope, first, stop))
    head = next(texts, "")
    if head.startswith("got:"):
        shown = lines = [head, *takewhile(lambda text: not _AFTER_EXAMPLE.match(text), texts)]
    elif _indent(head):
        lines = [head, *takewhile(lambda text: _indent(text) > _indent(head) or not text, texts)]
        shown = list(takewhile(lambda text: text.strip() not in ("", "Diff:"), lines))
        del shown[MESSAGE_LINES:]
    else:
        return head
    return with_difference(" ".join(" ".join(shown).split()), lines)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def telling_message(body: list[PastLine]) -> PastLine | None:
    """Which of all that a failed test printed is its reason. Indentation does not matter."""
    last = None
    for line in body:
        if match := _MESSAGE.match(line.text) or _MESSAGE.match(f" {line.text}"):
            last = line
            if _is_final(match["logged"]):
                break
    return last


def _is_final(logged: str | None) -> bool:
    """Whether no later message is a better reason than this one."""
    return logged is None or bool(_COMPARES.search(logged))
