"""`--summary`: the verdict, the cause and what else matters, in one screen."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

from logtui.model.failure import FailureLine, Role
from logtui.model.status import BAD, Status, Verdict
from logtui.parsers.text.envelope import plain
from logtui.query import wording
from logtui.query.failures import digest
from logtui.query.failures.rerun import rerun_command
from logtui.query.query import Query
from logtui.query.runs import run_digest
from logtui.query.runs.jobs import listed
from logtui.query.secrets.masking import Secrets
from logtui.reports import brief
from logtui.reports.parts import BriefPart

SCREEN_ROWS = 23  # and the shell's prompt
_HEADING_WIDTH = 10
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
    counts = (paint(text, _STATUS_COLOURS.get(s, "")) for s, text in brief.counts_line(query))
    title = plain(secrets.mask(query.log.inputs.title))
    rows = [f"{paint(*_VERDICTS[query.verdict])}  {title}", " · ".join(counts)]
    if query.is_run:
        rows.insert(1, paint(" · ".join(text for _, text in run_digest.headline(query)), _BOLD))
    rows += [paint(f"note: {notice}", _YELLOW) for notice in brief.notices(query, secrets)]
    if text := brief.filter_line(query):
        rows.append(f"filter: {plain(secrets.mask(text))}")
    if query.failures:
        rows += ["", *_cause(query, secrets, query.failures[0], width, paint)]
    parts = list(brief.parts(query, secrets, most=8, most_minor=3))
    if parts:
        rows += ["", *_lists(parts, secrets, SCREEN_ROWS - len(rows) - 2, width, paint)]
    if secrets.count:
        rows.append(paint(f"{secrets.note}; --show-secrets keeps them", _DIM))
    return (row + "\n" for row in rows)


def _cause(
    query: Query, secrets: Secrets, failure: FailureLine, width: int, paint: Paint
) -> Iterator[str]:
    heading = "Cause" if failure.role is Role.CAUSE else "Failure"
    facts = [digest.headline(failure), secrets.mask(query.where(failure.line))]
    facts += ["new in this run"] * query.is_new(failure.line)
    yield f"{paint(heading, _BOLD)}  {' · '.join(facts)}"
    if trail := plain(digest.whereabouts(query, secrets, failure)):
        yield "  " + (trail if len(trail) <= width - 2 else "…" + trail[3 - width :])
    for line in textwrap.wrap(
        plain(secrets.mask(failure.message)), width - 2, max_lines=3, placeholder="…"
    ):
        yield "  " + paint(line, _RED)
    for line in textwrap.wrap(
        plain(secrets.mask(failure.evidence)), width - 2, max_lines=3, placeholder="…"
    ):
        yield "  " + line
    for line in textwrap.wrap(f"hint: {failure.hint}" if failure.hint else "", width - 2):
        yield "  " + paint(line, _DIM)
    # Several mismatches can share a line, and each has a table.
    for other in query.failures:
        if other.line == failure.line:
            for line, differs in digest.table_lines(other):
                yield "    " + paint(plain(secrets.mask(line)), _YELLOW * differs)
    test = query.test_of(failure)
    if test is not None and (command := rerun_command(query.tree, test)):
        yield f"  {paint('rerun:', _DIM)} {secrets.mask(command)}"


def _lists(
    parts: list[BriefPart], secrets: Secrets, room: int, width: int, paint: Paint
) -> Iterator[str]:
    """Each list gets one row; the rest of the room goes to the earlier, weightier ones."""
    spare = room - len(parts)
    indent = max(_HEADING_WIDTH, *(len(part.heading) + 2 for part in parts))
    for part in parts:
        shown = min(len(part.items), 1 + max(spare, 0))
        spare -= shown - 1
        for index, item in enumerate(each.masked(secrets) for each in part.items[:shown]):
            more = f" (+{part.total - shown:,} more)" * (index == shown - 1 and part.total > shown)
            text = " ".join(filter(None, [item.label, item.name]))
            text = plain(f"{text}: {item.detail}" if item.detail else text)
            heading = paint((part.heading * (index == 0)).ljust(indent), _BOLD)
            yield heading + wording.shorten(text, width - indent - len(more)) + paint(more, _DIM)
            if item.under and spare > 0:
                spare -= 1
                yield " " * (indent + 2) + paint(_names(item.under, width - indent - 2), _DIM)


def _names(names: Sequence[str], width: int) -> str:
    """As many as fit, and at least the start of one."""
    texts = (plain(listed(names, most)) for most in range(min(len(names), width), 0, -1))
    return next(
        (t for t in texts if len(t) <= width), wording.shorten(plain(listed(names, 1)), width)
    )
