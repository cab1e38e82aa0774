"""A failure as Markdown, for `--markdown` and the clipboard.

Text from the log appears only inside code spans and fences, where Markdown gives it no meaning.
"""

import re
from collections.abc import Iterator

from logtui.model.failure import FailureLine, Role
from logtui.parsers.text.envelope import plain
from logtui.query import wording
from logtui.query.failures import digest
from logtui.query.failures.rerun import rerun_command
from logtui.query.query import Query
from logtui.query.secrets.masking import Secrets

MAX_LINE = 300


def blocks(query: Query, secrets: Secrets, failure: FailureLine) -> Iterator[str]:
    heading = "Cause" if failure.role is Role.CAUSE else "Failure"
    yield f"### {heading}: {code(digest.headline(failure))}"
    trail = digest.whereabouts(query, secrets, failure)
    where = code(secrets.mask(query.where(failure.line))) + (f" in {code(trail)}" if trail else "")
    yield where + (", new in this run" if query.is_new(failure.line) else "")
    yield _fence([secrets.line(line) for line in digest.excerpt(query, failure, 12, 3)])
    if failure.evidence:
        yield code(secrets.mask(failure.evidence))
    if failure.hint:
        yield f"Hint: {code(failure.hint)}"
    if failure.table:
        yield _fence([secrets.mask(line) for line, _ in digest.table_lines(failure)])
    test = query.test_of(failure)
    if test is not None and (command := rerun_command(query.tree, test)):
        yield "Rerun it:\n\n" + _fence([secrets.mask(command)], width=len(command))


def code(text: str) -> str:
    text = wording.shorten(plain(text), MAX_LINE).strip()
    ticks, pad = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else ""


def _fence(lines: list[str], width: int = MAX_LINE) -> str:
    body = "\n".join(wording.shorten(line, width) for line in lines)
    ticks = _ticks(body, 3)
    return f"{ticks}text\n{body}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    """A run of backticks longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
