"""`--markdown`: a short report for `$GITHUB_STEP_SUMMARY` or a bug report.

Text from the log appears only inside code spans and fences, where Markdown gives it no meaning.
"""

from collections.abc import Iterator

from logtui.model.status import Verdict
from logtui.query.failures.account import Account, code
from logtui.query.query import Query
from logtui.query.secrets.masking import Secrets
from logtui.query.wording import listed
from logtui.reports import contents
from logtui.reports.contents import Section

# GitHub takes 1 MiB in a step summary, but only 65,536 characters in an issue or comment.
MAX_BYTES = 60_000
MAX_TESTS = 50
MAX_JOBS = 12
_VERDICTS = {
    Verdict.FAILED: "❌ Failed",
    Verdict.PASSED: "✅ Passed",
    Verdict.INCOMPLETE: "⏳ Incomplete",
    Verdict.UNKNOWN: "❔ No verdict",
}


def render(query: Query, show_secrets: bool = False) -> Iterator[str]:
    secrets = Secrets(query, show_secrets)
    size = 0
    for block in _blocks(query, secrets):
        size += len(block.encode()) + 2
        if size > MAX_BYTES:
            yield "The rest is left out, to keep within GitHub's size limit.\n\n"
            break
        yield block + "\n\n"
    if secrets.count:
        yield f"{secrets.note}.\n"


def _blocks(query: Query, secrets: Secrets) -> Iterator[str]:
    head = contents.head(query, secrets)
    yield f"## {_VERDICTS[query.verdict]}: {code(head.title)}"
    if head.jobs:
        yield f"**{head.jobs}**"
    yield " · ".join(text for _, text in head.counts)
    yield from (f"{label.capitalize()}: {code(text)}" for label, text in head.notes)
    if query.failures:
        yield from Account(query, secrets, query.failures[0]).as_markdown()
    sections = list(contents.sections(query, secrets, most=20, most_minor=5))
    if tests := [test for f in query.failures if (test := query.test_of(f)) is not None]:
        failed = Section("Failed tests", *contents.test_items(query, tests, MAX_TESTS))
        sections.insert(1 if query.is_run else 0, failed)  # a run's reasons say more, and go first
    yield from (_list(section, secrets) for section in sections)


def _list(section: Section, secrets: Secrets) -> str:
    rows = [f"### {section.heading}", ""]
    for item in (each.masked(secrets) for each in section.items):
        words = " ".join(filter(None, [item.label, code(item.name)]))
        rows.append(f"- {words}: {code(item.detail)}" if item.detail else f"- {words}")
        if item.under:
            rows.append(f"  - {listed([code(name) for name in item.under], MAX_JOBS)}")
    if section.total > len(section.items):
        rows.append(f"- and {section.total - len(section.items):,} more")
    return "\n".join(rows)
