"""The list of `f`: failures by their reason, then flaky and unfinished tests, then the skips."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind, Status
from logtui.query import groups, wording
from logtui.query.failures import describing, lint, reasons
from logtui.query.failures.reasons import DistinctReason
from logtui.query.runs import run_summary
from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.lists.foldable import MAX_LISTED, Actions, Entry, heading
from logtui.tui.lists.panel import Panel
from logtui.tui.lists.scene import Scene

_NAME_WIDTH = 40
_HINT = "Enter go there · l h unfold, fold · / find · y copy · Y rerun · Esc close"


class FailureList:
    def __init__(self, scene: Scene, actions: Callable[[FailureLine], Actions]) -> None:
        self._scene, self._query, self._actions = scene, scene.query, actions

    def panel(self) -> Panel:
        query = self._query
        entries = list(map(self._reason, reasons.all_reasons(query)[:MAX_LISTED]))
        entries += self._by_file()
        for title, status in (("Flaky", Status.FLAKY), ("Unfinished", Status.UNFINISHED)):
            if tests := list(islice(query.groups(Kind.TEST, status), MAX_LISTED)):
                entries += [heading(title), *map(self._with_attempts, tests)]
        entries += self._skips()
        title = "Failures, causes first" if query.failures else "No failures"
        return Panel(title, entries, "f", _HINT)

    def _reason(self, reason: DistinctReason) -> Entry:
        query, first = self._query, reason.first
        is_cause = first.role is Role.CAUSE
        symbol = ("✗ ", styles.CAUSE) if is_cause else ("↳ ", styles.YELLOW)
        message = (first.message, styles.PLAIN if is_cause else styles.DIM)
        role = "symptom" if first.role is Role.SYMPTOM else "", styles.DIM
        seen = styles.seen(reasons.seen_in_words(query, reason))
        if reason.size:
            shared = reasons.shared_in_words(query, reason)
            size = wording.joined(", ", reason.size, shared, reason.like)
            left = [symbol, (f"{size}: ", styles.BOLD), message]
            members = partial(map, self._member, reason.failures[:MAX_LISTED])
            right = cells.joined([role, seen])
            return Entry(left, right, inner=members, actions=self._actions(first))
        test = query.test_of(first)
        name = "" if test is None else groups.title(query.tree, test)
        name = self._scene.fit_job(self._job(first), _NAME_WIDTH) or cells.squeeze(
            name, _NAME_WIDTH
        )
        left = [symbol, (name and f"{name}: ", styles.BOLD), message]
        who = wording.ranks(first.ranks) if first.ranks else "", styles.DIM
        return self._failure(first, left, [who, role, seen])

    def _member(self, failure: FailureLine) -> Entry:
        query, test = self._query, self._query.test_of(failure)
        subject, job = failure.message, self._job(failure)
        if test is not None:
            subject = groups.title(query.tree, test) if job else query.tree.name(test)
        left = [(self._scene.fit_job(job, _NAME_WIDTH), styles.CYAN), (subject, styles.PLAIN)]
        seen = "" if test is None else run_summary.test_seen(query, test)
        return self._failure(failure, cells.joined(left, " › "), [styles.seen(seen)])

    def _failure(self, failure: FailureLine, left: list[Piece], remarks: list[Piece]) -> Entry:
        query = self._query
        right = cells.joined([*remarks, (str(query.place(failure.line)[1]), styles.DIM)])
        words = " ".join([self._job(failure), describing.subject(query, failure), failure.message])
        go = partial(self._scene.go_to_failure, failure)
        copies = partial(map, self._copy, failure.copies[:MAX_LISTED]) if failure.copies else None
        return Entry(left, right, go, copies, actions=self._actions(failure), words=words)

    def _copy(self, line: int) -> Entry:
        """Where another rank, or a summary, says the same."""
        rank = self._query.tree.speakers.rank_of_line(line)
        left = [("again" if rank == NO_RANK else f"rank {rank}", styles.PLAIN)]
        right = [(self._query.where(line), styles.DIM)]
        return Entry(left, right, self._scene.going_to(line))

    def _job(self, failure: FailureLine) -> str:
        return self._query.jobs[failure.job].name if self._query.is_run else ""

    def _by_file(self) -> Iterator[Entry]:
        """A linter's or a compiler's errors, which the rows above have by rule."""
        files = defaultdict(list)
        for failure in self._query.failures:
            if file := lint.file_of(self._query, failure):
                files[file].append(failure)
        entries = [
            Entry(
                [(f"{wording.plural(len(errors), 'error')}: ", styles.BOLD), (file, styles.PLAIN)],
                inner=partial(map, self._member, errors[:MAX_LISTED]),
            )
            for file, errors in sorted(files.items(), key=lambda item: -len(item[1]))
        ]
        if len(entries) > 1:
            text = f"By file: {wording.plural(len(entries), 'file')}"
            yield Entry([(text, styles.DIM)], inner=lambda: entries)

    def _with_attempts(self, test: int) -> Entry:
        query, tree = self._query, self._query.tree
        attempts = [g for g in tree.children(test).tolist() if tree.kind(g) is Kind.ATTEMPT]
        entry = self._scene.group_entry(test)
        seen = styles.seen(run_summary.test_seen(query, test))
        if not attempts:
            return entry._replace(right=cells.joined([seen, *entry.right]))
        job = [(f"  {entry.words}", styles.DIM)] if query.is_run else []
        right = cells.joined([(f"{len(attempts)} attempts", styles.YELLOW), seen])
        return Entry([*entry.left, *job], right, inner=partial(self._groups, attempts))

    def _skips(self) -> Iterator[Entry]:
        """One row until it is unfolded: they are no failures, and their reasons can be many."""
        if counts := describing.skip_reasons(self._query):
            tests = wording.plural(sum(count for _, count in counts), "test")
            text = f"Skipped: {tests}, {wording.plural(len(counts), 'reason')}"
            yield Entry([(text, styles.DIM)], inner=self._skip_reasons)

    def _skip_reasons(self) -> list[Entry]:
        tests = defaultdict(list)
        for test in self._query.groups(Kind.TEST, Status.SKIPPED):
            tests[self._query.tree.notes.get(test)].append(test)
        return [
            Entry(
                [(f"{wording.plural(count, 'test')}: ", styles.DIM), (reason, styles.PLAIN)],
                inner=partial(self._groups, tests[reason]),
            )
            for reason, count in describing.skip_reasons(self._query)[:MAX_LISTED]
        ]

    def _groups(self, members: list[int]) -> list[Entry]:
        return list(map(self._scene.group_entry, members[:MAX_LISTED]))
