"""`--markdown`: a short report for `$GITHUB_STEP_SUMMARY` or a bug report.

Text from the log appears only inside code spans and fences, where Markdown gives it no meaning.
"""

import re
from collections.abc import Iterator

from logtui.model.failure import FailureLine, Role
from logtui.model.status import Verdict
from logtui.parsers.text.envelope import plain
from logtui.query import digest, run_digest, wording
from logtui.query.jobs import listed
from logtui.query.query import Query
from logtui.query.rerun import rerun_command
from logtui.reports import brief

# GitHub takes 1 MiB in a step summary, but only 65,536 characters in an issue or comment.
MAX_BYTES = 60_000
MAX_LINE = 300
MAX_TESTS = 50
MAX_JOBS = 12
_VERDICTS = {
    Verdict.FAILED: "❌ Failed",
    Verdict.PASSED: "✅ Passed",
    Verdict.INCOMPLETE: "⏳ Incomplete",
    Verdict.UNKNOWN: "❔ No verdict",
}


def render(query: Query) -> Iterator[str]:
    size = 0
    for block in _blocks(query):
        size += len(block.encode()) + 2
        if size > MAX_BYTES:
            yield "The rest is left out, to keep within GitHub's size limit.\n"
            return
        yield block + "\n\n"


def excerpt(query: Query, failure: FailureLine) -> str:
    """One failure, as the report gives its cause."""
    return "\n\n".join(_cause(query, failure)) + "\n"


def _blocks(query: Query) -> Iterator[str]:
    yield f"## {_VERDICTS[query.verdict]}: {_code(query.log.inputs.title)}"
    if query.is_run:
        yield "**" + " · ".join(text for _, text in run_digest.headline(query)) + "**"
    yield " · ".join(text for _, text in brief.counts_line(query))
    yield from (f"Note: {_code(notice)}" for notice in query.log.notices[:5])
    if text := brief.filter_line(query):
        yield f"Filter: {_code(text)}"
    if query.failures:
        yield from _cause(query, query.failures[0])
    parts = list(brief.parts(query, most=20, most_minor=5))
    if tests := [test for f in query.failures if (test := query.test_of(f)) is not None]:
        failed = brief.BriefPart("Failed tests", *brief.test_items(query, tests, MAX_TESTS))
        parts.insert(query.is_run, failed)  # a run's reasons say more, and go first
    yield from map(_list, parts)


def _cause(query: Query, failure: FailureLine) -> Iterator[str]:
    heading = "Cause" if failure.role is Role.CAUSE else "Failure"
    yield f"### {heading}: {_code(digest.headline(failure))}"
    trail = digest.whereabouts(query, failure)
    where = _code(query.where(failure.line)) + (f" in {_code(trail)}" if trail else "")
    yield where + (", new in this run" if query.is_new(failure.line) else "")
    yield _fence([query.log.lines.text(line) for line in digest.excerpt(query, failure, 12, 3)])
    if failure.evidence:
        yield _code(failure.evidence)
    if failure.table:
        yield _fence([line for line, _ in digest.table_lines(failure)])
    test = query.test_of(failure)
    if test is not None and (command := rerun_command(query.tree, test)):
        yield "Rerun it:\n\n" + _fence([command], width=len(command))


def _list(part: brief.BriefPart) -> str:
    rows = [f"### {part.heading}", ""]
    for item in part.items:
        words = " ".join(filter(None, [item.label, _code(item.name)]))
        rows.append(f"- {words}: {_code(item.detail)}" if item.detail else f"- {words}")
        if item.under:
            rows.append(f"  - {listed([_code(name) for name in item.under], MAX_JOBS)}")
    if part.total > len(part.items):
        rows.append(f"- and {part.total - len(part.items):,} more")
    return "\n".join(rows)


def _code(text: str) -> str:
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
