"""All that the reports and `y` tell of one failure, with its secrets masked."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from logtui.model.failure import FailureLine, Role
from logtui.model.status import Kind
from logtui.model.tree import ROOT
from logtui.parsers.text.envelope import plain
from logtui.parsers.text.patterns import lazy
from logtui.query.failures import describing
from logtui.query.failures.explaining import explain
from logtui.query.failures.reasons import rivals_of
from logtui.query.failures.rerun import rerun_command
from logtui.query.failures.shortening import shorten_message
from logtui.query.query import Query
from logtui.query.rows.logger_prefix import logger_prefix
from logtui.query.secrets.masking import Secrets

# How far above a failure its command is looked for.
_COMMAND_REACH = 2000
# As GitHub and Azure, GitLab and Travis, and a shell's `set -x` print it.
_COMMAND = lazy(r"(?:##\[group\]Run |(?:##|)\[command\]|\$ |\+{1,3}+ (?=[\w./-]++ ))(\S.*+)")
_WORD = lazy(r"\w++")
_NAME = 100  # characters of a step's or a test's
_LONGEST_KEPT_PREFIX = 30
_MARKDOWN_LINES, _MARKDOWN_WIDTH = 16, 300
_LEVELS = {"E": "ERROR ", "W": "WARNING "}
_BOOKKEEPING = ("echo ", "exit ", "set ", "cd ", "export ", "rm ", "return ", "trap ", "local ")


def line_text(secrets: Secrets, line: int, width: int, is_context: bool = True) -> str:
    """Without a logger's prefix, which can take half of the width. Context also lacks its rank."""
    text = secrets.line(line).rstrip()
    start, stop, level = logger_prefix(text, in_gutter=is_context)
    if text[stop:] and (is_context or stop - start > _LONGEST_KEPT_PREFIX):
        text = text[:start] + _LEVELS.get(level, "") + text[stop:]
    return shorten_message(text, width)


class Account:
    def __init__(self, query: Query, secrets: Secrets, failure: FailureLine) -> None:
        self._query, self._secrets, self.failure = query, secrets, failure
        self.heading = "Cause" if failure.role is Role.CAUSE else "Failure"
        self.headline = describing.headline(failure) + (", a guess" if failure.guess else "")
        self.where = self._safe(query.where(failure.line))
        self.is_new = query.is_new(failure.line)
        names = describing.trail(query, failure.group or ROOT)
        self.trail = " › ".join(dict.fromkeys(shorten_message(self._safe(n), _NAME) for n in names))
        self.message = self._safe(failure.message)
        self.rivals = [f._replace(message=self._safe(f.message)) for f in rivals_of(query, failure)]
        self.evidence = "" if self.rivals else self._safe(failure.evidence)
        # Several mismatches can share a line, and each has a table.
        beside = (each for each in query.failures if each.table and each.line == failure.line)
        rows = (row for each in beside for row in describing.table_lines(each))
        self.table = [(self._safe(text), differs) for text, differs in rows]
        test = query.test_of(failure)
        self.rerun = "" if test is None else secrets.mask(rerun_command(query.tree, test) or "")
        self.costs, self._unchanged = explain(query, failure)

    def rows(self, most: int, width: int) -> Iterator[tuple[int | None, str]]:
        """The lines that explain it, in order. A row without a line is a gap in a diff."""
        lines = sorted(list(self.costs)[:most])
        for before, line in pairwise([*lines[:1], *lines]):
            if same := len([each for each in self._unchanged if before < each < line]):
                yield None, f"… {same:,} lines, the same on both sides"
            yield line, line_text(self._secrets, line, width, line != self.failure.line)

    def adds_to(self, texts: Iterable[str]) -> bool:
        """Whether the message says more than these do."""
        shown = " ".join(texts)
        return not all(word in shown for word in _WORD.findall(self.message))

    def command(self) -> str:
        """The last one that the log shows in the failure's step, above it."""
        tree, line = self._query.tree, self.failure.line
        holders = (tree.enclosing(tree.owner(line), kind) for kind in (Kind.STEP, Kind.SOURCE))
        first = tree.first(next(filter(None, holders), ROOT))
        above = range(line - 1, max(line - _COMMAND_REACH, first), -1)
        # GitHub names a step by its script's first line, which is the command only if it is alone.
        is_one_line = "".join(tree.lines.texts(first + 2, first + 3)).startswith("shell: ")
        is_script = tree.lines.text(first).startswith("##[group]Run ") and not is_one_line
        for each in above if is_script else (*above, first):
            if tree.kind(tree.owner(each)) < Kind.TEST:
                found = _COMMAND.match(tree.lines.text(each))
                if found and not found[1].startswith(_BOOKKEEPING):
                    return self._safe(found[1])
        return ""

    def as_markdown(self) -> Iterator[str]:
        """In blocks. Text from the log appears only inside code spans and fences."""
        yield f"### {self.heading}: {code(self.headline)}"
        where = code(self.where) + (f" in {code(self.trail)}" if self.trail else "")
        yield where + (", new in this run" if self.is_new else "")
        rows = list(self.rows(_MARKDOWN_LINES, _MARKDOWN_WIDTH))
        if self.adds_to(self._secrets.line(line) for line, _ in rows if line is not None):
            yield code(self.message)
        yield _fence([text for _, text in rows])
        for rival in self.rivals:
            where = self._safe(self._query.where(rival.line))
            yield f"Or else {code(where)}: {code(rival.message)}"
        if self.evidence:
            yield code(self.evidence)
        if self.failure.hint:
            yield f"Hint: {code(self.failure.hint)}"
        if self.table:
            yield _fence([shorten_message(text, _MARKDOWN_WIDTH) for text, _ in self.table])
        if self.rerun:
            yield "Rerun it:\n\n" + _fence([self.rerun])

    def _safe(self, text: str) -> str:
        return plain(self._secrets.mask(text))


def code(text: str) -> str:
    """A code span, within which Markdown gives a log's text no meaning."""
    text = shorten_message(plain(text), _MARKDOWN_WIDTH).strip()
    ticks, pad = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else ""


def _fence(lines: list[str]) -> str:
    body = "\n".join(lines)
    ticks = _ticks(body, 3)
    return f"{ticks}text\n{body}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    """A run of backticks longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
