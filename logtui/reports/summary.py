"""`--summary`: the verdict, the cause and what else matters, in one screen."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

from logtui.model.status import BAD, Status, Verdict
from logtui.parsers.text.envelope import plain
from logtui.query import wording
from logtui.query.failures.account import Account
from logtui.query.failures.shortening import shorten_message
from logtui.query.query import Query
from logtui.query.secrets.masking import Secrets
from logtui.query.wording import listed
from logtui.reports import contents
from logtui.reports.contents import Item, Section

SCREEN_ROWS = 23  # and the shell's prompt
_HEADING_WIDTH = 10
_MOST_LINES = 6  # of the log
_MESSAGE_ROWS, _LOST_IN_WRAPPING = 3, 6
_RED, _GREEN, _YELLOW, _BOLD, _DIM = "31", "32", "33", "1", "2"
_VERDICTS = {
    Verdict.FAILED: ("✗ FAILED", "1;31"),
    Verdict.PASSED: ("✓ PASSED", "1;32"),
    Verdict.INCOMPLETE: ("… INCOMPLETE", "1;33"),
    Verdict.UNKNOWN: ("? UNKNOWN", _BOLD),
}
_STATUS_COLOURS = {**dict.fromkeys(BAD, _RED), Status.FLAKY: _YELLOW, Status.PASSED: _GREEN}

Paint = Callable[[str, str], str]


def render(query: Query, width: int, colour: bool, show_secrets: bool = False) -> Iterator[str]:
    def paint(text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if colour and code and text else text

    secrets = Secrets(query, show_secrets)
    head = contents.head(query, secrets)
    rows = [f"{paint(*_VERDICTS[query.verdict])}  {head.title}"]
    if head.jobs:
        rows.append(paint(head.jobs, _BOLD))
    rows.append(" · ".join(paint(text, _STATUS_COLOURS.get(s, "")) for s, text in head.counts))
    rows += (paint(f"{label}: {text}", _YELLOW) for label, text in head.notes)
    sections = list(contents.sections(query, secrets, most=8, most_minor=3))
    if query.failures:
        account = Account(query, secrets, query.failures[0])
        for lines in range(_MOST_LINES, 0, -1):  # as many as the lists leave room for
            cause = ["", *_cause(query, account, lines, width, paint)]
            if len(rows) + len(cause) + sum(map(_height, sections)) + 2 <= SCREEN_ROWS:
                break
        rows += cause
    if sections:
        rows += ["", *_lists(sections, secrets, SCREEN_ROWS - len(rows) - 2, width, paint)]
    if secrets.count:
        rows.append(paint(f"{secrets.note}; --show-secrets keeps them", _DIM))
    return (row + "\n" for row in rows)


def _cause(query: Query, account: Account, lines: int, width: int, paint: Paint) -> Iterator[str]:
    def wrapped(text: str, colour: str) -> Iterator[str]:
        text = shorten_message(text, _MESSAGE_ROWS * (width - 2 - _LOST_IN_WRAPPING))
        rows = textwrap.wrap(text, width - 2, max_lines=_MESSAGE_ROWS, placeholder="…")
        return ("  " + paint(row, colour) for row in rows)

    facts = [account.headline, account.where, *(["new in this run"] if account.is_new else [])]
    yield f"{paint(account.heading, _BOLD)}  {' · '.join(facts)}"
    if account.trail:
        yield "  " + wording.shorten_start(account.trail, width - 2)
    digits = len(str(query.place(max(account.costs))[1]))
    rows = list(account.rows(lines, width - digits - 5)) if lines > 1 else []
    if account.adds_to(text for _, text in rows):
        yield from wrapped(account.message, _RED)
    for line, text in rows:
        number = "" if line is None else query.place(line)[1]
        colour = _RED if line == account.failure.line else ""
        yield paint(f"  {number:>{digits}} │ ", _DIM) + paint(plain(text), colour)
    for rival in account.rivals:
        text = shorten_message(rival.message, width - digits - 14)
        yield f"  {paint(f'or line {query.place(rival.line)[1]}:', _DIM)} {text}"
    yield from wrapped(account.evidence, "")
    yield from wrapped(account.failure.hint and f"hint: {account.failure.hint}", _DIM)
    for text, differs in account.table:
        yield "    " + paint(text, _YELLOW if differs else "")
    if account.rerun:
        yield f"  {paint('rerun:', _DIM)} {account.rerun}"


def _lists(
    sections: list[Section], secrets: Secrets, room: int, width: int, paint: Paint
) -> Iterator[str]:
    """Each list gets one row; the rest of the room goes to the earlier, weightier ones."""
    spare = room - len(sections)
    indent = max(_HEADING_WIDTH, *(len(section.heading) + 2 for section in sections))
    for section in sections:
        shown = min(len(section.items), 1 + max(spare, 0))
        spare -= shown - 1
        for index, item in enumerate(each.masked(secrets) for each in section.items[:shown]):
            left_out = section.total - shown if index == shown - 1 else 0
            more = f" (+{left_out:,} more)" if left_out else ""
            text = _fitted(item, width - indent - len(more))
            heading = paint(("" if index else section.heading).ljust(indent), _BOLD)
            yield heading + text + paint(more, _DIM)
            if item.under and spare > 0:
                spare -= 1
                yield " " * (indent + 2) + paint(_names(item.under, width - indent - 2), _DIM)


def _height(section: Section) -> int:
    if section.heading in contents.MINOR:
        return 1
    return sum(2 if item.under else 1 for item in section.items)


def _fitted(item: Item, width: int) -> str:
    words = [item.label, f"{item.name}:", item.detail] if item.detail else [item.label, item.name]
    lead = "".join(f"{plain(word)} " for word in words[:-1] if word)
    if item.detail:
        lead = shorten_message(lead, max(width // 2, width - len(item.detail)))
    return (lead + shorten_message(plain(words[-1]), max(width - len(lead), 1))).rstrip()


def _names(names: Sequence[str], width: int) -> str:
    """As many as fit, and at least the start of one."""
    texts = (plain(listed(names, most)) for most in range(min(len(names), width), 0, -1))
    fallback = wording.shorten(plain(listed(names, 1)), width)
    return next((text for text in texts if len(text) <= width), fallback)
