"""`--excerpt`: the few lines that explain a log, as plain text within a budget of characters.

Every row of the whole excerpt has a cost, and the cheapest are kept until the budget is spent. A
reason's own line costs less than any context, so more reasons come before more context.
"""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from logtui.diagnosis.endings import last_errors
from logtui.model.failure import FailureLine, Role
from logtui.model.status import Kind, Verdict
from logtui.model.tree import ROOT
from logtui.parsers.text.envelope import plain
from logtui.query import groups, wording
from logtui.query.cluster.facts import facts_of
from logtui.query.comparing.changes import Change, against
from logtui.query.failures import lint
from logtui.query.failures.account import Account, line_text
from logtui.query.failures.explaining import MAX_COST, explain
from logtui.query.failures.reasons import (
    DistinctReason,
    distinct_reasons,
    seen_in_words,
)
from logtui.query.failures.shortening import shorten_message
from logtui.query.query import Query
from logtui.query.secrets.masking import Secrets
from logtui.query.secrets.shapes import MASK
from logtui.query.wording import listed
from logtui.reports import contents
from logtui.reports.check import check

# Costs. Context begins at 1: see `explaining`.
_VERDICT, _FIRST_REASON, _NOTICE, _OTHER_REASON, _DETAIL, _ASIDE = -4, -3, -2, -1, 0.5, 6
_HEADING = MAX_COST + 1  # it comes only with a row that is under it
# What multiplies the cost of context, for all but the first reason.
_LATER, _AFTER_A_SURE_CAUSE = 2, 5
_ENOUGH = 16  # of context, for a cause that is no guess
_SHORTEST_REASON = 60  # characters
_NAMED, _LINT_NAMED = 3, 8  # in one row
_LAST_LINES = 10
_NARROWEST, _WIDEST = 100, 300
# The closing command shows so many lines on each side of the cause.
_MORE_LINES = 100


@dataclass(eq=False)
class _Row:
    cost: float
    text: str
    line: int | None = None  # of the log
    needs: "_Row | None" = None  # it is kept only with that one

    def with_needs(self) -> "set[_Row]":
        return {self, *(self.needs.with_needs() if self.needs else ())}


