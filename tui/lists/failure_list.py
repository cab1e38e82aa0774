"""The list of `f`: failures by their reason, then flaky and unfinished tests, then the skips."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind, Status
from logtui.query import groups, wording
from logtui.query.failures import describing, lint, reasons
from logtui.query.runs import run_summary
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.lists.entries import MAX_LISTED, Actions, Entry, Scene, folded, heading
from logtui.tui.lists.panel import Panel

_NAME_WIDTH = 40


class FailureList(Panel):
    hint = "Enter go there · l h unfold, fold · / find · y copy · Y rerun · Esc close"

    def __init__(self, scene: Scene, actions: Callable[[FailureLine], Actions]) -> None:
        self._scene, self._query, self._actions = scene, scene.query, actions
        entries = list(map(self._reason, reasons.all_reasons(scene.query)[:MAX_LISTED]))
        entries += self._by_file()
        for title, status in (("Flaky", Status.FLAKY), ("Unfinished", Status.UNFINISHED)):
            if tests := list(islice(scene.query.groups(Kind.TEST, status), MAX_LISTED)):
                entries += [heading(title), *map(self._with_attempts, tests)]
        # The skips are one row until unfolded: they are no failures, and their reasons can be many.
        if counts := describing.skip_reasons(scene.query):
            skipped = wording.plural(sum(count for _, count in counts), "test")
            text = f"Skipped: {skipped}, {wording.plural(len(counts), 'reason')}"
            entries.append(folded(text, self._skips(counts)))
        title = "Failures, causes first" if scene.query.failures else "No failures"
        super().__init__(title, entries, "f")

    def _reason(self, reason: reasons.DistinctReason) -> Entry:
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
            members = map(self._member, reason.failures[:MAX_LISTED])
            return Entry(left, [role, seen], inner=members, actions=self._actions(first))
        test, job = query.test_of(first), self._scene.fit_job(self._job(first), _NAME_WIDTH)
        name = job or cells.squeeze(groups.title(query.tree, test) if test else "", _NAME_WIDTH)
        who = wording.ranks(first.ranks) if first.ranks else "", styles.DIM
        named = name and f"{name}: ", styles.BOLD
        return self._failure(first, [symbol, named, message], who, role, seen)

    def _member(self, failure: FailureLine) -> Entry:
        query, job = self._query, self._job(failure)
        subject, seen = failure.message, ""
        if test := query.test_of(failure):
            subject = groups.title(query.tree, test) if job else query.tree.name(test)
            seen = run_summary.test_seen(query, test)
        left = cells.joined([(self._scene.fit_job(job, _NAME_WIDTH), styles.CYAN), subject], " › ")
        return self._failure(failure, left, styles.seen(seen))

    def _failure(self, failure: FailureLine, left: list[Piece], *remarks: Piece) -> Entry:
        query, go = self._query, self._scene.going_to(failure)
        right = [*remarks, (str(query.place(failure.line)[1]), styles.DIM)]
        words = " ".join([self._job(failure), describing.subject(query, failure), failure.message])
        copies = map(self._copy, failure.copies[:MAX_LISTED]) if failure.copies else None
        return Entry(left, right, go, copies, actions=self._actions(failure), words=words)

    def _copy(self, line: int) -> Entry:
        """Where another rank, or a summary, says the same."""
        rank = self._query.tree.speakers.rank_of_line(line)
        left = ["again" if rank == NO_RANK else f"rank {rank}"]
        return Entry(left, [(self._query.where(line), styles.DIM)], self._scene.going_to(line))

    def _job(self, failure: FailureLine) -> str:
        return self._query.jobs[failure.job].name if self._query.is_run else ""

    def _by_file(self) -> Iterator[Entry]:
        """A linter's or a compiler's errors, which the rows above have by rule."""
        files, entries = defaultdict(list), []
        for failure in self._query.failures:
            if file := lint.file_of(self._query, failure):
                files[file].append(failure)
        for file, errors in sorted(files.items(), key=lambda item: -len(item[1])):
            count = f"{wording.plural(len(errors), 'error')}: ", styles.BOLD
            entries.append(Entry([count, file], inner=map(self._member, errors[:MAX_LISTED])))
        if len(entries) > 1:
            yield folded(f"By file: {wording.plural(len(entries), 'file')}", entries)

    def _with_attempts(self, test: int) -> Entry:
        query, tree = self._query, self._query.tree
        attempts = [g for g in tree.children(test).tolist() if tree.kind(g) is Kind.ATTEMPT]
        entry = self._scene.group_entry(test)
        seen = styles.seen(run_summary.test_seen(query, test))
        if not attempts:
            return entry._replace(right=[seen, *entry.right])
        job = f"  {entry.words}" if query.is_run else "", styles.DIM
        right = [(f"{len(attempts)} attempts", styles.YELLOW), seen]
        return Entry([*entry.left, job], right, inner=map(self._scene.group_entry, attempts))

    def _skips(self, counts: list[tuple[str, int]]) -> Iterator[Entry]:
        tests = defaultdict(list)
        for test in self._query.groups(Kind.TEST, Status.SKIPPED):
            tests[self._query.tree.notes.get(test)].append(test)
        for reason, count in counts[:MAX_LISTED]:
            members = map(self._scene.group_entry, tests[reason][:MAX_LISTED])
            yield Entry([(f"{wording.plural(count, 'test')}: ", styles.DIM), reason], inner=members)
