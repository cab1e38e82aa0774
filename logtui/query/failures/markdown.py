"""A failure as Markdown, for `--markdown` and the clipboard.

Text from the log appears only inside code spans and fences, where Markdown gives it no meaning.
"""

import re
from collections.abc import Iterator

from logtui.model.failure import FailureLine
from logtui.parsers.text.envelope import plain
from logtui.query.failures.account import Account
from logtui.query.failures.shortening import shorten_message
from logtui.query.query import Query
from logtui.query.secrets.masking import Secrets

MAX_LINES, MAX_WIDTH = 16, 300


def blocks(query: Query, secrets: Secrets, failure: FailureLine) -> Iterator[str]:
    account = Account(query, secrets, failure)
    yield f"### {account.heading}: {code(account.headline)}"
    where = code(account.where) + (f" in {code(account.trail)}" if account.trail else "")
    yield where + (", new in this run" if account.is_new else "")
    rows = list(account.rows(MAX_LINES, MAX_WIDTH))
    if account.adds_to(secrets.line(line) for line, _ in rows if line is not None):
        yield code(account.message)
    yield _fence([text for _, text in rows])
    for rival in account.rivals:
        yield f"Or else {code(secrets.mask(query.where(rival.line)))}: {code(rival.message)}"
    if account.evidence:
        yield code(account.evidence)
    if failure.hint:
        yield f"Hint: {code(failure.hint)}"
    if account.table:
        yield _fence([shorten_message(text, MAX_WIDTH) for text, _ in account.table])
    if account.rerun:
        yield "Rerun it:\n\n" + _fence([account.rerun])


def code(text: str) -> str:
    text = shorten_message(plain(text), MAX_WIDTH).strip()
    ticks, pad = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else ""


def _fence(lines: list[str]) -> str:
    body = "\n".join(lines)
    ticks = _ticks(body, 3)
    return f"{ticks}text\n{body}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    """A run of backticks longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
