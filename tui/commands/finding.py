"""Commands that go to failures, search, filter, and open lists."""

from logtui.model.failure import FailureLine
from logtui.query.cluster.anomalies import Oddity
from logtui.query.cluster.facts import shown_anomalies
from logtui.query.filtering.pattern import Pattern
from logtui.query.rows.outline import Row, What
from logtui.tui.commands.base import Base
from logtui.tui.lists import pickers
from logtui.tui.lists import timings_and_changes as lists
from logtui.tui.lists.failure_list import FailureList
from logtui.tui.lists.rank_picker import RankPicker
from logtui.tui.prompts import PatternPrompt

_NEEDS_BASELINE = "nothing to compare with: start logtui with --against OLD.log"


class FindingCommands(Base):
    def next_failure(self) -> None:
        self._step_failure(1)

    def previous_failure(self) -> None:
        self._step_failure(-1)

    def list_failures(self) -> None:
        panel = FailureList(
            self._document.query, self._visit, self._auto_cursor.go_to_failure, self._copy
        ).panel()
        self._show(panel, self._no_failures())

    def list_durations(self) -> None:
        panel = lists.durations(self._document.query, self._visit)
        self._show(panel, "this log has no timestamps or durations")

    def list_changes(self) -> None:
        if self._document.query.baseline:
            self._show(lists.changes(self._document.query, self._visit), "no test or step changed")
        else:
            self._say("still reading the other log" if self._document.baseline else _NEEDS_BASELINE)

    def search(self) -> None:
        def done(pattern: Pattern | None, accepted: bool) -> None:
            if accepted:
                self._seek(backwards=False, from_here=pattern is not None)

        self._ask_pattern(PatternPrompt, "/", done)

    def next_match(self) -> None:
        self._seek(backwards=False)

    def previous_match(self) -> None:
        self._seek(backwards=True)

    def pick_statuses(self) -> None:
        query, picked = self._document.query, self._document.filter.statuses
        self._viewer.mode = pickers.status_picker(query, picked, lambda s: self._filter(statuses=s))

    def pick_ranks(self) -> None:
        picker = RankPicker(self._document.query, self._document.filter, self._document.set_filter)
        self._show(picker, "no line of this log names its rank or process")

    def pick_backends(self) -> None:
        query, picked = self._document.query, self._document.filter.backends
        panel = pickers.backend_picker(
            query, picked, lambda backends: self._filter(backends=backends)
        )
        self._show(panel, "this log names no backend")

    def only_new(self) -> None:
        if self._document.baseline:
            self._filter(only_new=not self._document.applied.only_new)
        else:
            self._say(_NEEDS_BASELINE)

    def _filter(self, **parts: object) -> None:
        self._document.set_filter(self._document.filter._replace(**parts))  # type: ignore[arg-type]

    def _visit(self, row: Row) -> None:
        document = self._document
        self._auto_cursor.pause()
        if row.id >= (len(document.log.lines) if row.what is What.LINE else document.log.tree.size):
            return  # the list was made before the file was replaced
        document.go_through_filter(row, self._viewport.height // 3)
        if row.what is What.GROUP:
            document.folds.peeked.add(row)

    def _no_failures(self) -> str:
        if not self._auto_cursor.loaded:
            return "still reading the log"
        return (
            "the filter hides every failure" if self._document.query.all_failures else "no failures"
        )

    def _step_failure(self, step: int) -> None:
        query, cursor = self._document.query, self._document.cursor
        failures, odd = query.failures, shown_anomalies(query)
        count = len(failures) + len(odd)

        def stop(index: int) -> FailureLine | Oddity:
            return failures[index] if index < len(failures) else odd[index - len(failures)]

        if self._auto_cursor.announcement() and self._auto_cursor.announced:
            self._auto_cursor.go_to_failure(self._auto_cursor.announced)
        elif not count:
            self._say(self._no_failures())
        else:
            line = cursor.id if cursor and cursor.what is What.LINE else -1
            here = (index for index in range(len(failures), count) if stop(index).line == line)
            index = query.failure_number.get(line, next(here, self._failure))
            index = max(index + step, -1) % count
            for _ in range(count):  # several can share a line
                if stop(index).line != line:
                    break
                index = (index + step) % count
            self._failure = index
            if isinstance(found := stop(index), Oddity):
                self._auto_cursor.go_to_anomaly(found)
            else:
                self._auto_cursor.go_to_failure(found)

    def _seek(self, backwards: bool, from_here: bool = False) -> None:
        viewer = self._viewer
        if viewer.search is None and self._patterns:
            viewer.set_search(self._patterns[-1])
        if viewer.search is None:
            self._say("nothing to search for yet: / starts a search")
            return
        self._auto_cursor.pause()
        viewer.search.seek(backwards, from_here)