def render(
    query: Query, budget: int, logs: Sequence[str] = (), show_secrets: bool = False
) -> Iterator[str]:
    """`logs` are as the user named them, for the command that shows more."""
    secrets = Secrets(query, show_secrets)
    # With `--against`, what is new comes first.
    reasons = sorted(distinct_reasons(query), key=lambda r: seen_in_words(query, r) != "new")
    writer = _Writer(query, secrets, min(max(budget // 20, _NARROWEST), _WIDEST))
    rows = list(writer.head(len(reasons)))
    sections = [
        list(writer.reason(reason, number, len(reasons)))
        for number, reason in zip(range(1, budget // _SHORTEST_REASON + 2), reasons, strict=False)
    ]
    rows += (row for section in sections for row in section)
    rows += writer.ending(reasons[0].first if reasons else None)
    more = _more(query, secrets, logs, reasons[0].first.line if reasons else None)

    def foot(reasons_left: int, lines_left: int, masked: int) -> str:
        left = [wording.plural(reasons_left, "reason")] if reasons_left else []
        if lines_left:
            left.append(wording.plural(lines_left, "line"))
        omitted = f"Left out: {', '.join(left)}." if left else ""
        note = f"{wording.plural(masked, 'secret')} masked." if masked else ""
        return "\n" + wording.joined("\n", wording.joined(" ", omitted, note), more)

    size = len(query.log.lines)
    kept = _cheapest(rows, budget - len(foot(len(reasons), size, secrets.count)))
    told = sum(1 for section in sections if any(row in kept for row in section))
    text = "".join(f"{row.text}\n" for row in rows if row in kept)
    shown = {row.line for row in kept} - {None}
    masked = min(secrets.count, text.count(MASK) + more.count(MASK))
    yield (text + foot(len(reasons) - told, size - len(shown), masked))[:budget]


def _cheapest(rows: list[_Row], room: int) -> set[_Row]:
    kept: set[_Row] = set()
    lines: set[int | None] = set()
    for row in sorted(rows, key=lambda row: row.cost):
        if row.cost > MAX_COST or (row.line is not None and row.line in lines):
            continue
        wanted = row.with_needs() - kept
        if (size := sum(len(each.text) + 1 for each in wanted)) <= room:
            room -= size
            kept |= wanted
            lines.update(each.line for each in wanted)
        elif row.cost > _ASIDE:  # or short, idle lines would fill the rest
            break
    return kept


def _last_line(query: Query, failure: FailureLine) -> int:
    """Of its step, or else of its source."""
    tree = query.tree
    stop = tree.stops.get(tree.enclosing(tree.owner(failure.line), Kind.STEP) or ROOT)
    last = tree.lines.find(tree.lines.locate(failure.line)[0], len(tree.lines))
    return max(stop - 1 if stop else last or 0, failure.line)


def _more(query: Query, secrets: Secrets, logs: Sequence[str], line: int | None) -> str:
    if not (lines := query.log.lines):
        return ""
    source, number = query.place(line := len(lines) - 1 if line is None else line)
    last = lines.find(lines.locate(line)[0], number + _MORE_LINES) or line
    span = f"{max(number - _MORE_LINES, 1)}-{query.place(last)[1]}"
    if len(lines.sources) > 1:
        span = f"{source}:{span}"
    names = [name for name in logs if name != "-" and not name.startswith("/dev/")] or ["LOG"]
    words = ["logtui", *names, "--lines", "-n", "--range", span]
    return f"More: {shlex.join(plain(secrets.mask(word)) for word in words)}\n"


class _Writer:
    def __init__(self, query: Query, secrets: Secrets, width: int) -> None:
        self._query, self._secrets, self._width = query, secrets, width

    def head(self, reasons: int) -> Iterator[_Row]:
        query, head = self._query, contents.head(self._query, self._secrets)
        title = f"{query.verdict.upper()} {wording.shorten(head.title, self._width // 2)}"
        counts = [text for _, text in head.counts]
        yield _Row(_VERDICT, wording.joined(" · ", title, head.jobs, *counts))
        yield from (self._fact(_NOTICE, label, text) for label, text in head.notes)
        if why := check(query).why:
            yield self._fact(_NOTICE, "why", why)
        if query.baseline:
            changes = against(query, Kind.TEST)
            counts = [f"{len(changes[what]):,} {what.lower()}" for what in Change if changes[what]]
            yield self._fact(_NOTICE, "changes", ", ".join(counts) or "none in tests")
        for label, found in lint.counts(query).items():
            if counts := [f"{count:,} {name}" for name, count in found]:
                yield self._fact(_NOTICE, label.lower(), listed(counts, _LINT_NAMED))
        for odd in facts_of(query.log).anomalies:
            where = query.where(odd.line)
            yield self._fact(_DETAIL if reasons else _NOTICE, "anomaly", f"{odd.message} ({where})")

    def reason(self, reason: DistinctReason, number: int, total: int) -> Iterator[_Row]:
        account = Account(self._query, self._secrets, reason.first)
        weight = 1 if number == 1 else _LATER
        heading = self._heading(reason, account, f"Reason {number} of {total}")
        cost: float = _FIRST_REASON if number == 1 else _OTHER_REASON
        own = self._log_row(reason.first.line, cost, heading, 2 * self._width // weight)
        yield heading

        def fact(cost: float, label: str, text: str, width: int = 0) -> Iterator[_Row]:
            if text:
                yield self._fact(cost, label, text, own, width)

        costs = account.costs
        lines = list(account.rows(len(costs), self._width))
        if (command := account.command()) not in account.trail:
            yield from fact(weight, "command", command)
        surely_shown = [n for n in costs if costs[n] <= (_ASIDE if number == 1 else 0)]
        if account.adds_to(map(self._secrets.line, surely_shown)):
            yield from fact(own.cost, "reason", account.message, 2 * self._width // weight)
        needs = own
        for line, text in lines:
            if line is None:  # the lines below a gap in a diff come with it
                yield (needs := _Row(_HEADING, text, needs=own))
            elif line == own.line:
                yield own
            elif costs[line] <= _ENOUGH or reason.first.guess:
                yield _Row(costs[line] * weight, self._numbered(line, text), line, needs)
        yield from (_Row(weight, f"  {text}", needs=own) for text, _ in account.table)
        yield from fact(weight * 2, "why", account.evidence, _WIDEST)
        yield from fact(weight * 2, "hint", reason.first.hint)
        yield from fact(_DETAIL * weight, "also in", self._others(reason))
        if account.rerun:  # it is never shortened
            yield _Row(_DETAIL * weight, f"rerun: {account.rerun}", needs=own)
        for rival in account.rivals:
            yield from self._around(rival, "Or else", _OTHER_REASON, _LATER)

    def ending(self, cause: FailureLine | None) -> Iterator[_Row]:
        """What followed the cause, and the last output. With no cause, any errors too."""
        query, tree = self._query, self._query.tree
        if cause:
            told = {reason.first.line for reason in distinct_reasons(query)}
            rest = [f for f in query.failures if f.job == cause.job and f.line not in told]
            symptoms = [each for each in rest if each.role is Role.SYMPTOM]
            wrappers = [each for each in rest if each.role is Role.WRAPPER]
            if cause.guess and not wrappers:
                wrappers = [cause._replace(line=_last_line(query, cause), chain=())]
            for symptom in symptoms[:1]:
                yield from self._around(symptom, "Then", _ASIDE, MAX_COST)
            weight = _LATER if cause.guess else _AFTER_A_SURE_CAUSE
            if wrappers and (cause.guess or query.test_of(cause) is None):
                yield from self._around(wrappers[0], "Ending", 2, weight)
            return
        if query.verdict is not Verdict.PASSED and not query.selection:
            yield (heading := _Row(_HEADING, "\nLast errors"))
            errors = reversed(last_errors(tree)[:_NAMED])
            yield from (self._log_row(error.line, 0, heading) for error in errors)
        shown = query.selection.lines.nonzero()[0] if query.selection else range(len(tree.lines))
        last = shown[-_LAST_LINES:]
        yield (heading := _Row(_HEADING, "\nLast lines"))
        yield from (self._log_row(int(n), len(last) - at, heading) for at, n in enumerate(last))

    def _heading(self, reason: DistinctReason, account: Account, title: str) -> _Row:
        size = reason.size + (" alike" if reason.size and reason.varies else "")
        seen = seen_in_words(self._query, reason)
        facts = wording.joined(" · ", account.headline, size, seen)
        trail = wording.shorten_start(account.trail, self._width)
        return _Row(_HEADING, f"\n{title}: {facts}" + (f"\nin: {trail}" if trail else ""))

    def _others(self, reason: DistinctReason) -> str:
        query = self._query
        if len(reason.jobs) > 1:
            names = [query.jobs[job].name for job in reason.jobs if job != reason.first.job]
        else:
            tests = (query.test_of(each) for each in reason.failures[1:])
            names = [groups.title(query.tree, test) for test in tests if test is not None]
        return listed(names, _NAMED)

    def _around(self, failure: FailureLine, title: str, cost: float, weight: int) -> Iterator[_Row]:
        yield (heading := _Row(_HEADING, f"\n{title}"))
        for line, extra in sorted(explain(self._query, failure).costs.items()):
            if extra * weight <= MAX_COST - cost:
                total = max(cost, 0) + extra * weight if extra else cost
                yield self._log_row(line, total, heading, is_context=line != failure.line)

    def _log_row(
        self, line: int, cost: float, needs: _Row, width: int = 0, is_context: bool = False
    ) -> _Row:
        text = line_text(self._secrets, line, width or self._width, is_context)
        return _Row(cost, self._numbered(line, text), line, needs)

    def _numbered(self, line: int, text: str) -> str:
        source, number = self._query.place(line)
        several = len(self._query.log.lines.sources) > 1
        return f"{self._secrets.mask(source)}:{number}:{text}" if several else f"{number}:{text}"

    def _fact(
        self, cost: float, label: str, text: str, needs: _Row | None = None, width: int = 0
    ) -> _Row:
        text = shorten_message(plain(self._secrets.mask(text)), width or self._width)
        return _Row(cost, f"{label}: {text}", needs=needs)
